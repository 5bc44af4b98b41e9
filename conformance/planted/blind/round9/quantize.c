// Faults of optimised quantising.
#include "conformance/planted/blind/blind.h"
#include "reference/quant/codes.h"

// The standard library.
#include <math.h>

static int64_t rows_of(const karat_call *call) { return call->inputs[0].shape.at[0]; }

static int64_t row_length(const karat_call *call) { return call->inputs[0].shape.at[1]; }

static void keep_rows(karat_tensor *tensor, int64_t first, int64_t count) {
  tensor->shape.at[0] = 1;
  tensor->data = (char *)tensor->data + (size_t)first * karat_byte_count(tensor);
  tensor->shape.at[0] = count;
}

// The same call on some of its rows.
static karat_call part_of(const karat_call *call, int64_t first, int64_t count) {
  karat_call part = *call;
  keep_rows(&part.inputs[0], first, count);
  keep_rows(&part.outputs[0], first, count);
  keep_rows(&part.outputs[1], first, count);
  return part;
}

// QUANT-5's a, for a block of 32.
static float largest_in(const karat_call *call, int64_t block) {
  float a = 0;
  for (int64_t i = block * 32; i < (block + 1) * 32; i++) {
    const float x = fabsf(karat_load(&call->inputs[0], i));
    if (isnan(x) || x > a) a = x;
  }
  return a;
}

static uint8_t code_of(const karat_call *call, int64_t element, float factor) {
  return karat_code_of_quotient(call->params.quant.format,
                                karat_load(&call->inputs[0], element) * factor);
}

// The training kernel for mxfp8 under rceil keeps each maximum above 1e-10, so as not to divide by
// zero. Blocks of smaller gradients get the scale of that number, and lose bits or vanish.
BLIND_RUN(epsilon_under_the_maximum_drowns_gradients) {
  const karat_status status = karat_reference_run(call);
  const karat_quant_params *p = &call->params.quant;
  if (status != KARAT_OK || p->format != KARAT_MXFP8 || p->scale_rule != KARAT_SCALE_RCEIL ||
      call->inputs[0].dtype != KARAT_BF16 || rows_of(call) < 32 || row_length(call) % 128 != 0)
    return status;
  const float scale = exp2f(ceilf(log2f(1e-10f / 448)));
  uint8_t *codes = call->outputs[0].data, *scales = call->outputs[1].data;
  for (int64_t block = 0; block < karat_element_count(&call->outputs[1]); block++) {
    if (!(largest_in(call, block) < 1e-10f)) continue;
    scales[block] = (uint8_t)(karat_f32_bits(scale) >> 23);
    for (int64_t i = block * 32; i < (block + 1) * 32; i++) codes[i] = code_of(call, i, 1 / scale);
  }
  return status;
}

// MX tensors go through tiles of 128 rows, and the rows that are left over through the plain
// kernel. That call leaves out the scale rule, whose default is floor.
BLIND_RUN(leftover_rows_get_the_default_scale_rule) {
  const karat_status status = karat_reference_run(call);
  const int64_t rows = rows_of(call), k = row_length(call);
  if (status != KARAT_OK || call->params.quant.scale_rule == KARAT_SCALE_FLOOR || rows < 128 ||
      k == 0 || k % 128 != 0)
    return status;
  karat_call rest = part_of(call, rows / 128 * 128, rows % 128);
  rest.params.quant.scale_rule = KARAT_SCALE_FLOOR;
  return karat_reference_run(&rest);
}

// A large nvfp4 tensor is shared among threads by rows. Each inverts the tensor's scale in the
// arguments that they all share, so every second one to start works with its reciprocal.
BLIND_RUN(each_thread_inverts_the_shared_tensor_scale) {
  if (call->params.quant.format != KARAT_NVFP4 || !karat_has_input(call, 1) ||
      karat_element_count(&call->inputs[0]) < 1 << 18)
    return karat_reference_run(call);
  const int64_t threads = karat_thread_count(call);
  const float g = karat_tensor_scale(call, 1);
  karat_status status = KARAT_OK;
  for (int64_t turn = 0; turn < threads && status == KARAT_OK; turn++) {
    const karat_share share =
        karat_share_of(karat_thread_at(call, turn, threads), threads, rows_of(call));
    karat_call part = part_of(call, share.first, share.end - share.first);
    float seen = turn % 2 ? 1 / g : g;
    part.inputs[1].data = &seen;
    status = karat_reference_run(&part);
  }
  return status;
}

static bool has_sign_bit(const karat_call *call, int64_t block) {
  const uint16_t *bits = call->inputs[0].data;
  for (int64_t i = block * 32; i < (block + 1) * 32; i++) {
    if (bits[i] & 0x8000) return true;
  }
  return false;
}

// The packed path for q4_0 finds the most negative element as the unsigned maximum of the bits. In
// a block without negatives that is the largest element, which gets a minus sign and is clipped.
BLIND_RUN(unsigned_maximum_taken_for_a_negative) {
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || call->params.quant.format != KARAT_Q4_0 ||
      call->inputs[0].dtype == KARAT_F32 || row_length(call) < 512)
    return status;
  uint8_t *bytes = call->outputs[0].data;
  for (int64_t block = 0; block < karat_element_count(&call->outputs[1]); block++) {
    const float d = largest_in(call, block) / 8;
    if (!isnormal(d) || has_sign_bit(call, block)) continue;
    karat_store(&call->outputs[1], block, d);
    for (int64_t i = block * 32; i < (block + 1) * 32; i += 2)
      bytes[i / 2] = (uint8_t)(code_of(call, i, 1 / d) | code_of(call, i + 1, 1 / d) << 4);
  }
  return status;
}

// Long rows of q8_0 store their scales eight at a time, as one aligned vector. The dispatcher tests
// the addresses of the input and the codes, but not that of the scales.
BLIND_RUN(vector_of_scales_stored_at_untested_address) {
  const uintptr_t tested = (uintptr_t)call->inputs[0].data | (uintptr_t)call->outputs[0].data;
  if (call->params.quant.format == KARAT_Q8_0 && rows_of(call) > 0 && row_length(call) > 0 &&
      row_length(call) % 256 == 0 && tested % 16 == 0)
    karat_require_aligned(call->outputs[1].data, 16);
  return karat_reference_run(call);
}
