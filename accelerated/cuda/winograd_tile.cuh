// The input and output transforms of one row of a tile, in the storage type (WINO-1). A Value is an
// f32, an f16, or the f16 of two channels.
#ifndef KARAT_ACCELERATED_CUDA_WINOGRAD_TILE_CUH_
#define KARAT_ACCELERATED_CUDA_WINOGRAD_TILE_CUH_

#include "accelerated/cuda/runtime.cuh"

namespace karat_cuda {

// Only the _rn forms are never fused, whatever the compiler's flags.
__device__ inline float add(float a, float b) { return __fadd_rn(a, b); }
__device__ inline float sub(float a, float b) { return __fsub_rn(a, b); }
__device__ inline float mul(float a, float b) { return __fmul_rn(a, b); }
__device__ inline __half add(__half a, __half b) { return __hadd_rn(a, b); }
__device__ inline __half sub(__half a, __half b) { return __hsub_rn(a, b); }
__device__ inline __half mul(__half a, __half b) { return __hmul_rn(a, b); }
__device__ inline __half2 add(__half2 a, __half2 b) { return __hadd2_rn(a, b); }
__device__ inline __half2 sub(__half2 a, __half2 b) { return __hsub2_rn(a, b); }
__device__ inline __half2 mul(__half2 a, __half2 b) { return __hmul2_rn(a, b); }

__host__ __device__ inline void assign(float *to, float value) { *to = value; }
__host__ __device__ inline void assign(__half *to, float value) { *to = __float2half_rn(value); }
__host__ __device__ inline void assign(__half2 *to, float value) { *to = __float2half2_rn(value); }

// WINO-2. It travels among a kernel's parameters.
template <typename Value, int kRows, int kColumns>
struct Matrix {
  Value at[kRows][kColumns];

  explicit Matrix(const double (&exact)[kRows][kColumns]) {
    for (int r = 0; r < kRows; r++) {
      for (int c = 0; c < kColumns; c++) assign(&at[r][c], static_cast<float>(exact[r][c]));
    }
  }
};

// WINO-4's first pass. Zero entries are kept: they turn infinities into NaNs.
template <typename Value>
__device__ void first_pass(const Value (&row)[6], const Value (&tile)[6][6], Value (&sums)[6]) {
#pragma unroll
  for (int x = 0; x < 6; x++) {
    sums[x] = mul(row[0], tile[0][x]);
#pragma unroll
    for (int y = 1; y < 6; y++) sums[x] = add(sums[x], mul(row[y], tile[y][x]));
  }
}

// WINO-4: row r of V.
template <typename Value>
__device__ void input_row(const Value (&b)[6][6], const Value (&d)[6][6], int r, Value (&v)[6]) {
  Value i[6];
  first_pass(b[r], d, i);
  v[0] = add(add(i[0], mul(b[0][2], i[2])), i[4]);
#pragma unroll
  for (int c = 1; c <= 4; c++) {
    v[c] = add(add(add(mul(b[c][1], i[1]), mul(b[c][2], i[2])), mul(b[c][3], i[3])),
               mul(b[c][4], i[4]));
  }
  v[5] = add(add(i[1], mul(b[5][3], i[3])), i[5]);
}

// WINO-6: row r of Y, before the bias.
template <typename Value>
__device__ void output_row(const Value (&a)[4][6], const Value (&m)[6][6], int r, Value (&y)[4]) {
  Value i[6];
  first_pass(a[r], m, i);
  const Value inner_sum = add(i[1], i[2]), inner_difference = sub(i[1], i[2]);
  const Value outer_sum = add(i[3], i[4]), outer_difference = sub(i[3], i[4]);
  y[0] = add(add(i[0], inner_sum), outer_sum);
  y[1] = add(mul(inner_difference, a[1][1]), mul(outer_difference, a[1][3]));
  y[2] = add(mul(inner_sum, a[2][1]), mul(outer_sum, a[2][3]));
  y[3] = add(add(mul(inner_difference, a[3][1]), mul(outer_difference, a[3][3])), i[5]);
}

}  // namespace karat_cuda

#endif  // KARAT_ACCELERATED_CUDA_WINOGRAD_TILE_CUH_
