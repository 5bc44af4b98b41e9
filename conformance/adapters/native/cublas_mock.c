// A stand-in for libcublas: plain loops on the host's memory, for what cublas.c calls. It sums as
// WINO-7 and PROD-2 do, so the adapter is exact on it if it describes each product rightly.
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
cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGetVersion(cublasHandle_t handle, int *version) {
  *version = CUBLAS_VERSION;
  return CUBLAS_STATUS_SUCCESS;
}

static karat_tensor elements_of(const void *data, cudaDataType type) {
  const karat_dtype narrow = type == CUDA_R_16F ? KARAT_F16 : KARAT_BF16;
  return (karat_tensor){.dtype = type == CUDA_R_32F ? KARAT_F32 : narrow, .data = (void *)data};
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
  const bool in_half = compute == CUBLAS_COMPUTE_16F, whole = compute == CUBLAS_COMPUTE_32I;
  const karat_tensor one = elements_of(alpha, in_half ? CUDA_R_16F : CUDA_R_32F),
                     zero = elements_of(beta, in_half ? CUDA_R_16F : CUDA_R_32F),
                     a = elements_of(a_data, a_type), b = elements_of(b_data, b_type);
  karat_tensor c = elements_of(c_data, c_type);
  const bool a_by_rows = a_is == CUBLAS_OP_T, b_by_rows = b_is == CUBLAS_OP_T;
  if (a_pitch < (a_by_rows ? k : m) || b_pitch < (b_by_rows ? n : k) || a_pitch < 1 ||
      b_pitch < 1 || c_pitch < m ||
      (whole ? *(const int32_t *)alpha != 1 : karat_load(&one, 0) != 1) ||
      karat_load(&zero, 0) != 0)
    return CUBLAS_STATUS_INVALID_VALUE;
  if (whole != (a_type == CUDA_R_8I) || whole != (c_type == CUDA_R_32I) ||
      (whole && (a_pitch | b_pitch) % 4))
    return CUBLAS_STATUS_NOT_SUPPORTED;
  for (int64_t each = 0; each < (int64_t)batches * n * m; each++) {
    const int64_t row = each % m, column = each / m % n, batch = each / m / n;
    float sum = 0;
    uint32_t whole_sum = 0;
    for (int64_t i = 0; i < k; i++) {
      const int64_t in_a = batch * a_stride + (a_by_rows ? row * a_pitch + i : i * a_pitch + row),
                    in_b = batch * b_stride +
                           (b_by_rows ? i * b_pitch + column : column * b_pitch + i);
      if (whole) {
        whole_sum += (uint32_t)(((const int8_t *)a_data)[in_a] * ((const int8_t *)b_data)[in_b]);
      } else {
        const float u = karat_load(&a, in_a), v = karat_load(&b, in_b);
        sum = in_half ? to_half(sum + to_half(v * u)) : fmaf(v, u, sum);
      }
    }
    const int64_t in_c = batch * c_stride + column * c_pitch + row;
    if (whole) {
      ((uint32_t *)c_data)[in_c] = whole_sum;
    } else {
      karat_store(&c, in_c, sum);
    }
  }
  return CUBLAS_STATUS_SUCCESS;
}

// NOLINTEND(misc-unused-parameters,readability-inconsistent-declaration-parameter-name)
#endif
