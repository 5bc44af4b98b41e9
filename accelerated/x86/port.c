// The port `x86`; and with ONLY, `x86-avx2` and `x86-avx512`.
#include <stdio.h>

#include "accelerated/cpu/table.h"
#include "accelerated/x86/x86.h"
#include "karat/clock.h"

static karat_x86_isa isa;

static karat_status open_device(karat_device *device) {
  static const char *const names[] = {[KARAT_X86_AVX2] = "AVX2", [KARAT_X86_AVX512] = "AVX-512"};
  const karat_x86_isa best = karat_x86_best_isa();
#ifdef ONLY
  isa = ONLY;
#else
  isa = best == KARAT_X86_NONE ? KARAT_X86_AVX2 : best;
#endif
  (void)snprintf(device->name, sizeof device->name, "x86-64 CPU, %s", names[isa]);
  if (isa <= best) return KARAT_OK;
  (void)snprintf(device->note, sizeof device->note, "this CPU has no %s", names[isa]);
  return KARAT_UNSUPPORTED;
}

static size_t scratch_bytes(const karat_call *call) { return karat_x86_scratch_bytes(isa, call); }

static karat_status run(karat_call *call) {
  const bool has_filters = call->op == KARAT_WINOGRAD_CONV2D || call->op == KARAT_CONV2D ||
                           call->op == KARAT_QUANTIZED_CONV2D;
  if (!has_filters || !karat_is_timed(call)) return karat_x86_run(isa, call);
  karat_status status = karat_x86_prepare(isa, call);
  const double start = karat_clock();
  if (status == KARAT_OK) status = karat_x86_run_prepared(isa, call);
  call->seconds = karat_clock() - start;
  return status;
}

#define EXACT(op) op, KARAT_EXACT, .plan = karat_plan, .run = run

static const karat_kernel kernels[] = {
    {EXACT(KARAT_PHILOX_BLOCK)},
    {EXACT(KARAT_RANDOM_BITS), .optional_outputs = true},
    {EXACT(KARAT_RANDOM_INT), .optional_outputs = true},
    {EXACT(KARAT_RANDOM_UNIFORM), .optional_outputs = true},
    {EXACT(KARAT_RANDOM_NORMAL), .optional_outputs = true},
    {EXACT(KARAT_RANDOM_TRUNCATED_NORMAL), .optional_outputs = true},
    {EXACT(KARAT_SLICE)},
    {EXACT(KARAT_STRIDED_SLICE)},
    {EXACT(KARAT_SPARSE_VALIDATE)},
    {EXACT(KARAT_SPARSE_TO_DENSE)},
    {EXACT(KARAT_SPARSE_REORDER), .scratch_bytes = scratch_bytes},
    {EXACT(KARAT_MAX_POOL2D), .optional_outputs = true},
    {EXACT(KARAT_AVG_POOL2D)},
    {EXACT(KARAT_WINOGRAD_INPUT)},
    {EXACT(KARAT_WINOGRAD_FILTER)},
    {EXACT(KARAT_WINOGRAD_OUTPUT)},
    {EXACT(KARAT_WINOGRAD_CONV2D), .scratch_bytes = scratch_bytes},
    KARAT_CPU_DECLARATIONS(EXACT, scratch_bytes),
};

const karat_port *karat_get_port(void) {
  static const karat_port port = {KARAT_PORT_KERNELS(kernels), .name = NAME, .open = open_device};
  return &port;
}
