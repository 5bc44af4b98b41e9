// The ports `opencl` and `opencl-rows`: one for each version of the kernels, so that each version
// meets every case.
#include "accelerated/opencl/opencl.h"
#include "karat/ops.h"

#ifdef KARAT_OPENCL_ROWS
#define NAME "opencl-rows"
#define TRANSFORM karat_opencl_winograd_by_row
#else
#define NAME "opencl"
#define TRANSFORM karat_opencl_winograd_by_tile
#endif

static const karat_kernel kernels[] = {
    {.op = KARAT_WINOGRAD_INPUT, .level = KARAT_EXACT, .plan = karat_plan, .run = TRANSFORM},
    {.op = KARAT_WINOGRAD_OUTPUT, .level = KARAT_EXACT, .plan = karat_plan, .run = TRANSFORM},
};

static const karat_port port = {KARAT_PORT_KERNELS(kernels), .name = NAME,
                                .open = karat_opencl_open, .close = karat_opencl_close,
                                .memory = &karat_opencl_memory};

const karat_port *karat_get_port(void) { return &port; }
