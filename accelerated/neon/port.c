// The ports `neon` and `neon-armv7`.
#include "accelerated/cpu/table.h"
#include "accelerated/neon/neon.h"

#define KERNEL(operation) .op = (operation), .plan = karat_plan, .run = karat_neon_run
#define EXACT(operation) KERNEL(operation), .level = KARAT_EXACT

#ifdef __aarch64__
#define PORT_NAME "neon"
#define DEVICE_NAME "AArch64 CPU"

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
    {EXACT(KARAT_SPARSE_REORDER), .scratch_bytes = karat_neon_scratch_bytes},
    {EXACT(KARAT_MAX_POOL2D), .optional_outputs = true},
    {EXACT(KARAT_AVG_POOL2D)},
    {EXACT(KARAT_WINOGRAD_INPUT)},
    {EXACT(KARAT_WINOGRAD_FILTER)},
    {EXACT(KARAT_WINOGRAD_OUTPUT)},
    {EXACT(KARAT_WINOGRAD_CONV2D), .scratch_bytes = karat_neon_scratch_bytes},
    KARAT_CPU_DECLARATIONS(EXACT, karat_neon_scratch_bytes),
};
#else
#define PORT_NAME "neon-armv7"
#define DEVICE_NAME "ARMv7 CPU"

// ARMv7's vector arithmetic always flushes the subnormals of f32, which include those of bf16. No
// f16, nor any sum or average of them, is that small.
static const karat_kernel kernels[] = {
    {EXACT(KARAT_MAX_POOL2D), .types = KARAT_TYPE(KARAT_F16), .optional_outputs = true},
    {EXACT(KARAT_AVG_POOL2D), .types = KARAT_TYPE(KARAT_F16)},
    {KERNEL(KARAT_MAX_POOL2D), .flushes_subnormals = true, .optional_outputs = true},
    {KERNEL(KARAT_AVG_POOL2D), .flushes_subnormals = true},
};
#endif

static karat_status open_device(karat_device *device) {
  *device = (karat_device){.name = DEVICE_NAME};
  return KARAT_OK;
}

static const karat_port port = {KARAT_PORT_KERNELS(kernels), .name = PORT_NAME,
                                .open = open_device};

const karat_port *karat_get_port(void) { return &port; }
