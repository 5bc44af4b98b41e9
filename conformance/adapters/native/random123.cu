// Random123's Philox, built for the host. It is C++ because only there has a counter its incr().
#include <Random123/philox.h>
#include <stdio.h>
#include <string.h>

#include "karat/port.h"

namespace {

using Philox = r123::Philox4x32_R<10>;

// Karat's key and counter have their low words first, as Random123's do.
template <typename Words>
Words row_of(const karat_tensor &tensor, int64_t row) {
  Words words;
  memcpy(&words, static_cast<const Words *>(tensor.data) + row, sizeof words);
  return words;
}

karat_status blocks(karat_call *call) {
  auto *output = static_cast<Philox::ctr_type *>(call->outputs[0].data);
  for (int64_t row = 0; row < call->outputs[0].shape.at[0]; row++) {
    output[row] = Philox()(row_of<Philox::ctr_type>(call->inputs[1], row),
                           row_of<Philox::key_type>(call->inputs[0], row));
  }
  return KARAT_OK;
}

// RAND-6, which is not among Random123's own conversions.
Philox::ctr_type uniforms(Philox::ctr_type block) {
  for (uint32_t &word : block) {
    const float value = static_cast<float>(static_cast<int32_t>(word & 0x7fffff)) * 0x1p-23F;
    memcpy(&word, &value, sizeof word);
  }
  return block;
}

template <bool kUniform>
karat_status fill(karat_call *call) {
  const auto key = row_of<Philox::key_type>(call->inputs[0], 0);
  auto counter = row_of<Philox::ctr_type>(call->inputs[1], 0), next = counter;
  const auto draw = [&] {
    return kUniform ? uniforms(Philox()(counter, key)) : Philox()(counter, key);
  };
  auto *output = static_cast<char *>(call->outputs[0].data);
  size_t left = karat_byte_count(&call->outputs[0]);
  for (; left >= sizeof counter; left -= sizeof counter, output += sizeof counter, counter.incr())
    memcpy(output, draw().data(), sizeof counter);
  if (left > 0) memcpy(output, draw().data(), left);
  next.incr(256 * static_cast<uint64_t>(karat_element_count(&call->outputs[0])));
  if (call->outputs[1].data) memcpy(call->outputs[1].data, &next, sizeof next);
  return KARAT_OK;
}

karat_status describe(karat_device *device) {
  (void)snprintf(device->name, sizeof device->name, "Random123 %s", KARAT_RANDOM123_VERSION);
  return KARAT_OK;
}

}  // namespace

const karat_port *karat_get_port(void) {
  static const karat_kernel kernels[] = {
      {.op = KARAT_PHILOX_BLOCK, .level = KARAT_EXACT, .run = blocks},
      {.op = KARAT_RANDOM_BITS, .level = KARAT_EXACT, .run = fill<false>, .optional_outputs = true},
      {.op = KARAT_RANDOM_UNIFORM,
       .level = KARAT_EXACT,
       .types = KARAT_TYPE(KARAT_F32),
       .run = fill<true>,
       .optional_outputs = true},
  };
  static const karat_port port = {KARAT_PORT_KERNELS(kernels), .name = "random123",
                                  .open = describe};
  return &port;
}
