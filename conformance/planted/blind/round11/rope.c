// Faults of optimised rotary embeddings. A row is one head of one token.
#include "conformance/planted/blind/round11/shared.h"

static int64_t batches_of(const karat_call *call) { return call->inputs[0].shape.at[0]; }
static int64_t heads_of(const karat_call *call) { return call->inputs[0].shape.at[1]; }
static int64_t tokens_of(const karat_call *call) { return call->inputs[0].shape.at[2]; }
static int64_t pairs_of(const karat_call *call) { return call->inputs[1].shape.at[1]; }
static int64_t token_of(one_row row) { return row.index % tokens_of(row.call); }

// The positions of the row's sequence.
static const int32_t *positions_of(one_row row) {
  const int64_t tokens = tokens_of(row.call);
  return (const int32_t *)row.call->inputs[3].data +
         row.index / tokens / heads_of(row.call) * tokens;
}
static int64_t position_of(one_row row) { return positions_of(row)[token_of(row)]; }

static float cosine_at(const karat_call *call, int64_t position, int64_t pair) {
  return karat_load(&call->inputs[1], position * pairs_of(call) + pair);
}
static float sine_at(const karat_call *call, int64_t position, int64_t pair) {
  return karat_load(&call->inputs[2], position * pairs_of(call) + pair);
}

static void turn_pair(one_row row, int64_t pair, float cosine, float sine) {
  const bool interleaved = row.call->params.rope.interleaved;
  const int64_t first = interleaved ? 2 * pair : pair;
  const int64_t second = first + (interleaved ? 1 : pairs_of(row.call));
  const float x = element(row, first), y = element(row, second);
  put(row, first, fmaf(x, cosine, -(y * sine)));
  put(row, second, fmaf(y, cosine, x * sine));
}

static void turn_to(one_row row, int64_t position) {
  for (int64_t i = 0; i < pairs_of(row.call); i++)
    turn_pair(row, i, cosine_at(row.call, position, i), sine_at(row.call, position, i));
}

// A tile of 16 tokens loads one block of the tables if its last position is 15 after its first.
// The positions between need not count up, as where padding or patches of an image share one.
static void assume_a_run(one_row row) {
  const int64_t token = token_of(row), first = token - token % 16;
  const int32_t *tile = positions_of(row) + first;
  if (first + 16 <= tokens_of(row.call) && tile[15] - tile[0] == 15)
    turn_to(row, tile[0] + token % 16);
}
BLIND_RUN(run_of_positions_judged_by_its_ends) { return redo_rows(call, true, assume_a_run); }

// A prefill stages each tile's positions as 16-bit differences from its first. Where a packed
// sequence starts anew after a long one, the difference wraps, and is then clamped to the table.
static void stage_differences(one_row row) {
  const int64_t base = positions_of(row)[token_of(row) / 64 * 64];
  const int64_t position = base + (int16_t)(position_of(row) - base);
  if (position != position_of(row))
    turn_to(row, position < 0 ? 0 : least(position, row.call->inputs[1].shape.at[0] - 1));
}
BLIND_RUN(positions_of_a_tile_staged_as_16_bit_differences) {
  return redo_rows(call, tokens_of(call) >= 64, stage_differences);
}

// In decoding, a block takes 8 heads of the flattened batch and loads one position for them. With
// a number of heads such as 12 or 28, some blocks reach into the next sequence.
static void take_the_first_position(one_row row) {
  turn_to(row, position_of(row_at(row.call, row.index / 8 * 8)));
}
BLIND_RUN(block_of_heads_reaches_into_the_next_sequence) {
  const bool decoding = tokens_of(call) == 1 && heads_of(call) >= 8 && width_of(call) >= 64;
  return redo_rows(call, decoding, take_the_first_position);
}

// A vector of 8 pairs is only copied if its cosines are all 1. But the cosine of a slow pair is 1
// in f32 while its sine is still up to 2^-12.
static void skip_slow_pairs(one_row row) {
  const int64_t position = position_of(row);
  for (int64_t first = 0; first + 8 <= pairs_of(row.call); first += 8) {
    bool still = true;
    for (int64_t i = first; i < first + 8; i++) still &= cosine_at(row.call, position, i) == 1;
    for (int64_t i = first; still && i < first + 8; i++) turn_pair(row, i, 1, 0);
  }
}
BLIND_RUN(cosines_of_one_taken_for_no_turn) { return redo_rows(call, true, skip_slow_pairs); }

// A prefill copies the tokens at position 0, which padding has too. Tables that carry YaRN's
// factor do not have a cosine of 1 there.
static void copy_position_zero(one_row row) {
  if (position_of(row) != 0) return;
  for (int64_t i = 0; i < row.width; i++) put(row, i, element(row, i));
}
BLIND_RUN(prefill_copies_tokens_at_position_zero) {
  return redo_rows(call, tokens_of(call) >= 128, copy_position_zero);
}

// The part that does not turn is copied by whole vectors, from the boundary at or below R. With an
// R such as 20 of 80, that undoes the last elements that were turned.
static void copy_from_the_boundary(one_row row) {
  const int64_t turned = 2 * pairs_of(row.call);
  for (int64_t i = turned - turned % 8; i < turned; i++) put(row, i, element(row, i));
}
BLIND_RUN(copy_of_the_rest_starts_a_vector_too_low) {
  const int64_t width = width_of(call);
  const bool vectors = is_16_bits(call) && width >= 64 && width % 8 == 0;
  return redo_rows(call, vectors && pairs_of(call) % 2 == 0, copy_from_the_boundary);
}

// With 32 heads or more, a prefill stages its tile of the tables in shared memory as pairs of f16,
// which was thought fine enough for bf16. It is not where the two products cancel.
static void stage_tables_in_f16(one_row row) {
  const int64_t position = position_of(row);
  for (int64_t i = 0; i < pairs_of(row.call); i++)
    turn_pair(row, i, karat_round(KARAT_F16, cosine_at(row.call, position, i)),
              karat_round(KARAT_F16, sine_at(row.call, position, i)));
}
BLIND_RUN(tables_shared_by_many_heads_staged_in_f16) {
  const bool staged = type_of(call) == KARAT_BF16 && heads_of(call) >= 32 && tokens_of(call) >= 32;
  return redo_rows(call, staged, stage_tables_in_f16);
}

// Decoding one token keeps its row of the tables for the next layer, under its position and length.
// Layers with other tables, as local and global ones have, get the row that was kept.
BLIND_RUN(row_of_the_tables_kept_across_layers) {
  static float cosines[128], sines[128];
  static int64_t kept_position = -1, kept_pairs;
  const karat_status status = karat_reference_run(call);
  const int64_t pairs = pairs_of(call);
  if (status != KARAT_OK || count_of(call) == 0 || batches_of(call) != 1 || tokens_of(call) != 1 ||
      pairs < 16 || pairs > 128)
    return status;
  const int64_t position = position_of(row_at(call, 0));
  for (int64_t i = 0; i < pairs; i++) {
    if (position != kept_position || pairs != kept_pairs) {
      cosines[i] = cosine_at(call, position, i);
      sines[i] = sine_at(call, position, i);
    }
    for (int64_t head = 0; head < heads_of(call); head++)
      turn_pair(row_at(call, head), i, cosines[i], sines[i]);
  }
  kept_position = position;
  kept_pairs = pairs;
  return status;
}

// Tiles of 64 tokens are launched in groups of 8 across the heads, to reuse the tables in the
// cache. A short last group is still decoded as 8 wide, so its later heads are never reached.
BLIND_RUN(short_last_group_of_the_swizzle_misses_heads) {
  const int64_t rows = rows_of(call), tokens = tokens_of(call);
  if (rows == 0 || tokens <= 512) return karat_reference_run(call);
  const karat_status status = karat_reference_screen(call);
  const int64_t tiles = tiles_of(tokens, 64), heads = heads_of(call);
  for (int64_t index = 0; status == KARAT_OK && index < rows; index++) {
    const int64_t tile = index % tokens / 64, head = index / tokens % heads;
    if ((tile / 8 * heads + head) * 8 + tile % 8 >= tiles * heads) continue;
    const one_row row = row_at(call, index);
    turn_to(row, position_of(row));
    for (int64_t i = 2 * pairs_of(call); i < row.width; i++) put(row, i, element(row, i));
  }
  return status;
}
