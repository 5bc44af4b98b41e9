// The two functions of CUDA's runtime that the adapters call themselves, for their builds on the
// simulator.
#if __has_include(<cuda_runtime_api.h>)
#include <cuda_runtime_api.h>

cudaError_t cudaDeviceSynchronize(void) { return cudaSuccess; }

const char *cudaGetErrorString(cudaError_t error) { return error ? "an error" : "no error"; }
#else
typedef int karat_no_toolkit;  // Bazel skips this file then, but linters do not.
#endif
