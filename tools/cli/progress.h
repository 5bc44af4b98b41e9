// Progress on standard error: a bar if that is a terminal, and otherwise a line now and then.
#ifndef KARAT_TOOLS_CLI_PROGRESS_H_
#define KARAT_TOOLS_CLI_PROGRESS_H_

#include <stdbool.h>
#include <stdint.h>

typedef struct karat_progress {
  const char *label;  // Printable.
  int64_t total, done, failed;
  int64_t started, next_draw, next_line;  // In microseconds.
  bool visible;
} karat_progress;

// Counts one more item as done.
void karat_progress_step(karat_progress *progress);

// Shows `done` as it is.
void karat_progress_draw(karat_progress *progress);

// Takes the bar away, before other output and at the end.
void karat_progress_hide(karat_progress *progress);

#endif  // KARAT_TOOLS_CLI_PROGRESS_H_
