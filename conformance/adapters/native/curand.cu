// The Philox of cuRAND's device header, built for the host. Its maps to floats are not the spec's.
#include "karat/port.h"

#if __has_include(<curand_kernel.h>)  // Bazel skips this file without it, but linters do not.
#include <cuda_runtime.h>
#include <stdio.h>
#include <string.h>

#include <algorithm>

#define QUALIFIERS static inline  // In place of __device__.
#include <curand_kernel.h>

namespace {

karat_status blocks(karat_call *call) {
  const auto *key = static_cast<const uint32_t *>(call->inputs[0].data);
  const auto *counter = static_cast<const uint32_t *>(call->inputs[1].data);
  auto *output = static_cast<uint32_t *>(call->outputs[0].data);
  for (int64_t row = 0; row < call->outputs[0].shape.at[0]; row++, key += 2, counter += 4) {
    const uint4 block =
        curand_Philox4x32_10({counter[0], counter[1], counter[2], counter[3]}, {key[0], key[1]});
    memcpy(output + 4 * row, &block, sizeof block);
  }
  return KARAT_OK;
}

// The seed is the key, and the subsequence is the counter's high half.
karat_status bits(karat_call *call) {
  const auto *counter = static_cast<const uint64_t *>(call->inputs[1].data);
  curandStatePhilox4_32_10_t state;
  curand_init(*static_cast<const uint64_t *>(call->inputs[0].data), counter[1], 0, &state);
  // An offset counts words, and four times the low half may not fit in one.
  for (int i = 0; i < 4; i++) skipahead(counter[0], &state);

  auto *output = static_cast<char *>(call->outputs[0].data);
  const size_t bytes = karat_byte_count(&call->outputs[0]);
  for (size_t done = 0; done < bytes; done += sizeof(uint4)) {
    const uint4 block = curand4(&state);
    memcpy(output + done, &block, std::min(sizeof block, bytes - done));
  }
  return KARAT_OK;
}

karat_status describe(karat_device *device) {
  (void)snprintf(device->name, sizeof device->name, "cuRAND %d.%d.%d, built for the host",
                 CURAND_VER_MAJOR, CURAND_VER_MINOR, CURAND_VER_PATCH);
  return KARAT_OK;
}

}  // namespace

const karat_port *karat_get_port(void) {
  static const karat_kernel kernels[] = {
      {.op = KARAT_PHILOX_BLOCK, .level = KARAT_EXACT, .run = blocks},
      {.op = KARAT_RANDOM_BITS, .level = KARAT_EXACT, .run = bits},
  };
  static const karat_port port = {KARAT_PORT_KERNELS(kernels), .name = "curand", .open = describe};
  return &port;
}
#endif
