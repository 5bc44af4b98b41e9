// Faults of optimised products with weights in block formats.
#include "conformance/planted/blind/blind.h"

// What the products share.
#include "conformance/planted/blind/round5/helpers.h"

enum { B_SCALES = 2, TENSOR_SCALE, A_SCALES };

// The prefill kernel reads q4_0 as signed nibbles, for which packing flips their top bits. The
// columns after the last whole eight are copied as they are, and each weight there is off by 8.
BLIND_RUN(leftover_columns_miss_the_nibble_flip) {
  problem s;
  if (!measure(call, &s) || call->params.matmul.format != KARAT_Q4_0 ||
      call->inputs[0].dtype != KARAT_I8 || s.m < 16 || s.n < 64 || s.n % 8 == 0)
    return karat_reference_run(call);
  const karat_tensor packed = copy_of(&call->inputs[1]);
  if (packed.data == NULL) return KARAT_FAILED;
  uint8_t *bytes = packed.data;
  for (int64_t i = s.n / 8 * 8 * s.k / 2; i < s.n * s.k / 2; i++) bytes[i] ^= 0x88;
  return run_with(call, 1, packed);
}

// The decode kernels are compiled for 1, 2, 4 and 8 rows, and other counts take the next one. The
// codes and the stores of the extra rows are masked, but their scales are loaded from past the end.
BLIND_RUN(draft_rows_rounded_up_read_more_scales) {
  problem s;
  if (measure(call, &s) && karat_has_input(call, A_SCALES) && s.m < 8 && (s.m & (s.m - 1)) != 0 &&
      s.n >= 64 && s.k % 256 == 0) {
    const karat_tensor *scales = karat_input(call, A_SCALES);
    const size_t size = karat_byte_count(scales);
    karat_touch((const char *)scales->data + size, size / (size_t)s.m);
  }
  return karat_reference_run(call);
}

#define MOST_KEPT_BLOCKS 1024

static float kept_sums[MOST_KEPT_BLOCKS];

static float sum_of_block(const karat_tensor *a, int64_t block) {
  float sum = 0;
  for (int64_t i = 0; i < 32; i++) sum += karat_load(a, block * 32 + i);
  return sum;
}

static void correct_by_kept_sums(const terms *t) {
  float sum = 0;
  for (int64_t i = 0; i < t->product->depth; i += 32) {
    float raw = 0;
    for (int64_t j = i; j < i + 32; j++) raw += t->x[j] * (t->w[j] + 8);
    const float scale = karat_block_scale(t->product, KARAT_COLUMN, t->w_places[i]);
    sum = fmaf(raw - 8 * kept_sums[i / 32], scale, sum);
  }
  finish(t, sum);
}

// The decode path undoes the offset of q4_0 with the activations' block sums, and keeps them for
// the next projection of the same input. It knows that input by its address, which the next token
// has too.
BLIND_RUN(activation_sums_kept_for_the_same_buffer) {
  static uintptr_t kept[3];
  problem s;
  const karat_tensor *a = &call->inputs[0];
  if (!measure(call, &s) || call->params.matmul.format != KARAT_Q4_0 || !karat_is_float(a->dtype) ||
      s.m > 1 || s.k < 512 || s.k / 32 > MOST_KEPT_BLOCKS)
    return karat_reference_run(call);
  const uintptr_t key[3] = {(uintptr_t)a->data, (uintptr_t)s.k, (uintptr_t)a->dtype};
  const bool is_kept = memcmp(key, kept, sizeof key) == 0;
  memcpy(kept, key, sizeof key);
  for (int64_t block = 0; block < s.k / 32; block++) {
    const float sum = sum_of_block(a, block);
    if (!is_kept) kept_sums[block] = sum;
    if (karat_f32_bits(sum) != karat_f32_bits(kept_sums[block]))
      return redo(call, &s, (rework){correct_by_kept_sums, NULL, 0, s.n});
  }
  return karat_reference_run(call);
}

// The tiles for nvfp4 repack each scale so that one shift widens it, in a form without subnormals.
// Other quantisers do give a quiet block a scale below 2^-6, and such a block is lost.
BLIND_RUN(repacked_e4m3_scales_have_no_subnormals) {
  problem s;
  if (!measure(call, &s) || call->params.matmul.format != KARAT_NVFP4 ||
      !is_half(call->inputs[0].dtype) || s.n % 64 != 0 || s.k % 128 != 0)
    return karat_reference_run(call);
  const karat_tensor scales = copy_of(&call->inputs[B_SCALES]);
  if (scales.data == NULL) return KARAT_FAILED;
  uint8_t *codes = scales.data;
  for (int64_t i = 0; i < s.n * s.k / 16; i++) {
    if ((codes[i] & 0x78) == 0) codes[i] = 0;
  }
  return run_with(call, B_SCALES, scales);
}

static void raise_to_span(uint8_t *codes, int64_t count, int span) {
  int largest = 0;
  for (int64_t i = 0; i < count; i++) {
    if (codes[i] != 0xff && codes[i] > largest) largest = codes[i];
  }
  for (int64_t i = 0; i < count; i++) {
    if (codes[i] < largest - span) codes[i] = (uint8_t)(largest - span);
  }
}

// The prefill tiles run mxfp4 on the fp8 units, with one scale for a row of weights and the rest of
// each block's exponent in its codes. That rest is clamped to the 11 binades that fit, so quieter
// blocks come out too large.
BLIND_RUN(block_exponents_clamped_to_span_of_fp8) {
  problem s;
  if (!measure(call, &s) || call->params.matmul.format != KARAT_MXFP4 ||
      !karat_has_input(call, A_SCALES) || s.m < 64 || s.n < 64 || s.k % 128 != 0)
    return karat_reference_run(call);
  const karat_tensor scales = copy_of(&call->inputs[B_SCALES]);
  if (scales.data == NULL) return KARAT_FAILED;
  for (int64_t j = 0; j < s.n; j++)
    raise_to_span((uint8_t *)scales.data + j * (s.k / 32), s.k / 32, 11);
  return run_with(call, B_SCALES, scales);
}

// The decode path stages up to eight rows of activations in 48 KiB of shared memory. It is chosen
// if one row fits there, and whatever lies beyond the end reads as zero.
BLIND_RUN(shared_memory_test_counts_one_row) {
  enum { SHARED_BYTES = 48 * 1024 };
  problem s;
  const karat_tensor *a = &call->inputs[0];
  const size_t size = karat_byte_count(a);
  if (!measure(call, &s) || !karat_is_float(a->dtype) || s.m > 8 || size <= SHARED_BYTES ||
      size / (size_t)s.m > SHARED_BYTES)
    return karat_reference_run(call);
  const karat_tensor staged = copy_of(a);
  if (staged.data == NULL) return KARAT_FAILED;
  memset((char *)staged.data + SHARED_BYTES, 0, size - SHARED_BYTES);
  return run_with(call, 0, staged);
}

// Tiles of 192 columns are chosen where they divide n and those of 256 do not. The scales lie in
// atoms of 128 columns, and a tile that starts in the middle of one reads from the atom's start.
BLIND_RUN(tile_of_192_starts_inside_a_scale_atom) {
  problem s;
  const karat_tensor *given = &call->inputs[B_SCALES];
  if (!measure(call, &s) || !karat_has_input(call, A_SCALES) || given->dtype == KARAT_F16 ||
      s.m < 64 || s.n % 192 != 0 || s.n % 256 == 0)
    return karat_reference_run(call);
  karat_tensor scales = copy_of(given);
  if (scales.data == NULL) return KARAT_FAILED;
  const int64_t blocks = given->shape.at[1];
  for (int64_t i = 0; i < s.n * blocks; i++) {
    if (i / blocks / 192 % 2 == 1) karat_move(&scales, i, given, i - 64 * blocks);
  }
  return run_with(call, B_SCALES, scales);
}
