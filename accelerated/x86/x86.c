// Which kernel gets a call. This file runs on any x86-64 CPU.
#include "accelerated/x86/x86.h"

#include "accelerated/x86/table.h"
#include "reference/plan.h"

karat_x86_isa karat_x86_best_isa(void) {
  // Every CPU with the first two has F16C, which not every compiler can ask for.
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return KARAT_X86_NONE;
  return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                 __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")
             ? KARAT_X86_AVX512
             : KARAT_X86_AVX2;
}

static const karat_cpu_kernel *kernel_for(karat_x86_isa isa, const karat_call *call) {
#ifndef WITHOUT_VNNI
  if (isa == KARAT_X86_AVX512 && __builtin_cpu_supports("avx512vnni")) {
    if (call->op == KARAT_QUANTIZED_CONV2D) return &karat_x86_conv2d_vnni;
    if (call->op == KARAT_MATMUL && call->inputs[1].dtype == KARAT_I8)
      return &karat_x86_matmul_vnni;
  }
#endif
  return &(isa == KARAT_X86_AVX512 ? karat_x86_table_avx512 : karat_x86_table_avx2)[call->op];
}

size_t karat_x86_scratch_bytes(karat_x86_isa isa, const karat_call *call) {
  const karat_cpu_kernel *kernel = kernel_for(isa, call);
  return isa != KARAT_X86_NONE && kernel->scratch_bytes ? kernel->scratch_bytes(call) : 0;
}

static karat_status check(karat_x86_isa isa, karat_call *call) {
  if (isa == KARAT_X86_NONE) return karat_refuse(call, KARAT_UNSUPPORTED, "it needs AVX2 and FMA");
  const size_t needed = call->scratch.data ? 0 : karat_x86_scratch_bytes(isa, call);
  if (needed == 0) return KARAT_OK;
  return karat_refuse(call, KARAT_FAILED, "%s needs %zu bytes of scratch", karat_ops[call->op].name,
                      needed);
}

karat_status karat_x86_prepare(karat_x86_isa isa, karat_call *call) {
  const karat_status status = check(isa, call);
  if (status == KARAT_OK && kernel_for(isa, call)->prepare) kernel_for(isa, call)->prepare(call);
  return status;
}

karat_status karat_x86_run_prepared(karat_x86_isa isa, karat_call *call) {
  const karat_status status = check(isa, call);
  return status == KARAT_OK ? kernel_for(isa, call)->run(call) : status;
}

karat_status karat_x86_run(karat_x86_isa isa, karat_call *call) {
  const karat_status status = karat_x86_prepare(isa, call);
  return status == KARAT_OK ? kernel_for(isa, call)->run(call) : status;
}
