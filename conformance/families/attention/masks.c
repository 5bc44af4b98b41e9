// The masks of cases. They have the forms that models build, and hide keys with what models use.
#include <math.h>

#include "conformance/cases/formats.h"
#include "conformance/families/attention/recipe.h"
#include "conformance/generator/data.h"
#include "reference/element.h"

typedef struct mask_row {
  karat_tensor tensor;
  int64_t sequence, head, position;
  float hidden;
  uint64_t seed;  // The same for all rows of a mask.
} mask_row;

static void hide(mask_row *row, int64_t first, int64_t end) {
  for (int64_t i = MAX(first, 0); i < MIN(end, row->tensor.shape.at[0]); i++)
    karat_store(&row->tensor, i, row->hidden);
}

// On the left or on the right, and alike in all rows of a sequence.
static void pad(mask_row *row) {
  karat_rng own = {row->seed + (uint64_t)row->sequence};
  const int64_t keys = row->tensor.shape.at[0], edge = karat_draw_column(keys, &own);
  if (karat_one_in(&own, 2)) {
    hide(row, 0, edge);
  } else {
    hide(row, edge + 1, keys);
  }
}

// Half of the tiles, which a kernel may want to pass over.
static void hide_blocks(mask_row *row) {
  const int64_t side = INT64_C(16) << row->seed % 4;
  karat_rng own = {row->seed + (uint64_t)((MAX(row->position, 0) / side * 64 + row->head % 8) * 8 +
                                          row->sequence)};
  for (int64_t first = 0; first < row->tensor.shape.at[0]; first += side) {
    if (karat_one_in(&own, 2)) hide(row, first, first + side);
  }
}

static void write_row(mask_row *row, karat_masks kind, karat_rng *rng) {
  const int64_t keys = row->tensor.shape.at[0];
  memset(row->tensor.data, 0, karat_byte_count(&row->tensor));
  if (kind == KARAT_MASK_PADDING) pad(row);
  if (kind == KARAT_MASK_CAUSAL) hide(row, row->position + 1, keys);
  if (kind == KARAT_MASK_BLOCKS) hide_blocks(row);
  if (kind == KARAT_MASK_EMPTY) hide(row, 0, keys);
  for (int64_t i = 0; i < keys; i++) {
    if (kind == KARAT_MASK_BIAS || kind == KARAT_MASK_CAUSAL_BIAS)
      karat_store(&row->tensor, i, (float)karat_draw_between(rng, -4096, 4096) / 1365);
    if (kind == KARAT_MASK_ALIBI)
      karat_store(&row->tensor, i,
                  -fabsf((float)(row->position - i)) / (float)(2 << row->head % 8));
    if (kind == KARAT_MASK_RANDOM && karat_one_in(rng, 2)) hide(row, i, i + 1);
  }
  if (kind == KARAT_MASK_CAUSAL_BIAS) hide(row, row->position + 1, keys);
}

// ATT-8, where no other sequence needs those columns.
static void poison_row(const karat_attention *call, mask_row *row, const int64_t *extents) {
  if (extents[0] != call->sequences || extents[3] != call->page_size) return;
  row->hidden = NAN;
  hide(row, karat_sequence_of(call, row->sequence).keys, extents[3]);
}

void karat_write_mask(const karat_attention *call, const karat_recipe *recipe, karat_rng *rng) {
  const karat_tensor *mask = call->mask;
  int64_t extents[4] = {1, 1, 1, 1};
  memcpy(extents + 4 - mask->shape.length, mask->shape.at,
         (size_t)mask->shape.length * sizeof *extents);
  const float lowest = -(float)karat_format_of(mask->dtype)->largest,
              choices[] = {-INFINITY, -INFINITY, -INFINITY, lowest, lowest, -10000};
  const float drawn = choices[karat_rng_below(rng, G_N_ELEMENTS(choices))],
              hidden = recipe->mask == KARAT_MASK_CAUSAL_BIAS ? -INFINITY : drawn;
  const uint64_t seed = karat_rng_next(rng);
  for (int64_t number = 0; number * extents[3] < karat_element_count(mask); number++) {
    mask_row row = {{mask->dtype, KARAT_LIST(extents[3]),
                     .data = (char *)mask->data +
                             (size_t)(number * extents[3]) * karat_dtype_size(mask->dtype)},
                    number / extents[2] / extents[1],
                    number / extents[2] % extents[1],
                    number % extents[2] + extents[3] - extents[2],
                    hidden,
                    seed};
    karat_masks kind = recipe->mask;
    if (kind == KARAT_MASK_PATCHWORK) {
      kind = (karat_masks)karat_rng_below(rng, KARAT_MASK_PATCHWORK);
      row.seed = karat_rng_next(rng);
    }
    write_row(&row, kind, rng);
    if (recipe->poison == KARAT_NAN_PAST_LENGTH) poison_row(call, &row, extents);
  }
}
