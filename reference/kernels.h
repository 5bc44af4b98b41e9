// The reference's kernels. Each takes a call that has been planned and screened.
#ifndef KARAT_REFERENCE_KERNELS_H_
#define KARAT_REFERENCE_KERNELS_H_

#include "karat/port.h"

karat_status karat_screen_sparse_validate(karat_call *call);
karat_status karat_screen_sparse_to_dense(karat_call *call);
karat_status karat_screen_rope(karat_call *call);
karat_status karat_screen_attention(karat_call *call);

karat_status karat_run_philox_block(karat_call *call);
karat_status karat_run_fill(karat_call *call);
karat_status karat_run_slice(karat_call *call);
karat_status karat_run_sparse_to_dense(karat_call *call);
karat_status karat_run_sparse_reorder(karat_call *call);
karat_status karat_run_max_pool(karat_call *call);
karat_status karat_run_avg_pool(karat_call *call);
karat_status karat_run_winograd_input(karat_call *call);
karat_status karat_run_winograd_filter(karat_call *call);
karat_status karat_run_winograd_output(karat_call *call);
karat_status karat_run_winograd_conv2d(karat_call *call);
karat_status karat_run_norm(karat_call *call);
karat_status karat_run_cast(karat_call *call);
karat_status karat_run_quantize(karat_call *call);
karat_status karat_run_dequantize(karat_call *call);
karat_status karat_run_product(karat_call *call);
karat_status karat_run_softmax(karat_call *call);
karat_status karat_run_activation(karat_call *call);
karat_status karat_run_rope(karat_call *call);
karat_status karat_run_attention(karat_call *call);

#endif  // KARAT_REFERENCE_KERNELS_H_
