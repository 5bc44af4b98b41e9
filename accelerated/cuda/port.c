// The port `cuda` and, with KARAT_CUDA_SCALAR, its build whose fills store an element at a time.
#include "accelerated/cuda/cuda.h"
#include "accelerated/cuda/kernel_table.h"

#ifdef KARAT_CUDA_SCALAR
#define NAME "cuda-scalar"
#define RUN karat_cuda_run_scalar
#else
#define NAME "cuda"
#define RUN karat_cuda_run
#endif

// The worker allocates and frees for every call. CUDA serves small buffers from a larger mapping,
// and this one is there to keep that from being unmapped each time.
static void *resident;

static karat_status open_device(karat_device *device) {
  const karat_status status = karat_cuda_open(device);
  if (status == KARAT_OK) resident = karat_cuda_memory.allocate(1);
  return status;
}

static void close_device(void) {
  if (resident) karat_cuda_memory.release(resident);
}

const karat_port *karat_get_port(void) {
  static const karat_kernel kernels[] = KARAT_CUDA_KERNELS(RUN);
  static const karat_port port = {KARAT_PORT_KERNELS(kernels), .name = NAME, .open = open_device,
                                  .close = close_device, .memory = &karat_cuda_memory};
  return &port;
}
