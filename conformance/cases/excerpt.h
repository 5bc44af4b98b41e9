// GEN-12: a call of its own that computes some of another call's rows once more.
#ifndef KARAT_CONFORMANCE_CASES_EXCERPT_H_
#define KARAT_CONFORMANCE_CASES_EXCERPT_H_

#include "conformance/cases/case.h"

typedef enum karat_repetition {
  KARAT_AGAIN,
  KARAT_ALONE,
  KARAT_IN_OTHER_BATCHES,
  KARAT_IN_OTHER_CHUNKS,
  KARAT_IN_OTHER_PAGES,
  KARAT_WITHOUT_PAGES,
  KARAT_REPETITION_COUNT
} karat_repetition;

extern const char *const karat_repetition_names[KARAT_REPETITION_COUNT];

typedef struct karat_excerpt {
  karat_repetition kind;
  karat_call call;  // Unplanned, with inputs of its own.
  // For each row of its output, along the last axis: which row of the whole that is.
  int64_t *rows;
  char *what;  // Such as "the 4 rows from 2 on come without the other 36".
} karat_excerpt;

// A row lies along the last axis, but in a vector each element is one.
static inline int64_t karat_row_width(const karat_tensor *output) {
  return output->shape.length > 1 ? output->shape.at[output->shape.length - 1] : 1;
}

void karat_excerpt_clear(karat_excerpt *part);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(karat_excerpt, karat_excerpt_clear)

// The slices of a batch in turn, counting from 0: all of it, each end alone, and then both sides of
// the sizes at which libraries choose another kernel. False past the last.
bool karat_slice_of_batch(int64_t batch, int number, int64_t *first, int64_t *count,
                          karat_repetition *kind);

// Those of a call in which some inputs, one for each bit, have the output's first dimension.
bool karat_excerpt_of_batch(const karat_call *planned, unsigned batched_inputs, int number,
                            karat_excerpt *part);

#endif  // KARAT_CONFORMANCE_CASES_EXCERPT_H_
