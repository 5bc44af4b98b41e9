// cuDNN's pooling and convolution, through its legacy interface, in device memory. The library is
// loaded at run time, so that the GPU bundle works without it.
#include "conformance/adapters/native/translate.h"

#if __has_include(<cudnn.h>)  // Bazel skips this file without it, but linters do not.
#include <cudnn.h>
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>

#include "accelerated/cuda/cuda.h"

// clang-format off
#define FUNCTIONS(X)                                                                           \
  X(GetVersion) X(GetErrorString) X(Create) X(Destroy) X(AddTensor) X(TransformTensor)         \
  X(CreateTensorDescriptor) X(SetTensor4dDescriptor) X(SetTensor4dDescriptorEx)                \
  X(CreateFilterDescriptor) X(SetFilter4dDescriptor)                                           \
  X(CreatePoolingDescriptor) X(SetPooling2dDescriptor) X(PoolingForward)                       \
  X(CreateConvolutionDescriptor) X(SetConvolution2dDescriptor) X(SetConvolutionMathType)       \
  X(SetConvolutionGroupCount) X(GetConvolutionForwardWorkspaceSize) X(ConvolutionForward)
// clang-format on

#define DECLARE(name) __typeof__(cudnn##name) *(name);
static struct { FUNCTIONS(DECLARE) } cudnn;

// Each call sets these afresh. They last as long as the worker.
static cudnnHandle_t handle;
static cudnnTensorDescriptor_t input, output, bias, padded, cropped;
static cudnnFilterDescriptor_t filter;
static cudnnPoolingDescriptor_t pooling;
static cudnnConvolutionDescriptor_t convolution;

static const float one = 1, zero = 0;
static const cudnnDataType_t types[] = {[KARAT_F32] = CUDNN_DATA_FLOAT,
                                        [KARAT_F16] = CUDNN_DATA_HALF,
                                        [KARAT_BF16] = CUDNN_DATA_BFLOAT16};

#define INTS(pair) (int)(pair)[0], (int)(pair)[1]

// Why cuDNN's parameters cannot express this geometry, or NULL.
static const char *obstacle(const karat_geometry *g) {
  const int64_t extents = g->images | g->groups | g->channels | g->filters | g->input[0] |
                          g->input[1] | g->output[0] | g->output[1];
  return extents > INT_MAX || !karat_geometry_fits(g, INT_MAX) ? "cuDNN's parameters have 32 bits"
                                                               : NULL;
}

static int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }

// cuDNN is given only the pads before the image, and counts as much padding after it.
static bool has_other_divisor(const karat_call *call, const karat_geometry *g) {
  bool other = false;
  for (int axis = 0; axis < 2; axis++) {
    const int64_t reach = (g->output[axis] - 1) * g->stride[axis] + g->kernel[axis] -
                          g->before[axis] - g->input[axis];
    other |= least(reach, g->before[axis]) != least(reach, call->params.pool.padding[axis + 2]);
  }
  return other && call->op == KARAT_AVG_POOL2D && karat_counts_padding(call);
}

static cudnnStatus_t describe(const karat_geometry *g, cudnnTensorFormat_t format,
                              cudnnDataType_t type) {
  const cudnnStatus_t status = cudnn.SetTensor4dDescriptor(input, format, type, (int)g->images,
                                                           (int)g->channels, INTS(g->input));
  return status ? status
                : cudnn.SetTensor4dDescriptor(output, format, type, (int)g->images, (int)g->filters,
                                              INTS(g->output));
}

static karat_status refused(karat_call *call, cudnnStatus_t status) {
  return karat_report(call, KARAT_UNSUPPORTED, "cuDNN", cudnn.GetErrorString(status));
}

// `status` is that of starting the work.
static karat_status finish(karat_call *call, cudnnStatus_t status) {
  karat_cuda_stop_timing(call);
  const cudaError_t error = cudaDeviceSynchronize();
  if (error) return karat_report(call, KARAT_FAILED, "CUDA", cudaGetErrorString(error));
  if (!status) return KARAT_OK;
  if (CUDNN_STATUS_CATEGORY(status) == CUDNN_STATUS_NOT_SUPPORTED) return refused(call, status);
  return karat_report(call, KARAT_FAILED, "cuDNN", cudnn.GetErrorString(status));
}

// The output's own extents say how many windows there are, which gives ceil mode and uneven pads.
static karat_status pool(karat_call *call) {
  const karat_geometry g = karat_geometry_of(call);
  if (obstacle(&g)) return karat_decline(call, obstacle(&g));
  if (g.dilation[0] > 1 || g.dilation[1] > 1)
    return karat_decline(call, "cuDNN's pooling has no dilation");
  if (has_other_divisor(call, &g))
    return karat_decline(call, "cuDNN's average counts the same padding on both sides");
  const cudnnPoolingMode_t mode = call->op == KARAT_MAX_POOL2D ? CUDNN_POOLING_MAX
                                  : karat_counts_padding(call)
                                      ? CUDNN_POOLING_AVERAGE_COUNT_INCLUDE_PADDING
                                      : CUDNN_POOLING_AVERAGE_COUNT_EXCLUDE_PADDING;
  cudnnStatus_t status =
      describe(&g, g.planar ? CUDNN_TENSOR_NCHW : CUDNN_TENSOR_NHWC, types[call->inputs[0].dtype]);
  if (!status) {
    status = cudnn.SetPooling2dDescriptor(pooling, mode, CUDNN_PROPAGATE_NAN, INTS(g.kernel),
                                          INTS(g.before), INTS(g.stride));
  }
  if (status) return refused(call, status);
  karat_cuda_start_timing(call);
  return finish(call, cudnn.PoolingForward(handle, pooling, &one, input, call->inputs[0].data,
                                           &zero, output, call->outputs[0].data));
}

// A convolution pads both sides alike, and its output must have just that size. So uneven pads are
// widened by whole strides, and the output is cut from the larger one, which is `padded`.
typedef struct widening {
  int64_t pads[2], extents[2];
  int64_t skipped[2];  // The larger output's rows and columns before the true one.
  bool needed;
} widening;

static widening widening_of(const karat_geometry *g) {
  widening wide = {0};
  for (int axis = 0; axis < 2; axis++) {
    const int64_t lacking = g->after[axis] - g->before[axis], stride = g->stride[axis],
                  span = (g->kernel[axis] - 1) * g->dilation[axis] + 1;
    wide.skipped[axis] = lacking > 0 ? (lacking + stride - 1) / stride : 0;
    wide.pads[axis] = g->before[axis] + wide.skipped[axis] * stride;
    wide.extents[axis] = (g->input[axis] + 2 * wide.pads[axis] - span) / stride + 1;
    wide.needed |= wide.extents[axis] != g->output[axis];
  }
  return wide;
}

static cudnnStatus_t describe_convolution(const karat_call *call, const karat_geometry *g,
                                          const widening *wide) {
  const cudnnDataType_t type = types[call->inputs[0].dtype];
  const cudnnTensorFormat_t format = g->planar ? CUDNN_TENSOR_NCHW : CUDNN_TENSOR_NHWC;
  const bool sums_in_half =
      call->op == KARAT_WINOGRAD_CONV2D && call->params.winograd.precision == KARAT_PRECISION_F16;
  cudnnStatus_t status = describe(g, format, type);
  if (!status) {
    status = cudnn.SetTensor4dDescriptor(padded, format, type, (int)g->images, (int)g->filters,
                                         INTS(wide->extents));
  }
  // That call has refused a tensor whose strides do not fit.
  if (!status) {
    const int plane = (int)(wide->extents[0] * wide->extents[1]),
              pixel = g->planar ? 1 : (int)g->filters;
    status = cudnn.SetTensor4dDescriptorEx(
        cropped, type, (int)g->images, (int)g->filters, INTS(g->output), plane * (int)g->filters,
        g->planar ? plane : 1, (int)wide->extents[1] * pixel, pixel);
  }
  if (!status) status = cudnn.SetTensor4dDescriptor(bias, format, type, 1, (int)g->filters, 1, 1);
  if (!status) {
    status = cudnn.SetFilter4dDescriptor(filter, type, format, (int)g->filters,
                                         (int)(g->channels / g->groups), INTS(g->kernel));
  }
  if (!status) {
    status = cudnn.SetConvolution2dDescriptor(convolution, INTS(wide->pads), INTS(g->stride),
                                              INTS(g->dilation), CUDNN_CROSS_CORRELATION,
                                              sums_in_half ? CUDNN_DATA_HALF : CUDNN_DATA_FLOAT);
  }
  if (!status) status = cudnn.SetConvolutionGroupCount(convolution, (int)g->groups);
  // Half goes to the tensor cores, as in the frameworks. They would round f32 inputs to TF32.
  const cudnnMathType_t math = type == CUDNN_DATA_FLOAT ? CUDNN_FMA_MATH : CUDNN_TENSOR_OP_MATH;
  return status ? status : cudnn.SetConvolutionMathType(convolution, math);
}

// For winograd_conv2d, its own Winograd where it has one. Its heuristics might pick an FFT, which
// no bound admits.
enum { FIRST_DIRECT = 2 };
static const struct {
  cudnnConvolutionFwdAlgo_t id;
  const char *name;
} algorithms[] = {{CUDNN_CONVOLUTION_FWD_ALGO_WINOGRAD_NONFUSED, "winograd_nonfused"},
                  {CUDNN_CONVOLUTION_FWD_ALGO_WINOGRAD, "winograd"},
                  {CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM, "implicit_precomp_gemm"},
                  {CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM, "implicit_gemm"}};

static karat_status convolve_by(karat_call *call, const karat_geometry *g, const widening *wide,
                                cudnnConvolutionFwdAlgo_t algorithm, size_t bytes) {
  const size_t element = karat_dtype_size(call->outputs[0].dtype),
               larger = wide->needed ? element * (size_t)(g->images * g->filters *
                                                          wide->extents[0] * wide->extents[1])
                                     : 0,
               offset =
                   element * (size_t)((wide->skipped[0] * wide->extents[1] + wide->skipped[1]) *
                                      (g->planar ? 1 : g->filters));
  // The larger output, if there is one, and then cuDNN's workspace.
  const size_t start = (larger + 255) / 256 * 256;
  char *memory = karat_cuda_memory.allocate(start + bytes), *result = call->outputs[0].data;
  if (!memory) return karat_report(call, KARAT_FAILED, "CUDA", "out of memory");
  karat_cuda_start_timing(call);
  cudnnStatus_t status = cudnn.ConvolutionForward(
      handle, &one, input, call->inputs[0].data, filter, call->inputs[1].data, convolution,
      algorithm, memory + start, bytes, &zero, padded, larger ? memory : result);
  if (!status && larger)
    status = cudnn.TransformTensor(handle, &one, cropped, memory + offset, &zero, output, result);
  if (!status && karat_has_input(call, 2))
    status = cudnn.AddTensor(handle, &one, bias, call->inputs[2].data, &one, output, result);
  const karat_status outcome = finish(call, status);
  karat_cuda_memory.release(memory);
  return outcome;
}

static karat_status convolve(karat_call *call) {
  const karat_geometry g = karat_geometry_of(call);
  if (obstacle(&g)) return karat_decline(call, obstacle(&g));
  const widening wide = widening_of(&g);
  if ((wide.extents[0] | wide.extents[1] | wide.pads[0] | wide.pads[1]) > INT_MAX)
    return karat_decline(call, "cuDNN's parameters have 32 bits");
  cudnnStatus_t status = describe_convolution(call, &g, &wide);
  if (status) return refused(call, status);
  for (size_t i = call->op == KARAT_CONV2D ? FIRST_DIRECT : 0;
       i < sizeof algorithms / sizeof *algorithms; i++) {
    size_t bytes = 0;
    status = cudnn.GetConvolutionForwardWorkspaceSize(handle, input, filter, convolution, padded,
                                                      algorithms[i].id, &bytes);
    if (status) continue;
    call->path = algorithms[i].name;
    return convolve_by(call, &g, &wide, algorithms[i].id, bytes);
  }
  return refused(call, status);
}

static bool load(void) {
  char name[32];
  (void)snprintf(name, sizeof name, "libcudnn.so.%d", CUDNN_MAJOR);
  void *library = dlopen(name, RTLD_NOW | RTLD_NODELETE);
#define FIND(name) &&(*(void **)&cudnn.name = dlsym(library, "cudnn" #name))
  return library FUNCTIONS(FIND);
}

static karat_status start(karat_device *device) {
  if (!load()) {
    (void)snprintf(device->note, sizeof device->note, "cuDNN cannot be loaded (%s)", dlerror());
    return KARAT_UNSUPPORTED;
  }
  if (karat_cuda_open(device) != KARAT_OK) return KARAT_UNSUPPORTED;
  karat_name_library(device, "cuDNN", (int)cudnn.GetVersion());

  cudnnStatus_t status = cudnn.Create(&handle);
  if (!status) status = cudnn.CreateTensorDescriptor(&input);
  if (!status) status = cudnn.CreateTensorDescriptor(&output);
  if (!status) status = cudnn.CreateTensorDescriptor(&bias);
  if (!status) status = cudnn.CreateTensorDescriptor(&padded);
  if (!status) status = cudnn.CreateTensorDescriptor(&cropped);
  if (!status) status = cudnn.CreateFilterDescriptor(&filter);
  if (!status) status = cudnn.CreatePoolingDescriptor(&pooling);
  if (!status) status = cudnn.CreateConvolutionDescriptor(&convolution);
  if (!status) return KARAT_OK;
  (void)snprintf(device->note, sizeof device->note, "cuDNN cannot start (%s)",
                 cudnn.GetErrorString(status));
  return KARAT_UNSUPPORTED;
}

static void stop(void) { cudnn.Destroy(handle); }

// The legacy interface is not told a tensor's alignment, and frameworks give it at least this.
static const karat_kernel kernels[] = {
    {.op = KARAT_MAX_POOL2D, .run = pool, .alignment = 16},
    {.op = KARAT_AVG_POOL2D, .run = pool, .alignment = 16},
    {.op = KARAT_WINOGRAD_CONV2D, .run = convolve, .alignment = 16},
    {.op = KARAT_CONV2D, .run = convolve, .alignment = 16},
};
static const karat_port port = {KARAT_PORT_KERNELS(kernels), .name = "cudnn", .open = start,
                                .close = stop, .memory = &karat_cuda_memory};
const karat_port *karat_get_port(void) { return &port; }
#endif
