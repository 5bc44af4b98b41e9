// The port `cuda-sim`. It declares no memory of its own, so its tensors get the worker's guard
// pages.
#include "accelerated/cuda/kernel_table.h"
#include "accelerated/cuda/sim/schedules.h"

static karat_status run(karat_call *call) {
  return karat_sim_run_every_schedule(karat_cuda_run, call);
}

const karat_port *karat_get_port(void) {
  static const karat_kernel kernels[] = KARAT_CUDA_KERNELS(run);
  static const karat_port port = {KARAT_PORT_KERNELS(kernels), .name = "cuda-sim",
                                  .open = karat_cuda_open};
  return &port;
}
