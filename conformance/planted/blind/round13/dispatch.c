// Faults in which kernel a paged batch is given to, and in what that kernel assumes.
#include "conformance/planted/blind/round13/common.h"

enum { TILE = 64, DRAFTS = 8 };

static void see_from_start(r10_row *row) { r12_see(row, 0, row->seen.end); }

// A prefill takes the cheaper kernel with no window if the window covers both the longest chunk and
// the longest context. It need not cover the two together.
BLIND_RUN(window_is_compared_with_chunk_and_context_apart) {
  const karat_attention all = karat_attention_of(call);
  const int64_t most = r13_most_queries(call);
  bool covered = r13_is_bottom_right(call) && most >= TILE && most <= all.window;
  for (int64_t b = 0; covered && b < all.sequences; b++) {
    const karat_sequence of = karat_sequence_of(&all, b);
    covered = of.keys - of.queries < all.window;
  }
  return r10_redo(call, covered, see_from_start, NULL);
}

// If the most queries equal the most keys, a batch is taken for fresh prompts, which attend only to
// their own tokens. That proves it for the longest sequence alone.
static void leave_out_context(r10_row *row) {
  r12_see(row, r10_max(row->seen.first, row->of.keys - row->of.queries), row->seen.end);
}

BLIND_RUN(batch_is_fresh_if_its_longest_prompt_is) {
  const int64_t most = r13_most_queries(call);
  return r10_redo(call, r13_is_bottom_right(call) && most >= TILE && most == r12_longest(call),
                  leave_out_context, NULL);
}

// A mixed batch counts its sequences of one query, and gives that many from the front to the kernel
// for decoding, which does each one's last query. But a prompt's last chunk may be one token too.
static bool is_left_by_decoding(const r10_row *row) {
  return row->of.number < *(const int64_t *)row->plan && row->query.index < row->of.queries - 1;
}

BLIND_RUN(single_queries_are_taken_to_come_first) {
  const karat_attention all = karat_attention_of(call);
  if (r13_most_queries(call) < TILE || karat_sequence_of(&all, 0).queries != 1)
    return karat_reference_run(call);
  int64_t singles = 0;
  for (int64_t b = 0; b < all.sequences; b++) singles += karat_sequence_of(&all, b).queries == 1;
  return r10_omit(call, true, is_left_by_decoding, &singles);
}

// The kernel for prefills runs after that for decoding, and stores whole tiles, which are clipped
// only at the end of the tensor. The zeros past a chunk's end land on tokens that are already done.
BLIND_RUN(last_tile_of_a_chunk_is_stored_over_decoded_tokens) {
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || !r12_is_16_bit(call) || !r10_has_work(call)) return status;
  const karat_attention all = karat_attention_of(call);
  const int64_t width = all.heads * all.depth;
  int64_t reach = 0;
  for (int64_t b = 0; b < all.sequences; b++) {
    const karat_sequence of = karat_sequence_of(&all, b);
    if (of.queries >= TILE) reach = of.first_token + r13_round_up(of.queries, TILE);
    if (of.queries != 1 || of.first_token >= reach) continue;
    for (int64_t i = 0; i < width; i++)
      karat_store(&call->outputs[0], of.first_token * width + i, 0);
  }
  return status;
}

// The kernel for drafts is compiled for the batch's most queries, and places the diagonal by that
// constant. A sequence that proposed fewer loses its newest keys.
static void place_by_most_queries(r10_row *row) {
  karat_query padded = row->query;
  padded.sequence.queries = *(const int64_t *)row->plan;
  const karat_key_range seen = karat_visible_keys(row->all, padded);
  r12_see(row, seen.first, seen.end);
}

BLIND_RUN(ragged_drafts_have_the_diagonal_of_the_longest) {
  int64_t most = r13_most_queries(call);
  return r10_redo(
      call, r13_is_bottom_right(call) && most > 1 && most <= DRAFTS && r12_longest(call) >= 256,
      place_by_most_queries, &most);
}

// A batch with the same few queries in each sequence over a long cache goes to the kernel for
// drafts, which always has a diagonal. A block that is denoised or drafted at once has none.
BLIND_RUN(uniform_blocks_of_queries_are_always_causal) {
  const karat_attention all = karat_attention_of(call);
  const int64_t most = r13_most_queries(call);
  if (r12_is_causal(call) || most < 2 || most > 32 || all.q->shape.at[0] != most * all.sequences ||
      r12_longest(call) < 256)
    return karat_reference_run(call);
  karat_call drafts = *call;
  drafts.params.attention.causal = KARAT_CAUSAL_BOTTOM_RIGHT;
  return karat_reference_run(&drafts);
}

// Decoding takes heads 16 at a time, and finds a block's key head as if each group began a block.
// Groups such as 24 and 29 do not.
static void take_key_head_of_block(r10_row *row) {
  const int64_t own = row->key_head, other = row->query.head / 16 / karat_divide_up(row->group, 16);
  if (other == own) return;
  row->key_head = other;
  row->loaded = false;
  r10_compute(row);
  row->key_head = own;
}

BLIND_RUN(blocks_of_16_heads_straddle_large_groups) {
  return r10_redo(call, r13_group(call) > 16 && r12_decodes(call, 1), take_key_head_of_block, NULL);
}
