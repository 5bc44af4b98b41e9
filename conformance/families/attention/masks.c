// The masks of cases. They have the forms that models build, and hide keys with what models use.
#include <math.h>

#include "conformance/cases/formats.h"
#include "conformance/families/attention/recipe.h"
#include "reference/element.h"

typedef struct mask_row {
  karat_tensor tensor;
  int64_t sequence, head, position;
  float hidden;
  uint64_t seed;  // The same for all rows of a mask.
  int64_t queries;
  bool is_odd_one;  // It is in the one matrix of the mask that may differ.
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

// A number that depends on the mask and on these two alone.
static karat_rng rng_at(const mask_row *row, int64_t major, int64_t minor) {
  karat_rng own = {row->seed + (uint64_t)major};
  return (karat_rng){karat_rng_next(&own) + (uint64_t)minor};
}

static float draw_bias(karat_rng *rng) {
  return (float)karat_draw_between(rng, -4096, 4096) / 1365;
}

static void show(mask_row *row, int64_t key) {
  if (key >= 0 && key < row->tensor.shape.at[0]) karat_store(&row->tensor, key, 0);
}

// A draft sees the context, itself and its ancestors among the drafts.
static void write_tree(mask_row *row) {
  const int64_t context = MAX(row->tensor.shape.at[0] - row->queries, 0);
  hide(row, context, INT64_MAX);
  for (int64_t node = row->position; node >= context;) {
    show(row, node);
    karat_rng own = rng_at(row, row->sequence, node);
    node -= karat_draw_between(&own, 1, MAX(MIN(node - context, 6), 1));
  }
}

// Packed documents see only themselves. They are causal or not, and of one length or of any.
static void write_documents(mask_row *row) {
  const int64_t keys = row->tensor.shape.at[0];
  karat_rng own = rng_at(row, row->sequence, 0);
  int64_t first = 0, end = 0;
  while (end <= row->position) {
    first = end;
    end += row->seed % 3 ? karat_draw_size(&own, keys / 2 + 1) : INT64_C(32) << row->seed / 3 % 3;
  }
  hide(row, 0, first);
  hide(row, row->seed / 9 % 2 ? end : row->position + 1, keys);
}

// A window on one side or on both, beside a few first keys that every query sees.
static void write_band(mask_row *row) {
  karat_rng own = rng_at(row, 0, 0);
  const int64_t width = karat_draw_size(&own, row->tensor.shape.at[0] / 3 + 1);
  hide(row, KARAT_DRAW(&own, 0, 1, 4), row->position - width);
  hide(row, row->position + 1 + (karat_one_in(&own, 2) ? width : 0), INT64_MAX);
}

// A few keys that an indexer has chosen, and the query's own.
static void write_chosen(mask_row *row, karat_rng *rng) {
  hide(row, 0, INT64_MAX);
  show(row, row->position);
  for (int64_t left = karat_rng_below(rng, 12); left > 0; left--)
    show(row, karat_rng_below(rng, row->tensor.shape.at[0]));
}

// The forms that have a number for every key.
static float bias_at(const mask_row *row, karat_masks kind, int64_t key) {
  if (kind == KARAT_MASK_RAISED) return (float)(key % 65536) / (float)(2 << row->head % 8);
  const bool shared = kind == KARAT_MASK_NEARLY_SHARED;
  karat_rng own = shared ? rng_at(row, row->position + row->is_odd_one, key)
                         : rng_at(row, row->head, CLAMP(key - row->position, -128, 128));
  // Swin keeps the parts of a shifted window apart with -100, in some of its windows.
  const int64_t side = 7 + (int64_t)(row->seed % 2);
  const bool apart = kind == KARAT_MASK_SHIFTED && row->sequence % 3 != 1 &&
                     (key % side < side / 2) != (MAX(row->position, 0) % side < side / 2);
  return draw_bias(&own) - (apart ? 100.f : 0);
}

// Kernels recognise a usual form from a sample of the mask, and then do not read the rest.
static void write_exception(mask_row *row, int64_t end, karat_rng *rng) {
  if (row->position % 16 != 5 && (row->queries > 5 || !row->is_odd_one)) return;
  const int64_t keys = row->tensor.shape.at[0], key = karat_rng_below(rng, MAX(MIN(end, keys), 1));
  if (karat_one_in(rng, 3)) {
    hide(row, key, key + 16);
  } else {
    karat_store(&row->tensor, karat_one_in(rng, 2) ? key : karat_rng_below(rng, keys), 9);
  }
}

static void write_form(mask_row *row, karat_masks kind, karat_rng *rng) {
  const int64_t keys = row->tensor.shape.at[0];
  karat_rng own = rng_at(row, row->sequence, 0);
  switch (kind) {
    case KARAT_MASK_TREE:
      write_tree(row);
      break;
    case KARAT_MASK_DOCUMENTS:
      write_documents(row);
      break;
    case KARAT_MASK_BAND:
      write_band(row);
      break;
    case KARAT_MASK_CHOSEN:
      write_chosen(row, rng);
      break;
    case KARAT_MASK_PREFIX: {
      const int64_t prefix = karat_draw_column(keys, &own);
      hide(row, MAX(row->position + 1, prefix), keys);
      break;
    }
    case KARAT_MASK_PADDED_CAUSAL:
      pad(row);
      hide(row, row->position + 1, keys);
      break;
    case KARAT_MASK_NEARLY_CAUSAL:
      hide(row, row->position + 1, keys);
      write_exception(row, row->position + 1, rng);
      break;
    case KARAT_MASK_NEARLY_ZERO:
      write_exception(row, keys, rng);
      break;
    default:
      for (int64_t i = 0; i < keys; i++) karat_store(&row->tensor, i, bias_at(row, kind, i));
      if (kind == KARAT_MASK_RELATIVE && row->seed % 2) pad(row);
  }
}

static void write_row(mask_row *row, karat_masks kind, karat_rng *rng) {
  const int64_t keys = row->tensor.shape.at[0];
  memset(row->tensor.data, 0, karat_byte_count(&row->tensor));
  if (kind >= KARAT_MASK_TREE) write_form(row, kind, rng);
  if (kind == KARAT_MASK_PADDING) pad(row);
  if (kind == KARAT_MASK_CAUSAL) hide(row, row->position + 1, keys);
  if (kind == KARAT_MASK_BLOCKS) hide_blocks(row);
  if (kind == KARAT_MASK_EMPTY) hide(row, 0, keys);
  for (int64_t i = 0; i < keys; i++) {
    if (kind == KARAT_MASK_BIAS || kind == KARAT_MASK_CAUSAL_BIAS)
      karat_store(&row->tensor, i, draw_bias(rng));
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
                    seed,
                    extents[2],
                    number / extents[2] == extents[0] * extents[1] * 2 / 3};
    karat_masks kind = recipe->mask;
    if (kind == KARAT_MASK_PATCHWORK) {
      kind = (karat_masks)karat_rng_below(rng, KARAT_MASK_PATCHWORK);
      row.seed = karat_rng_next(rng);
    }
    write_row(&row, kind, rng);
    if (recipe->poison == KARAT_NAN_PAST_LENGTH) poison_row(call, &row, extents);
  }
}
