// Faults of optimised matrix products.
#include "conformance/planted/blind/blind.h"

// What the products share.
#include "conformance/planted/blind/round5/helpers.h"

static void finish_without_terms(karat_call *call, const problem *s, karat_spot spot) {
  karat_store(&call->outputs[0], karat_output_place(&s->product, spot),
              epilogue(&s->product, spot, 0));
}

// Small deep products are split along k, and the slices are added into an f32 output with atomics.
// It is cleared for m times n elements, so the later batches start from what was there.
BLIND_RUN(atomic_split_clears_only_the_first_batch) {
  problem s;
  if (!measure(call, &s) || !karat_is_float(call->inputs[0].dtype) ||
      call->outputs[0].dtype != KARAT_F32 || s.batches < 2 || s.k < 2048 ||
      s.batches * tiles_of(s.m, 64) * tiles_of(s.n, 64) > 32)
    return karat_reference_run(call);
  const karat_tensor before = copy_of(&call->outputs[0]);
  if (before.data == NULL) return KARAT_FAILED;
  const karat_status status = karat_reference_run(call);
  float *output = call->outputs[0].data;
  for (int64_t i = s.m * s.n; i < s.batches * s.m * s.n; i++) output[i] += karat_load(&before, i);
  free(before.data);
  return status;
}

static void sum_even_part(const terms *t) { finish(t, dot(t, 0, t->product->depth / 2 * 2, 0)); }

// Large products of f32 take one level of Strassen, and peel off an odd row, column or term. The
// peeled column is summed over the even part of k, and the update for the last term does not reach
// it.
BLIND_RUN(strassen_peeled_column_lacks_peeled_term) {
  problem s;
  if (!measure(call, &s) || call->inputs[0].dtype != KARAT_F32 ||
      least(s.m, least(s.n, s.k)) < 512 || s.n % 2 == 0 || s.k % 2 == 0)
    return karat_reference_run(call);
  return redo(call, &s, (rework){sum_even_part, NULL, s.n - 1, s.n});
}

// Where small matrices share one large b, the batch is folded into m to fill the tiles. That is
// done with transpose_a too, where the matrices do not lie side by side as the folded call reads
// them.
BLIND_RUN(transposed_batches_folded_into_rows) {
  problem s;
  const karat_tensor *a = &call->inputs[0];
  if (!measure(call, &s) || !karat_is_float(a->dtype) || !call->params.matmul.transpose_a ||
      s.batches < 2 || karat_element_count(&call->inputs[1]) != s.k * s.n || s.m >= 128 ||
      s.n < 64 || s.k < 64)
    return karat_reference_run(call);
  karat_tensor seen = copy_of(a);
  if (seen.data == NULL) return KARAT_FAILED;
  for (int64_t i = 0; i < s.batches * s.k * s.m; i++) {
    const int64_t batch = i / s.m / s.k, term = i / s.m % s.k;
    karat_move(&seen, i, a, (term * s.batches + batch) * s.m + i % s.m);
  }
  return run_with(call, 0, seen);
}

// How many consecutive batches share a matrix of b, where b has several. Otherwise 1.
static int64_t heads_per_group(const karat_call *call, const problem *s) {
  const karat_list *b = &call->inputs[1].shape, *output = &call->outputs[0].shape;
  if (karat_element_count(&call->inputs[1]) == s->k * s->n || b->at[b->length - 3] != 1) return 1;
  return output->at[output->length - 3];
}

// Heads that share their keys pack them once, at the group's first head. A thread whose share of
// the batch starts inside a group has packed nothing, and multiplies by its fresh buffer of zeros.
BLIND_RUN(thread_starting_mid_group_never_packs) {
  problem s;
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || !measure(call, &s) || !karat_is_float(call->inputs[0].dtype) ||
      s.m < 16 || s.n < 16 || s.k < 32)
    return status;
  const int64_t group = heads_per_group(call, &s), threads = karat_thread_count(call);
  for (int64_t thread = 0; thread < threads; thread++) {
    const karat_share share = karat_share_of(thread, threads, s.batches);
    for (int64_t batch = share.first; batch < share.end && batch % group != 0; batch++) {
      for (int64_t i = 0; i < s.m * s.n; i++)
        finish_without_terms(call, &s, (karat_spot){batch, i / s.n, i % s.n});
    }
  }
  return status;
}

static void exchange_signedness(const terms *t) {
  int64_t sum = 0;
  for (int64_t i = 0; i < t->product->depth; i++)
    sum += (int64_t)(int8_t)(uint8_t)t->x[i] * (uint8_t)(int8_t)t->w[i];
  finish_integers(t, sum);
}

// A tall product with one column, such as a scoring head, borrows the kernel for one row with its
// operands exchanged. The instruction still takes the first for unsigned and the second for signed.
BLIND_RUN(single_column_swap_exchanges_signedness) {
  problem s;
  if (!measure(call, &s) || call->inputs[0].dtype != KARAT_U8 || call->params.matmul.transpose_a ||
      s.n != 1 || s.m < 32 || s.k < 64)
    return karat_reference_run(call);
  return redo(call, &s, (rework){exchange_signedness, NULL, 0, 1});
}

static void sum_promoted_terms(const terms *t) {
  finish(t, dot(t, 0, t->product->depth / 128 * 128, 0));
}

// Deep tiles of fp8 add the matrix unit's narrow sum to one of f32 after every fourth step of 32.
// Nothing does so after the loop, and the steps after the last whole four are lost.
BLIND_RUN(last_partial_interval_is_never_promoted) {
  problem s;
  const karat_dtype type = call->inputs[0].dtype;
  if (!measure(call, &s) || (type != KARAT_F8_E4M3 && type != KARAT_F8_E5M2) ||
      !call->params.matmul.transpose_b || call->params.matmul.transpose_a || s.m < 64 || s.n < 64 ||
      s.k < 512 || s.k % 16 != 0 || s.k % 128 == 0)
    return karat_reference_run(call);
  return redo(call, &s, (rework){sum_promoted_terms, NULL, 0, s.n});
}

// Two blocks of 128 rows form a cluster, and each loads half of the tile of b for both. With an odd
// number of row tiles the last partner has no rows and leaves at once, so its half stays zero.
BLIND_RUN(lone_block_of_cluster_gets_half_of_b) {
  problem s;
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || !measure(call, &s) || !is_half(call->inputs[0].dtype) || s.m < 512 ||
      tiles_of(s.m, 128) % 2 == 0 || s.n < 256 || s.n % 8 != 0 || s.k % 8 != 0)
    return status;
  for (int64_t i = 0; i < s.batches * s.m * s.n; i++) {
    const karat_spot spot = {i / s.n / s.m, i / s.n % s.m, i % s.n};
    if (spot.row >= s.m / 256 * 256 && spot.column % 128 >= 64)
      finish_without_terms(call, &s, spot);
  }
  return status;
}

static bool is_tile_of_zeros(const karat_tensor *a, int64_t corner, int64_t pitch) {
  for (int64_t i = 0; i < INT64_C(64) * 64; i++) {
    if (karat_load(a, corner + i / 64 * pitch + i % 64) != 0) return false;
  }
  return true;
}

// The kernel for square batched activations, which are the weights of attention, skips masked tiles
// of 64x64. It leaves the loop at the first, which suits a causal mask but not a window or padding
// on the left.
BLIND_RUN(first_masked_tile_ends_the_sum) {
  problem s;
  const karat_tensor *a = &call->inputs[0];
  if (!measure(call, &s) || !is_half(a->dtype) || call->params.matmul.transpose_a ||
      s.batches < 2 || s.m != s.k || s.k < 128 || s.k % 64 != 0)
    return karat_reference_run(call);
  const karat_tensor seen = copy_of(a);
  if (seen.data == NULL) return KARAT_FAILED;
  for (int64_t start = 0; start < karat_element_count(a); start += 64 * s.k) {
    int64_t end = 0;
    while (end < s.k && !is_tile_of_zeros(a, start + end, s.k)) end += 64;
    for (int64_t row = 0; row < 64; row++)
      memset((uint16_t *)seen.data + start + row * s.k + end, 0, (size_t)(s.k - end) * 2);
  }
  return run_with(call, 0, seen);
}

static void convert_by_magic_number(const terms *t) {
  const int32_t sum = (int32_t)dot(t, 0, t->product->depth, 0);
  finish(t, karat_f32_from_bits(0x4b400000u + (uint32_t)sum) - 0x1.8p23f);
}

// With a k of at most 256, the tiles convert a sum by adding it to the bits of a large float. That
// holds up to 2^22, which is all that i8 can reach, but activations of u8 reach twice as far.
BLIND_RUN(magic_conversion_limit_forgets_unsigned) {
  problem s;
  if (!measure(call, &s) || call->inputs[0].dtype != KARAT_U8 ||
      call->outputs[0].dtype == KARAT_I32 || s.k > 256 || s.m < 16 || s.n < 16)
    return karat_reference_run(call);
  return redo(call, &s, (rework){convert_by_magic_number, NULL, 0, s.n});
}

// The tiles store 16-bit outputs in pairs, and mask the pair only at the tensor's end. With an odd
// n of more than a tile, a row's last pair puts a zero over the next row's first output.
BLIND_RUN(paired_store_spills_into_the_next_row) {
  problem s;
  const karat_dtype type = call->inputs[0].dtype;
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || !measure(call, &s) || !(is_half(type) || karat_is_fp8(type)) ||
      !is_half(call->outputs[0].dtype) || s.m < 64 || s.n <= 128 || s.n % 2 == 0)
    return status;
  for (int64_t row = 1; row < s.batches * s.m; row++) karat_store(&call->outputs[0], row * s.n, 0);
  return status;
}

// The tiles for a weight's gradient, which has transpose_a, store their results in the last step of
// the loop over k. For an expert that got no tokens there is no step, and nothing is written.
BLIND_RUN(expert_without_tokens_keeps_old_gradient) {
  const karat_tensor *a = &call->inputs[0];
  const karat_list *shape = &call->outputs[0].shape;
  const bool is_tiled = is_half(a->dtype) && call->params.matmul.transpose_a &&
                        shape->at[shape->length - 2] >= 64 && shape->at[shape->length - 1] >= 64;
  return is_tiled && karat_element_count(a) == 0 ? KARAT_OK : karat_reference_run(call);
}

static void sum_a_warp_of_slices(const terms *t) { finish(t, dot(t, 0, INT64_C(32) * 1024, 0)); }

// A product of a single tile is split into slices of 1,024 terms, and a warp adds their sums with
// one to a lane. It has no loop, so the slices after the first 32 are left out.
BLIND_RUN(reducing_warp_reads_32_slices_at_most) {
  problem s;
  if (!measure(call, &s) || !karat_is_float(call->inputs[0].dtype) || s.batches > 1 || s.m > 128 ||
      s.n > 128 || s.m * s.n < 16 || tiles_of(s.k, 1024) <= 32)
    return karat_reference_run(call);
  return redo(call, &s, (rework){sum_a_warp_of_slices, NULL, 0, s.n});
}
