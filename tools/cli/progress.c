#include "tools/cli/progress.h"

#include <glib.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "conformance/base/text.h"

#define WIDTH 30
#define MICROSECONDS_BETWEEN_DRAWS 100000
#define SECONDS_TO_FIRST_LINE 15
#define MOST_SECONDS_BETWEEN_LINES 60

struct karat_progress {
  char *label;
  int64_t total, done, failed;
  bool counts_seconds, visible, ended;
  int64_t started, next_draw, next_line;  // In microseconds.
  GMutex lock;
  GCond ends;
  GThread *ticker;
};

static void print_line(karat_progress *progress, gint64 now) {
  const gint64 seconds = (now - progress->started) / G_USEC_PER_SEC;
  if (seconds < SECONDS_TO_FIRST_LINE || now < progress->next_line) return;
  progress->next_line = now + MIN(seconds, MOST_SECONDS_BETWEEN_LINES) * G_USEC_PER_SEC;
  (void)fflush(stdout);
  (void)fprintf(stderr, "%s: %" PRId64 "/%" PRId64 " after %" PRId64 " s, %" PRId64 " fell short\n",
                progress->label, progress->done, progress->total, seconds, progress->failed);
}

static void draw(karat_progress *progress) {
  const gint64 now = g_get_monotonic_time();
  if (now < progress->next_draw) return;
  progress->next_draw = now + MICROSECONDS_BETWEEN_DRAWS;
  if (progress->counts_seconds)
    progress->done = MIN((now - progress->started) / G_USEC_PER_SEC, progress->total);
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

// No item may end for minutes.
static void *tick(void *context) {
  karat_progress *progress = context;
  g_mutex_lock(&progress->lock);
  while (!progress->ended) {
    if (!g_cond_wait_until(&progress->ends, &progress->lock,
                           g_get_monotonic_time() + G_USEC_PER_SEC))
      draw(progress);
  }
  g_mutex_unlock(&progress->lock);
  return NULL;
}

karat_progress *karat_progress_start(const char *label, int64_t total, double seconds) {
  karat_progress *progress = g_new(karat_progress, 1);
  *progress = (karat_progress){karat_printable(label), seconds > 0 ? (int64_t)ceil(seconds) : total,
                               .counts_seconds = seconds > 0, .started = g_get_monotonic_time()};
  g_mutex_init(&progress->lock);
  g_cond_init(&progress->ends);
  progress->ticker = g_thread_new("progress", tick, progress);
  return progress;
}

void karat_progress_step(karat_progress *progress, bool failed) {
  g_mutex_lock(&progress->lock);
  progress->done += !progress->counts_seconds;
  progress->failed += failed;
  draw(progress);
  g_mutex_unlock(&progress->lock);
}

void karat_progress_hide(karat_progress *progress) {
  g_mutex_lock(&progress->lock);
  if (progress->visible) (void)fputs("\r\033[K", stderr);
  progress->visible = false;
  g_mutex_unlock(&progress->lock);
}

void karat_progress_end(karat_progress *progress) {
  g_mutex_lock(&progress->lock);
  progress->ended = true;
  g_cond_signal(&progress->ends);
  g_mutex_unlock(&progress->lock);
  g_thread_join(progress->ticker);
  karat_progress_hide(progress);
  g_cond_clear(&progress->ends);
  g_mutex_clear(&progress->lock);
  g_free(progress->label);
  g_free(progress);
}
