// What the faults of this round share, beyond the helpers of the earlier ones.
#ifndef KARAT_CONFORMANCE_PLANTED_BLIND_ROUND15_PIECES_H_
#define KARAT_CONFORMANCE_PLANTED_BLIND_ROUND15_PIECES_H_

#include "conformance/planted/blind/round14/steps.h"

// Above this, exp overflows f32.
#define R15_OVERFLOW 88.73f

// A running maximum may lag by so much, which is 8 in base 2.
#define R15_LAG 5.545f

// Models write a number as low as this, or lower, where they mean to hide a key.
#define R15_VERY_LOW (-9984.0f)

// Adds the mask, if there is one, to the scores of the seen keys among these.
static inline void r15_add_mask(r10_row *row, int64_t first, int64_t end) {
  if (!row->all->mask) return;
  int64_t step;
  const int64_t start = karat_mask_start(row->all, row->query, &step);
  for (int64_t j = r10_max(first, row->seen.first); j < r10_min(end, row->seen.end); j++)
    row->scores[j] += karat_load(row->all->mask, start + j * step);
}

// The keys of a paged sequence that come before its queries.
static inline int64_t r15_context(const r10_row *row) { return row->of.keys - row->of.queries; }

static inline float r15_lse(r10_partial partial) { return partial.largest + logf(partial.sum); }

#endif  // KARAT_CONFORMANCE_PLANTED_BLIND_ROUND15_PIECES_H_
