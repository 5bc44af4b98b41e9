#include "karat/reference.h"

#include "reference/kernels.h"

static const struct {
  karat_status (*run)(karat_call *call);
  karat_status (*screen)(karat_call *call);
} kernels[KARAT_OP_COUNT] = {
    [KARAT_PHILOX_BLOCK] = {karat_run_philox_block, NULL},
    [KARAT_RANDOM_BITS] = {karat_run_fill, NULL},
    [KARAT_RANDOM_INT] = {karat_run_fill, NULL},
    [KARAT_RANDOM_UNIFORM] = {karat_run_fill, NULL},
    [KARAT_RANDOM_NORMAL] = {karat_run_fill, NULL},
    [KARAT_RANDOM_TRUNCATED_NORMAL] = {karat_run_fill, NULL},
    [KARAT_SLICE] = {karat_run_slice, NULL},
    [KARAT_STRIDED_SLICE] = {karat_run_slice, NULL},
    [KARAT_SPARSE_VALIDATE] = {NULL, karat_screen_sparse_validate},
    [KARAT_SPARSE_TO_DENSE] = {karat_run_sparse_to_dense, karat_screen_sparse_to_dense},
    [KARAT_SPARSE_REORDER] = {karat_run_sparse_reorder, NULL},
    [KARAT_MAX_POOL2D] = {karat_run_max_pool, NULL},
    [KARAT_AVG_POOL2D] = {karat_run_avg_pool, NULL},
    [KARAT_WINOGRAD_INPUT] = {karat_run_winograd_input, NULL},
    [KARAT_WINOGRAD_FILTER] = {karat_run_winograd_filter, NULL},
    [KARAT_WINOGRAD_OUTPUT] = {karat_run_winograd_output, NULL},
    [KARAT_WINOGRAD_CONV2D] = {karat_run_winograd_conv2d, NULL},
    [KARAT_RMS_NORM] = {karat_run_norm, NULL},
    [KARAT_CAST] = {karat_run_cast, NULL},
    [KARAT_QUANTIZE] = {karat_run_quantize, NULL},
    [KARAT_DEQUANTIZE] = {karat_run_dequantize, NULL},
    [KARAT_MATMUL] = {karat_run_product, NULL},
    [KARAT_QUANTIZED_MATMUL] = {karat_run_product, NULL},
    [KARAT_CONV2D] = {karat_run_product, NULL},
    [KARAT_QUANTIZED_CONV2D] = {karat_run_product, NULL},
    [KARAT_LAYER_NORM] = {karat_run_norm, NULL},
    [KARAT_SOFTMAX] = {karat_run_softmax, NULL},
    [KARAT_ACTIVATION] = {karat_run_activation, NULL},
    [KARAT_ROPE] = {karat_run_rope, karat_screen_rope},
    [KARAT_ATTENTION] = {karat_run_attention, karat_screen_attention},
    [KARAT_PAGED_ATTENTION] = {karat_run_attention, karat_screen_attention},
};

karat_status karat_reference_screen(karat_call *call) {
  return kernels[call->op].screen ? kernels[call->op].screen(call) : KARAT_OK;
}

// Empty outputs can have enormous other extents, which a kernel would loop over for nothing.
static bool has_work(const karat_call *call) {
  for (int i = 0; i < karat_ops[call->op].output_count; i++) {
    if (call->outputs[i].data && karat_element_count(&call->outputs[i]) > 0) return true;
  }
  return false;
}

karat_status karat_reference_run(karat_call *call) {
  const karat_status status = karat_reference_screen(call);
  return status == KARAT_OK && has_work(call) ? kernels[call->op].run(call) : status;
}
