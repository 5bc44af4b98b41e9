// A peer for benchmarks: TensorFlow's method for valid 2-D indices with 32-bit extents, in scalar
// code. It reads every row, can only say "valid", and declines all else.
#include "karat/port.h"

static karat_status validate(karat_call *call) {
  const karat_sparse_params *params = &call->params.sparse;
  if (params->shape.length != 2 || params->order.at[0] != 0 || params->shape.at[0] > INT32_MAX ||
      params->shape.at[1] > INT32_MAX)
    return KARAT_UNSUPPORTED;
  const uint32_t height = (uint32_t)params->shape.at[0], width = (uint32_t)params->shape.at[1];
  const uint64_t *row = call->inputs[0].data, *end = row + 2 * call->inputs[0].shape.at[0];
  uint64_t all_bits = 0;
  bool valid = true;
  for (int64_t before = -1; row < end; row += 2) {
    const uint32_t y = (uint32_t)row[0], x = (uint32_t)row[1];
    const int64_t key = (int64_t)((uint64_t)y << 32 | x);
    all_bits |= row[0] | row[1];
    valid &= (y < height) & (x < width) & (key > before);
    before = key;
  }
  return valid && all_bits >> 32 == 0 ? KARAT_OK : KARAT_UNSUPPORTED;
}

static const karat_kernel kernels[] = {
    {.op = KARAT_SPARSE_VALIDATE, .level = KARAT_EXACT, .run = validate}};
static const karat_port port = {KARAT_PORT_KERNELS(kernels), .name = "scalar32"};
const karat_port *karat_get_port(void) { return &port; }
