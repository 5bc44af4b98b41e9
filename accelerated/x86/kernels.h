// The entry points of each family, in the instruction set that is being compiled.
#ifndef KARAT_ACCELERATED_X86_KERNELS_H_
#define KARAT_ACCELERATED_X86_KERNELS_H_

#include "accelerated/x86/table.h"
#include "accelerated/x86/threads.h"
#include "accelerated/x86/vector.h"

karat_status ISA(karat_x86_philox_block)(karat_call *call);
karat_status ISA(karat_x86_fill)(karat_call *call);

karat_status ISA(karat_x86_slice)(karat_call *call);

karat_status ISA(karat_x86_validate)(karat_call *call);
karat_status ISA(karat_x86_to_dense)(karat_call *call);
karat_status ISA(karat_x86_reorder)(karat_call *call);

karat_status ISA(karat_x86_pool)(karat_call *call);

karat_status ISA(karat_x86_transform)(karat_call *call);
size_t ISA(karat_x86_convolve_scratch)(const karat_call *call);
void ISA(karat_x86_pack_filters)(const karat_call *call);
karat_status ISA(karat_x86_convolve)(karat_call *call);

karat_status ISA(karat_x86_norm)(karat_call *call);
karat_status ISA(karat_x86_softmax)(karat_call *call);
karat_status ISA(karat_x86_activation)(karat_call *call);
karat_status ISA(karat_x86_rope)(karat_call *call);

karat_status ISA(karat_x86_cast)(karat_call *call);
karat_status ISA(karat_x86_quantize)(karat_call *call);
karat_status ISA(karat_x86_dequantize)(karat_call *call);

size_t ISA(karat_x86_matmul_scratch)(const karat_call *call);
karat_status ISA(karat_x86_matmul)(karat_call *call);

size_t ISA(karat_x86_conv2d_scratch)(const karat_call *call);
void ISA(karat_x86_conv2d_prepare)(const karat_call *call);
karat_status ISA(karat_x86_conv2d)(karat_call *call);

size_t ISA(karat_x86_attention_scratch)(const karat_call *call);
karat_status ISA(karat_x86_attention)(karat_call *call);

// NULL if the call leaves it out.
static inline const void *optional_data(const karat_call *call, int input) {
  return karat_has_input(call, input) ? karat_input(call, input)->data : NULL;
}

static inline float optional_factor(const karat_call *call, int input) {
  return karat_has_input(call, input) ? *(const float *)karat_input(call, input)->data : 1;
}

#endif  // KARAT_ACCELERATED_X86_KERNELS_H_
