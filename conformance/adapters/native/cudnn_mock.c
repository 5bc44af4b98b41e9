// A stand-in for libcudnn: plain loops on the host's memory, for what cudnn.c calls. It shows that
// the adapter describes each call rightly, and nothing about cuDNN's own arithmetic.
#include "reference/element.h"

#if __has_include(<cudnn.h>)  // Bazel skips this file without it, but linters do not.
#pragma GCC visibility push(default)
#include <cudnn.h>
#pragma GCC visibility pop
#include <limits.h>
#include <math.h>
#include <stdlib.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters,readability-inconsistent-declaration-parameter-name)

enum { N, C, H, W };

struct cudnnTensorStruct {
  karat_dtype dtype;
  int64_t extent[4], stride[4];
};
struct cudnnFilterStruct {
  struct cudnnTensorStruct tensor;
};
struct cudnnPoolingStruct {
  cudnnPoolingMode_t mode;
  int64_t window[2], pad[2], stride[2];
};
struct cudnnConvolutionStruct {
  int64_t pad[2], stride[2], dilation[2], groups;
};

size_t cudnnGetVersion(void) { return CUDNN_VERSION; }
const char *cudnnGetErrorString(cudnnStatus_t status) { return "refused by the mock"; }
cudnnStatus_t cudnnCreate(cudnnHandle_t *handle) { return CUDNN_STATUS_SUCCESS; }
cudnnStatus_t cudnnDestroy(cudnnHandle_t handle) { return CUDNN_STATUS_SUCCESS; }

#define CREATE(Kind)                                                           \
  cudnnStatus_t cudnnCreate##Kind##Descriptor(cudnn##Kind##Descriptor_t *to) { \
    *to = calloc(1, sizeof **to);                                              \
    return *to ? CUDNN_STATUS_SUCCESS : CUDNN_STATUS_ALLOC_FAILED;             \
  }
CREATE(Tensor)
CREATE(Filter)
CREATE(Pooling)
CREATE(Convolution)

cudnnStatus_t cudnnSetTensor4dDescriptorEx(cudnnTensorDescriptor_t to, cudnnDataType_t type, int n,
                                           int c, int h, int w, int n_stride, int c_stride,
                                           int h_stride, int w_stride) {
  const karat_dtype narrow = type == CUDNN_DATA_HALF ? KARAT_F16 : KARAT_BF16;
  *to = (struct cudnnTensorStruct){type == CUDNN_DATA_FLOAT ? KARAT_F32 : narrow,
                                   {n, c, h, w},
                                   {n_stride, c_stride, h_stride, w_stride}};
  return n > 0 && c > 0 && h > 0 && w > 0 ? CUDNN_STATUS_SUCCESS : CUDNN_STATUS_BAD_PARAM;
}

cudnnStatus_t cudnnSetTensor4dDescriptor(cudnnTensorDescriptor_t to, cudnnTensorFormat_t format,
                                         cudnnDataType_t type, int n, int c, int h, int w) {
  if (n < 1 || c < 1 || h < 1 || w < 1) return CUDNN_STATUS_BAD_PARAM;
  if ((double)n * c * h * w > INT_MAX) return CUDNN_STATUS_NOT_SUPPORTED;
  return format == CUDNN_TENSOR_NCHW
             ? cudnnSetTensor4dDescriptorEx(to, type, n, c, h, w, c * h * w, h * w, w, 1)
             : cudnnSetTensor4dDescriptorEx(to, type, n, c, h, w, c * h * w, 1, w * c, c);
}

cudnnStatus_t cudnnSetFilter4dDescriptor(cudnnFilterDescriptor_t to, cudnnDataType_t type,
                                         cudnnTensorFormat_t format, int k, int c, int h, int w) {
  return cudnnSetTensor4dDescriptor(&to->tensor, format, type, k, c, h, w);
}

cudnnStatus_t cudnnSetPooling2dDescriptor(cudnnPoolingDescriptor_t to, cudnnPoolingMode_t mode,
                                          cudnnNanPropagation_t nan, int height, int width, int top,
                                          int left, int down, int across) {
  *to = (struct cudnnPoolingStruct){mode, {height, width}, {top, left}, {down, across}};
  return nan == CUDNN_PROPAGATE_NAN ? CUDNN_STATUS_SUCCESS : CUDNN_STATUS_NOT_SUPPORTED;
}

cudnnStatus_t cudnnSetConvolution2dDescriptor(cudnnConvolutionDescriptor_t to, int top, int left,
                                              int down, int across, int dilation_h, int dilation_w,
                                              cudnnConvolutionMode_t mode, cudnnDataType_t type) {
  *to = (struct cudnnConvolutionStruct){{top, left}, {down, across}, {dilation_h, dilation_w}, 1};
  return mode == CUDNN_CROSS_CORRELATION ? CUDNN_STATUS_SUCCESS : CUDNN_STATUS_NOT_SUPPORTED;
}

cudnnStatus_t cudnnSetConvolutionGroupCount(cudnnConvolutionDescriptor_t of, int groups) {
  of->groups = groups;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetConvolutionMathType(cudnnConvolutionDescriptor_t of, cudnnMathType_t type) {
  return CUDNN_STATUS_SUCCESS;
}

static int64_t offset_of(const struct cudnnTensorStruct *tensor, const int64_t at[4]) {
  int64_t offset = 0;
  for (int i = 0; i < 4; i++) offset += tensor->extent[i] == 1 ? 0 : at[i] * tensor->stride[i];
  return offset;
}

// A karat_tensor is too large to be made for each element.
static karat_tensor *elements_of(const struct cudnnTensorStruct *tensor, const void *data) {
  static karat_tensor elements;
  elements.dtype = tensor->dtype;
  elements.data = (void *)data;
  return &elements;
}

static float load(const struct cudnnTensorStruct *tensor, const void *data, const int64_t at[4]) {
  return karat_load(elements_of(tensor, data), offset_of(tensor, at));
}

static void store(const struct cudnnTensorStruct *tensor, void *data, const int64_t at[4],
                  float x) {
  karat_store(elements_of(tensor, data), offset_of(tensor, at), x);
}

// Steps through every position, from all zeros. False after the last.
static bool advance(const struct cudnnTensorStruct *tensor, int64_t at[4]) {
  for (int i = 3; i >= 0; i--) {
    if (++at[i] < tensor->extent[i]) return true;
    at[i] = 0;
  }
  return false;
}

cudnnStatus_t cudnnTransformTensor(cudnnHandle_t handle, const void *alpha,
                                   cudnnTensorDescriptor_t from, const void *x, const void *beta,
                                   cudnnTensorDescriptor_t to, void *y) {
  const float kept = *(const float *)beta;
  int64_t at[4] = {0};
  do {
    const float value = *(const float *)alpha * load(from, x, at);
    store(to, y, at, kept == 0 ? value : value + kept * load(to, y, at));
  } while (advance(to, at));
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnAddTensor(cudnnHandle_t handle, const void *alpha, cudnnTensorDescriptor_t from,
                             const void *x, const void *beta, cudnnTensorDescriptor_t to, void *y) {
  return cudnnTransformTensor(handle, alpha, from, x, beta, to, y);
}

static int64_t clamp(int64_t value, int64_t low, int64_t high) {
  return value < low ? low : value > high ? high : value;
}

static float pool_at(const struct cudnnPoolingStruct *pooling, const struct cudnnTensorStruct *from,
                     const void *x, const int64_t at[4]) {
  int64_t first[2], end[2], divisor = 1;
  for (int axis = 0; axis < 2; axis++) {
    const int64_t size = from->extent[H + axis], pad = pooling->pad[axis];
    const int64_t start = at[H + axis] * pooling->stride[axis] - pad;
    first[axis] = clamp(start, 0, size);
    end[axis] = clamp(start + pooling->window[axis], 0, size);
    // The divisor stops at the padding's end: see github.com/microsoft/onnxruntime/pull/29631.
    divisor *= pooling->mode == CUDNN_POOLING_AVERAGE_COUNT_INCLUDE_PADDING
                   ? clamp(start + pooling->window[axis], start, size + pad) - start
                   : end[axis] - first[axis];
  }
  float sum = 0, maximum = -INFINITY;
  for (int64_t row = first[0]; row < end[0]; row++) {
    for (int64_t column = first[1]; column < end[1]; column++) {
      const float value = load(from, x, (int64_t[]){at[N], at[C], row, column});
      sum += value;
      if (value > maximum || isnan(value)) maximum = value;
    }
  }
  return pooling->mode == CUDNN_POOLING_MAX ? maximum : sum / (float)divisor;
}

// The output may be smaller or larger than the pads imply.
cudnnStatus_t cudnnPoolingForward(cudnnHandle_t handle, cudnnPoolingDescriptor_t pooling,
                                  const void *alpha, cudnnTensorDescriptor_t from, const void *x,
                                  const void *beta, cudnnTensorDescriptor_t to, void *y) {
  int64_t at[4] = {0};
  do {
    store(to, y, at, pool_at(pooling, from, x, at));
  } while (advance(to, at));
  return CUDNN_STATUS_SUCCESS;
}

// This one may not.
cudnnStatus_t cudnnGetConvolutionForwardWorkspaceSize(
    cudnnHandle_t handle, cudnnTensorDescriptor_t from, cudnnFilterDescriptor_t filter,
    cudnnConvolutionDescriptor_t convolution, cudnnTensorDescriptor_t to,
    cudnnConvolutionFwdAlgo_t algorithm, size_t *bytes) {
  *bytes = 100;
  for (int axis = H; axis <= W; axis++) {
    const int64_t span = (filter->tensor.extent[axis] - 1) * convolution->dilation[axis - H] + 1;
    if (to->extent[axis] != (from->extent[axis] + 2 * convolution->pad[axis - H] - span) /
                                    convolution->stride[axis - H] +
                                1)
      return CUDNN_STATUS_BAD_PARAM;
  }
  if (filter->tensor.extent[C] * convolution->groups != from->extent[C])
    return CUDNN_STATUS_BAD_PARAM;
  return algorithm == CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM ? CUDNN_STATUS_SUCCESS
                                                               : CUDNN_STATUS_NOT_SUPPORTED;
}

cudnnStatus_t cudnnConvolutionForward(cudnnHandle_t handle, const void *alpha,
                                      cudnnTensorDescriptor_t from, const void *x,
                                      cudnnFilterDescriptor_t filter, const void *w,
                                      cudnnConvolutionDescriptor_t convolution,
                                      cudnnConvolutionFwdAlgo_t algorithm, void *workspace,
                                      size_t bytes, const void *beta, cudnnTensorDescriptor_t to,
                                      void *y) {
  struct cudnnTensorStruct one_filter = filter->tensor;
  one_filter.extent[N] = 1;
  int64_t at[4] = {0}, tap[4] = {0};
  do {
    const int64_t first = at[C] / (to->extent[C] / convolution->groups) * one_filter.extent[C];
    double sum = 0;
    do {
      const int64_t row =
          at[H] * convolution->stride[0] + tap[H] * convolution->dilation[0] - convolution->pad[0];
      const int64_t column =
          at[W] * convolution->stride[1] + tap[W] * convolution->dilation[1] - convolution->pad[1];
      const bool inside =
          row >= 0 && row < from->extent[H] && column >= 0 && column < from->extent[W];
      sum += (inside ? load(from, x, (int64_t[]){at[N], first + tap[C], row, column}) : 0.0) *
             load(&filter->tensor, w, (int64_t[]){at[C], tap[C], tap[H], tap[W]});
    } while (advance(&one_filter, tap));
    store(to, y, at, (float)sum);
  } while (advance(to, at));
  memset(workspace, 0xff, bytes);  // It must not overlap the output.
  return CUDNN_STATUS_SUCCESS;
}

// NOLINTEND(misc-unused-parameters,readability-inconsistent-declaration-parameter-name)
#endif
