// The port `neon`.
#include "accelerated/neon/neon.h"
#include "karat/ops.h"

static karat_status open_device(karat_device *device) {
  *device = (karat_device){.name = "AArch64 CPU"};
  return KARAT_OK;
}

static const karat_kernel kernels[] = {
    {.op = KARAT_MAX_POOL2D,
     .level = KARAT_EXACT,
     .plan = karat_plan,
     .run = karat_neon_pool,
     .optional_outputs = true},
    {.op = KARAT_AVG_POOL2D, .level = KARAT_EXACT, .plan = karat_plan, .run = karat_neon_pool},
};

static const karat_port port = {KARAT_PORT_KERNELS(kernels), .name = "neon", .open = open_device};

const karat_port *karat_get_port(void) { return &port; }
