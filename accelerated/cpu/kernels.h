// The entry points, in the instruction set that is being compiled.
#ifndef KARAT_ACCELERATED_CPU_KERNELS_H_
#define KARAT_ACCELERATED_CPU_KERNELS_H_

#include "accelerated/cpu/lanes.h"
#include "accelerated/cpu/table.h"
#include "accelerated/cpu/threads.h"

karat_status ISA(karat_cpu_norm)(karat_call *call);
karat_status ISA(karat_cpu_softmax)(karat_call *call);
karat_status ISA(karat_cpu_activation)(karat_call *call);
karat_status ISA(karat_cpu_rope)(karat_call *call);

karat_status ISA(karat_cpu_cast)(karat_call *call);
karat_status ISA(karat_cpu_quantize)(karat_call *call);
karat_status ISA(karat_cpu_dequantize)(karat_call *call);

size_t ISA(karat_cpu_matmul_scratch)(const karat_call *call);
karat_status ISA(karat_cpu_matmul)(karat_call *call);

size_t ISA(karat_cpu_conv2d_scratch)(const karat_call *call);
void ISA(karat_cpu_conv2d_prepare)(const karat_call *call);
karat_status ISA(karat_cpu_conv2d)(karat_call *call);

size_t ISA(karat_cpu_attention_scratch)(const karat_call *call);
karat_status ISA(karat_cpu_attention)(karat_call *call);

// Their rows in a port's table of karat_cpu_kernel.
// clang-format off
#define KARAT_CPU_KERNELS                                                                          \
  [KARAT_RMS_NORM] = {.run = ISA(karat_cpu_norm)},                                                 \
  [KARAT_LAYER_NORM] = {.run = ISA(karat_cpu_norm)},                                               \
  [KARAT_SOFTMAX] = {.run = ISA(karat_cpu_softmax)},                                               \
  [KARAT_ACTIVATION] = {.run = ISA(karat_cpu_activation)},                                         \
  [KARAT_ROPE] = {.run = ISA(karat_cpu_rope)},                                                     \
  [KARAT_CAST] = {.run = ISA(karat_cpu_cast)},                                                     \
  [KARAT_QUANTIZE] = {.run = ISA(karat_cpu_quantize)},                                             \
  [KARAT_DEQUANTIZE] = {.run = ISA(karat_cpu_dequantize)},                                         \
  [KARAT_MATMUL] = {WITH_SCRATCH(karat_cpu_matmul)},                                               \
  [KARAT_QUANTIZED_MATMUL] = {WITH_SCRATCH(karat_cpu_matmul)},                                     \
  [KARAT_CONV2D] = {WITH_SCRATCH(karat_cpu_conv2d), ISA(karat_cpu_conv2d_prepare)},                \
  [KARAT_QUANTIZED_CONV2D] = {WITH_SCRATCH(karat_cpu_conv2d), ISA(karat_cpu_conv2d_prepare)},      \
  [KARAT_ATTENTION] = {WITH_SCRATCH(karat_cpu_attention)},                                         \
  [KARAT_PAGED_ATTENTION] = {WITH_SCRATCH(karat_cpu_attention)}
// clang-format on
#define WITH_SCRATCH(name) .run = ISA(name), ISA(name##_scratch)

// Each is NULL if the call leaves the input out.
static inline const karat_tensor *optional_input(const karat_call *call, int input) {
  return karat_has_input(call, input) ? karat_input(call, input) : NULL;
}

static inline const void *optional_data(const karat_call *call, int input) {
  const karat_tensor *tensor = optional_input(call, input);
  return tensor ? tensor->data : NULL;
}

static inline float optional_factor(const karat_call *call, int input) {
  return karat_has_input(call, input) ? *(const float *)karat_input(call, input)->data : 1;
}

#endif  // KARAT_ACCELERATED_CPU_KERNELS_H_
