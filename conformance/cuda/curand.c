// A peer for `karat bench`: cuRAND's Philox fills on the device. Their layout and their maps to
// floats are not the spec's. The library is loaded at run time, so that the bundle works without
// it.
#include "karat/port.h"

#if __has_include(<curand.h>)  // Bazel skips this file without it, but linters do not.
#include <curand.h>
#include <dlfcn.h>
#include <stdio.h>

#include "accelerated/cuda/cuda.h"

// clang-format off
#define FUNCTIONS(X)                                                         \
  X(CreateGenerator) X(Generate) X(GenerateUniform) X(GenerateUniformDouble) \
  X(GenerateNormal) X(GenerateNormalDouble)
// clang-format on

#define DECLARE(name) __typeof__(curand##name) *(name);
static struct { FUNCTIONS(DECLARE) } library;
static curandGenerator_t generator;

static curandStatus_t generate(karat_op op, const karat_tensor *output) {
  const size_t count = (size_t)karat_element_count(output);
  const bool wide = output->dtype == KARAT_F64;
  if (op == KARAT_RANDOM_BITS) return library.Generate(generator, output->data, count);
  if (op == KARAT_RANDOM_UNIFORM)
    return wide ? library.GenerateUniformDouble(generator, output->data, count)
                : library.GenerateUniform(generator, output->data, count);
  return wide ? library.GenerateNormalDouble(generator, output->data, count, 0, 1)
              : library.GenerateNormal(generator, output->data, count, 0, 1);
}

static karat_status fill(karat_call *call) {
  karat_cuda_start_timing(call);
  const curandStatus_t status = generate(call->op, &call->outputs[0]);
  karat_cuda_stop_timing(call);
  return cudaDeviceSynchronize() || status ? KARAT_FAILED : KARAT_OK;
}

static karat_status start(karat_device *device) {
  char name[32];
  (void)snprintf(name, sizeof name, "libcurand.so.%d", CURAND_VER_MAJOR);
  void *loaded = dlopen(name, RTLD_NOW | RTLD_NODELETE);
#define FIND(name) &&(*(void **)&library.name = dlsym(loaded, "curand" #name))
  if (!(loaded FUNCTIONS(FIND))) {
    (void)snprintf(device->note, sizeof device->note, "cuRAND cannot be loaded (%s)", dlerror());
    return KARAT_UNSUPPORTED;
  }
  if (karat_cuda_open(device) != KARAT_OK) return KARAT_UNSUPPORTED;
  const curandStatus_t status =
      library.CreateGenerator(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10);
  if (!status) return KARAT_OK;
  (void)snprintf(device->note, sizeof device->note, "cuRAND cannot start (status %d)", status);
  return KARAT_UNSUPPORTED;
}

#define REALS (KARAT_TYPE(KARAT_F32) | KARAT_TYPE(KARAT_F64))
static const karat_kernel kernels[] = {
    {KARAT_RANDOM_BITS, .types = KARAT_TYPE(KARAT_I32) | KARAT_TYPE(KARAT_U32), .run = fill},
    {KARAT_RANDOM_UNIFORM, .types = REALS, .run = fill},
    {KARAT_RANDOM_NORMAL, .types = REALS, .run = fill},
};
static const karat_port port = {KARAT_PORT_KERNELS(kernels), .name = "curand", .open = start,
                                .memory = &karat_cuda_memory};
const karat_port *karat_get_port(void) { return &port; }
#endif
