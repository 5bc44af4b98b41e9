// The planted attention. It gathers a head's keys and values, scores them for one query at a time,
// and takes the softmax in blocks as the spec does, or online as flash kernels do.
#ifndef KARAT_CONFORMANCE_FAMILIES_ATTENTION_PLANTED_KERNELS_H_
#define KARAT_CONFORMANCE_FAMILIES_ATTENTION_PLANTED_KERNELS_H_

#include "conformance/hardware/units.h"
#include "conformance/planted/functions.h"
#include "conformance/planted/planted.h"
#include "reference/attention/sequences.h"
#include "reference/element.h"

#define KARAT_PLANTED_TILE 16  // Keys that are loaded together.

// How a variant computes, and what it declares. Zeros are the spec's way.
typedef struct karat_style {
  karat_change_id change;
  int tile;   // Keys of one step of an online softmax.
  int split;  // Keys that have a softmax of their own, which are merged at the end.
  int lag;    // In powers of two: how far the maximum may rise before the sums are rescaled.
  bool backwards, in_base_2, whole_maximum, cubic_exp;
  bool rounds_weights;    // To the storage type, before they multiply the values.
  bool sums_rounded;      // The denominator has the rounded ones too.
  bool normalises_first;  // The weights are divided by their sum before they are rounded.
  bool has_unit;
  karat_unit unit;
  int tanh_bits;
  int operand_bits, accumulator_bits;
  bool flushes, invariant;
} karat_style;

const karat_style *karat_planted_style(void);

typedef struct karat_planted_head {
  karat_call *call;
  karat_attention all;  // With its indices dense.
  const karat_style *style;
  karat_sequence sequence;
  int64_t count;         // Of the keys that are loaded, which may be more than the sequence has.
  float *keys, *values;  // [count][D] and [count][Dv].
  // For one query.
  float *query, *scores, *weights, *column;
  float *sums;  // Room for three times Dv.
} karat_planted_head;

// A softmax over some keys.
typedef struct karat_partial {
  float largest, sum;
  float *values;
} karat_partial;

// gather.c.
int64_t karat_planted_key_count(const karat_attention *all, karat_sequence sequence);
void karat_planted_gather(karat_planted_head *head, int64_t key_head);

// scores.c. It writes those in the range that it returns.
karat_key_range karat_planted_score(const karat_planted_head *head, karat_query query);

// softmax.c.
karat_partial karat_planted_attend(const karat_planted_head *head, karat_key_range seen,
                                   float sink);

#endif  // KARAT_CONFORMANCE_FAMILIES_ATTENTION_PLANTED_KERNELS_H_
