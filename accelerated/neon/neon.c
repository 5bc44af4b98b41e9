// Which kernel gets a call.
#include "accelerated/neon/neon.h"

#include <sys/auxv.h>

#include "accelerated/neon/kernels.h"
#include "accelerated/shared/row_sort.h"
#include "reference/plan.h"

static const karat_cpu_kernel kernels[KARAT_OP_COUNT] = {
    [KARAT_MAX_POOL2D] = {.run = karat_neon_pool},
    [KARAT_AVG_POOL2D] = {.run = karat_neon_pool},
#ifdef __aarch64__
    [KARAT_PHILOX_BLOCK] = {.run = karat_neon_philox_block},
    [KARAT_RANDOM_BITS] = {.run = karat_neon_fill},
    [KARAT_RANDOM_INT] = {.run = karat_neon_fill},
    [KARAT_RANDOM_UNIFORM] = {.run = karat_neon_fill},
    [KARAT_RANDOM_NORMAL] = {.run = karat_neon_fill},
    [KARAT_RANDOM_TRUNCATED_NORMAL] = {.run = karat_neon_fill},
    [KARAT_SLICE] = {.run = karat_neon_slice},
    [KARAT_STRIDED_SLICE] = {.run = karat_neon_slice},
    [KARAT_SPARSE_VALIDATE] = {.run = karat_neon_validate},
    [KARAT_SPARSE_TO_DENSE] = {.run = karat_neon_to_dense},
    [KARAT_SPARSE_REORDER] = {.run = karat_neon_reorder, karat_sort_scratch_bytes},
    [KARAT_WINOGRAD_INPUT] = {.run = karat_neon_winograd_input},
    [KARAT_WINOGRAD_FILTER] = {.run = karat_neon_winograd_filter},
    [KARAT_WINOGRAD_OUTPUT] = {.run = karat_neon_winograd_output},
    [KARAT_WINOGRAD_CONV2D] = {.run = karat_neon_convolve, karat_neon_convolve_scratch},
#endif
};

static const karat_cpu_kernel *kernel_for(const karat_call *call) {
#ifdef __aarch64__
  if (!kernels[call->op].run)
    return &(getauxval(AT_HWCAP) & HWCAP_ASIMDDP ? karat_neon_table_dotprod
                                                 : karat_neon_table_neon)[call->op];
#endif
  return &kernels[call->op];
}

size_t karat_neon_scratch_bytes(const karat_call *call) {
  const karat_cpu_kernel *kernel = kernel_for(call);
  return kernel->scratch_bytes ? kernel->scratch_bytes(call) : 0;
}

karat_status karat_neon_run(karat_call *call) {
  const char *name = karat_ops[call->op].name;
  const karat_cpu_kernel *kernel = kernel_for(call);
  if (!kernel->run) return karat_refuse(call, KARAT_UNSUPPORTED, "%s needs AArch64", name);
  const size_t needed = call->scratch.data ? 0 : karat_neon_scratch_bytes(call);
  if (needed > 0)
    return karat_refuse(call, KARAT_FAILED, "%s needs %zu bytes of scratch", name, needed);
  if (kernel->prepare) kernel->prepare(call);
  return kernel->run(call);
}
