// Attention one row at a time, in steps between which a fault can make its mistake. A row is one
// head of one token. Left alone, the steps give the reference's bits.
#ifndef KARAT_CONFORMANCE_PLANTED_BLIND_ROUND10_ROWS_H_
#define KARAT_CONFORMANCE_PLANTED_BLIND_ROUND10_ROWS_H_

#include <math.h>
#include <stdlib.h>

#include "conformance/planted/blind/blind.h"
#include "reference/attention/sequences.h"
#include "reference/plan.h"

enum { R10_BLOCK = 128 };

// A softmax over some of a row's keys.
typedef struct r10_partial {
  float largest, sum;
  float *values;  // The weighted sums.
} r10_partial;

typedef struct r10_row {
  karat_call *call;
  const karat_attention *all;
  void *plan;  // What the fault has prepared for the whole call.
  karat_query query;
  karat_sequence of;
  int64_t group, key_head;
  karat_key_range seen;
  r10_partial total;  // It starts with the sink.
  // These last from row to row, as long as the sequence and the key head stay.
  bool loaded;
  float *keys, *values, *scores, *spare;
  float *notes;  // Zeros at first, and as many as keys and columns of q together.
} r10_row;

// The row of k and v from which a key is fetched.
typedef int64_t r10_locator(const r10_row *row, int64_t key);

// Runs the reference. Then, if the call takes the faulty path, `visit` may redo each row, in the
// order of sequence, head and query.
karat_status r10_redo(karat_call *call, bool taken, void (*visit)(r10_row *), void *plan);

// The same, but the rows for which `missed` holds are not written.
karat_status r10_omit(karat_call *call, bool taken, bool (*missed)(const r10_row *), void *plan);

// Widens the keys and values, unless that is done, and tells whether it did. Without a locator they
// come from the right place.
bool r10_load(r10_row *row, r10_locator *locate);

// The dot products of the keys that are seen; the same scaled and capped; and the same masked.
void r10_dot(r10_row *row);
void r10_score_unmasked(r10_row *row);
void r10_score(r10_row *row);

// The softmax over the seen keys among these. Its values last until the next one.
r10_partial r10_weigh(r10_row *row, int64_t first, int64_t end);
void r10_merge(r10_row *row, r10_partial next);

// Weighs and merges all seen keys.
void r10_attend(r10_row *row);
void r10_store(r10_row *row);

static inline void r10_finish(r10_row *row) {
  r10_attend(row);
  r10_store(row);
}

static inline void r10_compute(r10_row *row) {
  r10_score(row);
  r10_finish(row);
}

static inline int64_t r10_min(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t r10_max(int64_t a, int64_t b) { return a > b ? a : b; }

static inline void r10_hide(r10_row *row, int64_t first, int64_t end) {
  for (int64_t j = first; j < r10_min(end, row->of.keys); j++) row->scores[j] = -INFINITY;
}

static inline float *r10_key(const r10_row *row, int64_t key, int64_t d) {
  return &row->keys[(key / R10_BLOCK * row->all->depth + d) * R10_BLOCK + key % R10_BLOCK];
}

static inline bool r10_has_work(const karat_call *call) {
  return karat_element_count(&call->outputs[0]) > 0;
}

// Whether a paged call has sequences, each with one query.
static inline bool r10_is_decode(const karat_attention *all) {
  for (int64_t b = 0; b < all->sequences; b++) {
    if (karat_sequence_of(all, b).queries != 1) return false;
  }
  return all->sequences > 0;
}

#endif  // KARAT_CONFORMANCE_PLANTED_BLIND_ROUND10_ROWS_H_
