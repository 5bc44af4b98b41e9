#include "tools/cli/progress.h"

#include <glib.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#define WIDTH 30
#define MICROSECONDS_BETWEEN_DRAWS 100000
#define SECONDS_TO_FIRST_LINE 15
#define MOST_SECONDS_BETWEEN_LINES 60

void karat_progress_step(karat_progress *progress) {
  progress->done++;
  karat_progress_draw(progress);
}

static void print_line(karat_progress *progress, gint64 now) {
  if (!progress->started) progress->started = now;
  const gint64 seconds = (now - progress->started) / G_USEC_PER_SEC;
  if (seconds < SECONDS_TO_FIRST_LINE || now < progress->next_line) return;
  progress->next_line = now + MIN(seconds, MOST_SECONDS_BETWEEN_LINES) * G_USEC_PER_SEC;
  (void)fflush(stdout);
  (void)fprintf(stderr, "%s: %" PRId64 "/%" PRId64 " after %" PRId64 " s, %" PRId64 " fell short\n",
                progress->label, progress->done, progress->total, seconds, progress->failed);
}

void karat_progress_draw(karat_progress *progress) {
  const gint64 now = g_get_monotonic_time();
  if (now < progress->next_draw) return;
  progress->next_draw = now + MICROSECONDS_BETWEEN_DRAWS;
  if (!isatty(STDERR_FILENO) || g_strcmp0(g_getenv("TERM"), "dumb") == 0) {
    print_line(progress, now);
    return;
  }

  g_autofree char *filled = g_strnfill((gsize)(WIDTH * progress->done / progress->total), '=');
  g_autofree char *label =
      g_utf8_substring(progress->label, 0, MIN(g_utf8_strlen(progress->label, -1), 24));
  (void)fflush(stdout);
  (void)fprintf(stderr, "\r%s [%-*s] %" PRId64 "/%" PRId64, label, WIDTH, filled, progress->done,
                progress->total);
  if (progress->failed) (void)fprintf(stderr, ", %" PRId64 " fell short", progress->failed);
  (void)fputs("\033[K", stderr);
  progress->visible = true;
}

void karat_progress_hide(karat_progress *progress) {
  if (progress->visible) (void)fputs("\r\033[K", stderr);
  progress->visible = false;
}
