#include "reference/kernels.h"
#include "reference/random/philox.h"

// RAND-1.
karat_status karat_run_philox_block(karat_call *call) {
  const uint32_t *keys = call->inputs[0].data;
  const karat_block *counters = call->inputs[1].data;
  karat_block *blocks = call->outputs[0].data;
  for (int64_t row = 0; row < call->outputs[0].shape.at[0]; row++) {
    blocks[row] = karat_philox(keys[2 * row], keys[2 * row + 1], counters[row]);
  }
  return KARAT_OK;
}
