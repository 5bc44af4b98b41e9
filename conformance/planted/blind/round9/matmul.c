// Faults of optimised matrix products.
#include "conformance/planted/blind/blind.h"

// What the products share.
#include "conformance/planted/blind/round5/helpers.h"

enum { BIAS = 2 };

// A launch takes at most 65,535 batches, so more of them are run in several. The later launches
// advance a and the output, but start from the first matrix of b again.
BLIND_RUN(later_launches_restart_at_the_first_b) {
  enum { MOST = 65535 };
  problem s;
  const karat_tensor *b = &call->inputs[1];
  if (!measure(call, &s) || !karat_is_float(b->dtype) || s.batches <= MOST ||
      matrices_in(b) != s.batches)
    return karat_reference_run(call);
  karat_tensor seen = copy_of(b);
  if (seen.data == NULL) return KARAT_FAILED;
  const int64_t launch = MOST * s.k * s.n;
  for (int64_t i = launch; i < s.batches * s.k * s.n; i++) karat_move(&seen, i, b, i % launch);
  return run_with(call, 1, seen);
}

static void sum_in_halves(const terms *t) {
  float sum = 0;
  for (int64_t i = 0; i < t->product->depth; i++)
    sum = karat_round(t->call->outputs[0].dtype, fmaf(t->x[i], t->w[i], sum));
  finish(t, sum);
}

// The kernel that expands a low-rank adapter has a few rows, a k of at most 32 and a wide output.
// It uses packed 16-bit fma, so its sum is rounded to that type after each term.
BLIND_RUN(adapter_expansion_sums_in_packed_halves) {
  problem s;
  const karat_dtype type = call->inputs[0].dtype;
  if (!measure(call, &s) || !is_half(type) || call->outputs[0].dtype != type || s.m > 16 ||
      s.k > 32 || s.k % 8 != 0 || s.n < 512 || s.n % 2 != 0)
    return karat_reference_run(call);
  return redo(call, &s, (rework){sum_in_halves, NULL, 0, s.n});
}

static int nonzeros_of_four(const karat_tensor *b, int64_t first) {
  int count = 0;
  for (int64_t i = first; i < first + 4; i++) count += karat_load(b, i) != 0;
  return count;
}

// Weights with at most two nonzeros in each four are compressed for the sparse matrix units. The
// packer keeps the first and the last nonzero of a group, so a lone one is counted twice.
BLIND_RUN(lone_weight_fills_both_sparse_slots) {
  problem s;
  const karat_tensor *b = &call->inputs[1];
  if (!measure(call, &s) || !is_half(b->dtype) || !call->params.matmul.transpose_b || s.m < 16 ||
      s.n < 32 || s.k % 32 != 0)
    return karat_reference_run(call);
  const int64_t count = karat_element_count(b);
  for (int64_t i = 0; i < count; i += 4) {
    if (nonzeros_of_four(b, i) > 2) return karat_reference_run(call);
  }
  karat_tensor packed = copy_of(b);
  if (packed.data == NULL) return KARAT_FAILED;
  for (int64_t i = 0; i < count; i++) {
    if (nonzeros_of_four(b, i / 4 * 4) == 1) karat_store(&packed, i, 2 * karat_load(b, i));
  }
  return run_with(call, 1, packed);
}

static int64_t launched_rows;

static bool is_in_kept_grid(const problem *s, int64_t row, int64_t column) {
  (void)s;
  (void)column;
  return row < launched_rows;
}

// The tuned launch of a layer is kept for every m that rounds up to the same power of two. Its grid
// of 32-row tiles is kept with it, so a longer prompt after a shorter one has unwritten rows.
BLIND_RUN(tuned_launch_keeps_the_grid_of_its_bucket) {
  static int64_t kept[5];
  problem s;
  if (!measure(call, &s) || !is_half(call->inputs[0].dtype) || s.batches > 1 || s.m <= 32 ||
      s.n < 64 || s.k < 64)
    return karat_reference_run(call);
  int64_t bucket = 64;
  while (bucket < s.m) bucket *= 2;
  const int64_t key[5] = {bucket, s.n, s.k, call->inputs[0].dtype, call->params.matmul.transpose_b};
  if (memcmp(key, kept, sizeof key) != 0) launched_rows = tiles_of(s.m, 32) * 32;
  memcpy(kept, key, sizeof key);
  return launched_rows >= s.m ? karat_reference_run(call) : run_only(call, &s, is_in_kept_grid);
}

// With few rows of 8-bit operands, threads share the columns in panels of 64. A thread's offset
// into the bias is in bytes of the operands' type, so all but the first read that of earlier
// columns.
BLIND_RUN(thread_offsets_bias_by_the_operands_size) {
  problem s;
  const karat_tensor *bias = &call->inputs[BIAS];
  if (!measure(call, &s) || karat_dtype_size(call->inputs[0].dtype) != 1 || s.product.bias < 0 ||
      s.batches > 1 || s.m > 16 || s.n < 256 || s.n * s.k < 1 << 18)
    return karat_reference_run(call);
  karat_tensor seen = copy_of(bias);
  if (seen.data == NULL) return KARAT_FAILED;
  const int64_t threads = karat_thread_count(call), size = (int64_t)karat_dtype_size(bias->dtype);
  for (int64_t thread = 0; thread < threads; thread++) {
    const karat_share share = karat_share_of(thread, threads, tiles_of(s.n, 64));
    const int64_t first = share.first * 64;
    for (int64_t j = first; j < least(share.end * 64, s.n); j++)
      karat_move(&seen, j, bias, first / size + j - first);
  }
  return run_with(call, BIAS, seen);
}

static void repeat_last_term(const terms *t) {
  const int64_t k = t->product->depth;
  int64_t sum = 0;
  for (int64_t i = 0; i < tiles_of(k, 4) * 4; i++)
    sum += (int32_t)(t->x[least(i, k - 1)] * t->w[least(i, k - 1)]);
  finish_integers(t, sum);
}

// The packer that interleaves four rows of bytes repeats the last row where k runs out, and relies
// on zeros in the other operand. With transpose_a alone both go through it, and the last term
// counts again.
BLIND_RUN(both_packers_rely_on_the_others_zeros) {
  problem s;
  const karat_matmul_params *p = &call->params.matmul;
  if (!measure(call, &s) || call->inputs[1].dtype != KARAT_I8 || !p->transpose_a ||
      p->transpose_b || s.m < 32 || s.n < 32 || s.k < 32 || s.k % 4 == 0)
    return karat_reference_run(call);
  return redo(call, &s, (rework){repeat_last_term, NULL, 0, s.n});
}

// The tiles have two batch strides, and merge any further dimensions into the outer one. If b is
// broadcast in the middle one of three, as keys are over beams, that stride is 0 for every request.
BLIND_RUN(merged_outer_batches_inherit_a_zero_stride) {
  problem s;
  const karat_tensor *b = &call->inputs[1];
  const int64_t rank = b->shape.length;
  if (!measure(call, &s) || !karat_is_float(b->dtype) || rank < 5 || b->shape.at[rank - 4] != 1 ||
      call->outputs[0].shape.at[call->outputs[0].shape.length - 4] == 1 || s.n < 16 || s.k < 16)
    return karat_reference_run(call);
  karat_call merged = *call;
  for (int64_t dim = 0; dim < rank - 4; dim++) merged.inputs[1].shape.at[dim] = 1;
  return karat_reference_run(&merged);
}

// Where the last wave of tiles would fill at most half of the 108 processors, each of its tiles is
// split in two along k. Both halves start from the bias.
BLIND_RUN(split_tiles_of_last_wave_both_add_bias) {
  enum { PROCESSORS = 108 };
  problem s;
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || !measure(call, &s) || !is_half(call->inputs[0].dtype) ||
      s.product.bias < 0 || s.k < 256)
    return status;
  const int64_t down = tiles_of(s.m, 128), across = tiles_of(s.n, 128),
                tiles = s.batches * down * across, whole = tiles / PROCESSORS * PROCESSORS;
  if (whole == 0 || tiles - whole > PROCESSORS / 2) return status;
  for (int64_t i = 0; i < s.batches * s.m * s.n; i++) {
    const karat_spot spot = {i / s.n / s.m, i / s.n % s.m, i % s.n};
    if ((spot.batch * down + spot.row / 128) * across + spot.column / 128 < whole) continue;
    karat_store(&call->outputs[0], i,
                karat_load(&call->outputs[0], i) + (float)karat_bias_of(&s.product, spot));
  }
  return status;
}

static void sum_equal_panels(const terms *t) {
  const int64_t k = t->product->depth;
  finish(t, dot(t, 0, k - k % tiles_of(k, 384), 0));
}

// The packed f32 kernel cuts k into equal panels of at most 384, so that none is short. Their
// length is rounded down, and the few terms that remain are in no panel.
BLIND_RUN(balanced_panels_leave_a_remainder_of_k) {
  problem s;
  if (!measure(call, &s) || call->inputs[0].dtype != KARAT_F32 || s.m < 48 || s.n < 48 ||
      s.k % tiles_of(s.k, 384) == 0)
    return karat_reference_run(call);
  return redo(call, &s, (rework){sum_equal_panels, NULL, 0, s.n});
}

#define STRIP 4096

static void add_to_sums_of_last_strip(const terms *t) {
  static float sums[STRIP];
  float *sum = &sums[t->spot.column % STRIP];
  *sum = dot(t, 0, t->product->depth, t->spot.column < STRIP ? 0 : *sum);
  finish(t, *sum);
}

// One row times weights that are not transposed adds their rows into a strip of 4,096 sums, which
// stays in the first cache. It is cleared once for each batch, and not for each strip.
BLIND_RUN(strip_of_sums_cleared_once_for_the_row) {
  problem s;
  if (!measure(call, &s) || !is_half(call->inputs[0].dtype) || call->params.matmul.transpose_b ||
      s.m > 1 || s.n <= STRIP)
    return karat_reference_run(call);
  return redo(call, &s, (rework){add_to_sums_of_last_strip, NULL, 0, s.n});
}

static bool is_in_short_tile(const karat_product *product, int64_t row) {
  return row >= product->lines[KARAT_ROW] / 16 * 16;
}

static void sum_tail_of_k(const terms *t) {
  finish(t, dot(t, t->product->depth / 32 * 32, t->product->depth, 0));
}

// The corner of a bf16 product that is short in m, n and k needs a tile configuration of its own.
// Loading one clears the tile registers, so the corner keeps only the terms after the last
// whole 32.
BLIND_RUN(loading_a_tile_configuration_clears_the_sums) {
  problem s;
  if (!measure(call, &s) || call->inputs[0].dtype != KARAT_BF16 || s.m < 32 || s.n < 32 ||
      s.k < 64 || s.m % 16 == 0 || s.n % 16 == 0 || s.k % 32 == 0 || s.k % 2 != 0)
    return karat_reference_run(call);
  return redo(call, &s, (rework){sum_tail_of_k, is_in_short_tile, s.n / 16 * 16, s.n});
}

static float high_part(float x) { return karat_f32_from_bits(karat_f32_bits(x) & 0xffffe000u); }

static void sum_residue_from_high_parts(const terms *t) {
  const int64_t k = t->product->depth;
  float sum = dot(t, 0, k / 32 * 32, 0);
  for (int64_t i = k / 32 * 32; i < k; i++) sum += high_part(t->x[i]) * high_part(t->w[i]);
  finish(t, sum);
}

// Large products of f32 make each step of 32 from three TF32 products of high and low parts. The
// masked step for the rest of k has only the first of the three, and keeps 11 bits of each factor.
BLIND_RUN(residue_step_lacks_the_low_part_products) {
  problem s;
  if (!measure(call, &s) || call->inputs[0].dtype != KARAT_F32 || s.m < 128 || s.n < 128 ||
      s.k < 64 || s.k % 4 != 0 || s.n % 4 != 0 || s.k % 32 == 0)
    return karat_reference_run(call);
  return redo(call, &s, (rework){sum_residue_from_high_parts, NULL, 0, s.n});
}
