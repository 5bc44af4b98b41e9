// Progress on standard error: a bar if that is a terminal, and otherwise a line now and then.
#ifndef KARAT_TOOLS_CLI_PROGRESS_H_
#define KARAT_TOOLS_CLI_PROGRESS_H_

#include <stdbool.h>
#include <stdint.h>

typedef struct karat_progress karat_progress;

// It counts `total` items or, if `seconds` is above 0, those.
karat_progress *karat_progress_start(const char *label, int64_t total, double seconds);

// Counts one more item as done. Any thread may call it.
void karat_progress_step(karat_progress *progress, bool failed);

// Takes the bar away, before other output.
void karat_progress_hide(karat_progress *progress);

// The same, and frees it.
void karat_progress_end(karat_progress *progress);

#endif  // KARAT_TOOLS_CLI_PROGRESS_H_
