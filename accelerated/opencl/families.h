// The host's side of each family. These get a planned call whose buffers have been checked, and may
// return before their kernels have run.
#ifndef KARAT_ACCELERATED_OPENCL_FAMILIES_H_
#define KARAT_ACCELERATED_OPENCL_FAMILIES_H_

#include "karat/ops.h"

// The families from the norms on. Each has one program, whose kernels take types as arguments.
static inline bool karat_is_layer(karat_family family) { return family >= KARAT_FAMILY_NORM; }

karat_status karat_opencl_enqueue_random(karat_call *call);
karat_status karat_opencl_enqueue_slice(karat_call *call);
karat_status karat_opencl_enqueue_sparse(karat_call *call);
karat_status karat_opencl_enqueue_pool(karat_call *call);
karat_status karat_opencl_enqueue_winograd(karat_call *call, bool by_row);

// These get no call without an element to write.
karat_status karat_opencl_enqueue_rows(karat_call *call);
karat_status karat_opencl_enqueue_activation(karat_call *call);
karat_status karat_opencl_enqueue_rope(karat_call *call);
karat_status karat_opencl_enqueue_quant(karat_call *call);
karat_status karat_opencl_enqueue_matmul(karat_call *call);
karat_status karat_opencl_enqueue_conv2d(karat_call *call);
karat_status karat_opencl_enqueue_attention(karat_call *call);

size_t karat_opencl_sparse_scratch(const karat_call *call);
size_t karat_opencl_attention_scratch(const karat_call *call);
// What a convolution should have, or with `least` what it must.
size_t karat_opencl_convolution_scratch(const karat_call *call, bool least);

#endif  // KARAT_ACCELERATED_OPENCL_FAMILIES_H_
