// Faults of optimised dequantising.
#include "conformance/planted/blind/blind.h"
#include "reference/quant/codes.h"

// Tiles of 16 rows of nvfp4 load their scales in pairs, and count the pitch in pairs too. With an
// odd number of blocks that pitch is rounded down, and each row starts one more scale too early.
BLIND_RUN(pitch_of_scales_counted_in_pairs) {
  const karat_status status = karat_reference_run(call);
  const int64_t rows = call->inputs[1].shape.at[0], blocks = call->inputs[1].shape.at[1];
  if (status != KARAT_OK || call->params.quant.format != KARAT_NVFP4 || rows < 16 || blocks < 16 ||
      blocks % 2 == 0)
    return status;
  const float g = karat_tensor_scale(call, 2);
  for (int64_t i = 0; i < rows * blocks * 16; i++) {
    const float scale = karat_load(&call->inputs[1], i / 16 - i / 16 / blocks);
    const uint8_t code = karat_code_at(KARAT_NVFP4, &call->inputs[0], i);
    karat_store(&call->outputs[0], i, karat_value_of_code(KARAT_NVFP4, code) * scale * g);
  }
  return status;
}

// An aligned bf16 output of 4 MiB or more from 8-bit codes takes a copy of the loop with streaming
// stores. The copy lacks the permutation after the pack, so the middle quarters of each 16 change
// places.
BLIND_RUN(streaming_copy_lacks_the_lane_permutation) {
  const karat_status status = karat_reference_run(call);
  const karat_tensor *output = &call->outputs[0];
  if (status != KARAT_OK || call->inputs[0].dtype == KARAT_U8 || output->dtype != KARAT_BF16 ||
      karat_byte_count(output) < 4 << 20 || (uintptr_t)output->data % 32 != 0)
    return status;
  uint16_t *values = output->data, second[4];
  const int64_t count = karat_element_count(output);
  for (int64_t i = 0; i < count; i += 16) {
    memcpy(second, values + i + 4, sizeof second);
    memcpy(values + i + 4, values + i + 8, sizeof second);
    memcpy(values + i + 8, second, sizeof second);
  }
  return status;
}
