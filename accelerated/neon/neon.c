// Which kernel gets a call.
#include "accelerated/neon/neon.h"

#include "accelerated/neon/kernels.h"
#include "accelerated/shared/row_sort.h"
#include "reference/plan.h"

static const struct {
  karat_status (*run)(karat_call *call);
  size_t (*scratch_bytes)(const karat_call *call);
} kernels[KARAT_OP_COUNT] = {
    [KARAT_MAX_POOL2D] = {karat_neon_pool, NULL},
    [KARAT_AVG_POOL2D] = {karat_neon_pool, NULL},
#ifdef __aarch64__
    [KARAT_PHILOX_BLOCK] = {karat_neon_philox_block, NULL},
    [KARAT_RANDOM_BITS] = {karat_neon_fill, NULL},
    [KARAT_RANDOM_INT] = {karat_neon_fill, NULL},
    [KARAT_RANDOM_UNIFORM] = {karat_neon_fill, NULL},
    [KARAT_RANDOM_NORMAL] = {karat_neon_fill, NULL},
    [KARAT_RANDOM_TRUNCATED_NORMAL] = {karat_neon_fill, NULL},
    [KARAT_SLICE] = {karat_neon_slice, NULL},
    [KARAT_STRIDED_SLICE] = {karat_neon_slice, NULL},
    [KARAT_SPARSE_VALIDATE] = {karat_neon_validate, NULL},
    [KARAT_SPARSE_TO_DENSE] = {karat_neon_to_dense, NULL},
    [KARAT_SPARSE_REORDER] = {karat_neon_reorder, karat_sort_scratch_bytes},
    [KARAT_WINOGRAD_INPUT] = {karat_neon_winograd_input, NULL},
    [KARAT_WINOGRAD_FILTER] = {karat_neon_winograd_filter, NULL},
    [KARAT_WINOGRAD_OUTPUT] = {karat_neon_winograd_output, NULL},
    [KARAT_WINOGRAD_CONV2D] = {karat_neon_convolve, karat_neon_convolve_scratch},
#endif
};

size_t karat_neon_scratch_bytes(const karat_call *call) {
  return kernels[call->op].scratch_bytes ? kernels[call->op].scratch_bytes(call) : 0;
}

karat_status karat_neon_run(karat_call *call) {
  const char *name = karat_ops[call->op].name;
  if (!kernels[call->op].run)
    return karat_refuse(call, KARAT_UNSUPPORTED, "%s needs AArch64", name);
  const size_t needed = karat_neon_scratch_bytes(call);
  if (needed > 0 && !call->scratch.data)
    return karat_refuse(call, KARAT_FAILED, "%s needs %zu bytes of scratch", name, needed);
  return kernels[call->op].run(call);
}
