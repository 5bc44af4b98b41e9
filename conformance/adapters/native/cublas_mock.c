// A stand-in for libcublas: plain loops on the host's memory, for what cublas.c calls. It sums as
// WINO-7 does, so the adapter is exact on it if it describes each product rightly.
#include "reference/element.h"

#if __has_include(<cublas_v2.h>)  // Bazel skips this file without it, but linters do not.
#pragma GCC visibility push(default)
#include <cublas_v2.h>
#pragma GCC visibility pop
#include <math.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters,readability-inconsistent-declaration-parameter-name)

const char *cublasGetStatusString(cublasStatus_t status) { return "refused by the mock"; }
cublasStatus_t cublasCreate(cublasHandle_t *handle) { return CUBLAS_STATUS_SUCCESS; }
cublasStatus_t cublasDestroy(cublasHandle_t handle) { return CUBLAS_STATUS_SUCCESS; }

cublasStatus_t cublasGetVersion(cublasHandle_t handle, int *version) {
  *version = CUBLAS_VERSION;
  return CUBLAS_STATUS_SUCCESS;
}

static karat_tensor elements_of(const void *data, cudaDataType type) {
  return (karat_tensor){.dtype = type == CUDA_R_32F ? KARAT_F32 : KARAT_F16, .data = (void *)data};
}

static float to_half(float value) {
  static uint16_t bits;
  static karat_tensor half = {.dtype = KARAT_F16, .data = &bits};
  karat_store(&half, 0, value);
  return karat_load(&half, 0);
}

cublasStatus_t cublasGemmStridedBatchedEx(
    cublasHandle_t handle, cublasOperation_t a_is, cublasOperation_t b_is, int m, int n, int k,
    const void *alpha, const void *a_data, cudaDataType a_type, int a_pitch, long long a_stride,
    const void *b_data, cudaDataType b_type, int b_pitch, long long b_stride, const void *beta,
    void *c_data, cudaDataType c_type, int c_pitch, long long c_stride, int batches,
    cublasComputeType_t compute, cublasGemmAlgo_t algorithm) {
  const bool in_half = compute == CUBLAS_COMPUTE_16F;
  const karat_tensor one = elements_of(alpha, in_half ? CUDA_R_16F : CUDA_R_32F),
                     zero = elements_of(beta, in_half ? CUDA_R_16F : CUDA_R_32F),
                     a = elements_of(a_data, a_type), b = elements_of(b_data, b_type);
  karat_tensor c = elements_of(c_data, c_type);
  if (a_is != CUBLAS_OP_T || b_is != CUBLAS_OP_N || a_pitch < k || b_pitch < k || c_pitch < m ||
      karat_load(&one, 0) != 1 || karat_load(&zero, 0) != 0)
    return CUBLAS_STATUS_INVALID_VALUE;
  for (int64_t each = 0; each < (int64_t)batches * n * m; each++) {
    const int64_t row = each % m, column = each / m % n, batch = each / m / n;
    float sum = 0;
    for (int i = 0; i < k; i++) {
      const float u = karat_load(&a, batch * a_stride + row * a_pitch + i);
      const float v = karat_load(&b, batch * b_stride + column * b_pitch + i);
      sum = in_half ? to_half(sum + to_half(v * u)) : fmaf(v, u, sum);
    }
    karat_store(&c, batch * c_stride + column * c_pitch + row, sum);
  }
  return CUBLAS_STATUS_SUCCESS;
}

// NOLINTEND(misc-unused-parameters,readability-inconsistent-declaration-parameter-name)
#endif
