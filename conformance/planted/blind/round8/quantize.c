// Faults of optimised quantising.
#include "conformance/planted/blind/blind.h"
#include "reference/quant/codes.h"

// The standard library.
#include <math.h>

static int64_t rows_of(const karat_call *call) { return call->inputs[0].shape.at[0]; }

static int64_t row_length(const karat_call *call) { return call->inputs[0].shape.at[1]; }

// QUANT-5's m.
static float extreme_of(const karat_call *call, int64_t first, int64_t length) {
  float m = 0;
  for (int64_t i = first; i < first + length; i++) {
    const float x = karat_load(&call->inputs[0], i);
    if (isnan(x) || fabsf(x) > fabsf(m)) m = x;
  }
  return m;
}

// The vector path for long q4_0 rows packs two codes by a multiply-add, and has no limit of 15. An
// element near the opposite of the extreme gives 16, which leaves 0 and carries out of its nibble.
BLIND_RUN(unclamped_sixteen_carries_into_next_nibble) {
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || call->params.quant.format != KARAT_Q4_0 || row_length(call) % 256 != 0)
    return status;
  uint8_t *bytes = call->outputs[0].data;
  const int64_t count = karat_element_count(&call->inputs[0]);
  for (int64_t first = 0; first < count; first += 32) {
    const float d = extreme_of(call, first, 32) / -8;
    for (int64_t i = first; isnormal(d) && i < first + 32; i++) {
      if (karat_load(&call->inputs[0], i) * (1 / d) + 8.5f >= 16)
        bytes[i / 2] = (uint8_t)(bytes[i / 2] + (i % 2 ? 16 : 1));
    }
  }
  return status;
}

// Activations are quantised to q8_0 four rows at a time, with the four scales in one vector. The
// guard against dividing by zero branches if any lane is zero, so a padding row clears its
// neighbours' codes.
BLIND_RUN(one_empty_block_silences_four_rows) {
  const karat_status status = karat_reference_run(call);
  const int64_t k = row_length(call);
  if (status != KARAT_OK || call->params.quant.format != KARAT_Q8_0 || k < 256) return status;
  uint8_t *codes = call->outputs[0].data;
  for (int64_t row = 0; row < rows_of(call) / 4 * 4; row++) {
    for (int64_t i = 0; i < k; i += 32) {
      if (extreme_of(call, row * k + i, 32) != 0) continue;
      for (int64_t lane = 0; lane < 4; lane++) memset(codes + (row / 4 * 4 + lane) * k + i, 0, 32);
    }
  }
  return status;
}

// Whole tiles of 128 rows take the tensor's scale to come from the true maximum, and convert the
// nvfp4 scales without saturation. With a calibrated one, a block with a larger outlier gets a NaN.
BLIND_RUN(tile_scale_converted_without_saturation) {
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || call->params.quant.format != KARAT_NVFP4 ||
      call->inputs[0].dtype == KARAT_F32 || !karat_has_input(call, 1) || row_length(call) % 64 != 0)
    return status;
  const int64_t tiled = rows_of(call) / 128 * 128 * (row_length(call) / 16);
  for (int64_t block = 0; block < tiled; block++) {
    const float scale = fabsf(extreme_of(call, block * 16, 16)) / 6 / karat_tensor_scale(call, 1);
    if (scale > 448) karat_store(&call->outputs[1], block, scale);
  }
  return status;
}

// Quantises 16 elements of MX as if the rest of their block were zero, and stores its scale.
static void quantize_half_block(karat_call *call, int64_t first) {
  const int64_t per_byte = karat_blocks_of(call->params.quant.format)->per_byte;
  float input[32] = {0};
  uint8_t codes[32] = {0};
  for (int i = 0; i < 16; i++) input[i] = karat_load(&call->inputs[0], first + i);
  karat_call one = *call;
  one.inputs[0].shape = KARAT_LIST(1, 32);
  one.inputs[0].data = input;
  one.outputs[0].shape = KARAT_LIST(1, 32 / per_byte);
  one.outputs[0].data = codes;
  one.outputs[1].shape = KARAT_LIST(1, 1);
  one.outputs[1].data = (uint8_t *)call->outputs[1].data + first / 32;
  (void)karat_reference_run(&one);
  memcpy((uint8_t *)call->outputs[0].data + first / per_byte, codes, (size_t)(16 / per_byte));
}

// Threads take shares of a large f32 tensor that are whole cache lines, of 16 elements. Where two
// meet inside an MX block, each finds a scale for its own half, and only one of them is kept.
BLIND_RUN(threads_meet_on_a_line_inside_a_block) {
  const karat_status status = karat_reference_run(call);
  const int64_t count = karat_element_count(&call->inputs[0]);
  if (status != KARAT_OK || !karat_is_mx(call->params.quant.format) ||
      call->inputs[0].dtype != KARAT_F32 || count < 65536)
    return status;
  const int64_t threads = karat_thread_count(call),
                share = (count / 16 + threads - 1) / threads * 16;
  for (int64_t border = share; border < count; border += share) {
    if (border % 32 == 0) continue;
    quantize_half_block(call, border - 16);
    quantize_half_block(call, border);
  }
  return status;
}

// The decode path of mxfp4 finds a code by counting the midpoints that the quotient exceeds. All
// seven comparisons are strict, so the ties at 0.75, 1.75 and 3.5 go down to an odd code.
BLIND_RUN(e2m1_thresholds_all_compared_strictly) {
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || call->params.quant.format != KARAT_MXFP4 ||
      call->inputs[0].dtype == KARAT_F32 || rows_of(call) > 16 || row_length(call) < 1024)
    return status;
  uint8_t *bytes = call->outputs[0].data;
  for (int64_t i = 0; i < rows_of(call) * row_length(call); i++) {
    const float q = fabsf(karat_load(&call->inputs[0], i)) / karat_load(&call->outputs[1], i / 32);
    if (q == 0.75f || q == 1.75f || q == 3.5f)
      bytes[i / 2] = (uint8_t)(bytes[i / 2] - (i % 2 ? 16 : 1));
  }
  return status;
}
