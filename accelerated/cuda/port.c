// The ports `cuda` and `cuda-sim`.
#include "accelerated/cuda/cuda.h"
#include "karat/ops.h"

#ifdef KARAT_CUDA_SIM
#include "accelerated/cuda/sim/schedules.h"
#define NAME "cuda-sim"
static karat_status fill(karat_call *call) {
  return karat_sim_run_every_schedule(karat_cuda_fill, call);
}
#else
#define NAME "cuda"
static karat_status fill(karat_call *call) { return karat_cuda_fill(call); }
#endif

#define FILL .level = KARAT_EXACT, .plan = karat_plan, .run = fill, .optional_outputs = true

static const karat_kernel kernels[] = {
    {.op = KARAT_RANDOM_BITS, FILL},
    {.op = KARAT_RANDOM_INT, FILL},
    {.op = KARAT_RANDOM_UNIFORM, FILL},
};

static const karat_port port = {KARAT_PORT_KERNELS(kernels), .name = NAME, .open = karat_cuda_open,
                                .memory = &karat_cuda_memory};

const karat_port *karat_get_port(void) { return &port; }
