// cuBLAS's matrix product, and a convolution whose sums over the channels (WINO-7) are such
// products, between the CUDA port's transforms. The library is loaded at run time, so that the GPU
// bundle works without it.
#include "conformance/adapters/native/translate.h"

#if __has_include(<cublas_v2.h>)  // Bazel skips this file without it, but linters do not.
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>

#include "accelerated/cuda/cuda.h"
#include "reference/plan.h"

#define FUNCTIONS(X) \
  X(Create_v2)       \
  X(Destroy_v2) X(GetVersion_v2) X(GetStatusString) X(SetMathMode) X(GemmStridedBatchedEx)

#define DECLARE(name) __typeof__(cublas##name) *(name);
static struct { FUNCTIONS(DECLARE) } cublas;
static cublasHandle_t handle;

enum { POSITIONS = 36, ALIGNMENT = 256 };

// The transforms, as calls of their own. What passes between them lies in the call's scratch.
typedef struct stages {
  karat_call input, filter, output;
  size_t scratch_bytes;
} stages;

static bool plan_stage(karat_call *stage, karat_op op, const karat_call *call, karat_tensor input) {
  karat_call_init(stage, op);
  stage->params = call->params;
  stage->params.winograd.size[0] = call->outputs[0].shape.at[1];
  stage->params.winograd.size[1] = call->outputs[0].shape.at[2];
  stage->inputs[0] = input;
  if (op == KARAT_WINOGRAD_OUTPUT) stage->inputs[1] = call->inputs[2];
  return karat_plan(stage) == KARAT_OK && karat_element_count(&stage->inputs[0]) <= INT_MAX &&
         karat_element_count(&stage->outputs[0]) <= INT_MAX;
}

// False if a tensor is too large for cuBLAS's extents.
static bool plan_stages(const karat_call *call, stages *all) {
  if (!plan_stage(&all->input, KARAT_WINOGRAD_INPUT, call, call->inputs[0]) ||
      !plan_stage(&all->filter, KARAT_WINOGRAD_FILTER, call, call->inputs[1]))
    return false;
  karat_tensor sums = all->input.outputs[0];
  sums.shape.at[3] = call->outputs[0].shape.at[3];
  if (!plan_stage(&all->output, KARAT_WINOGRAD_OUTPUT, call, sums)) return false;

  all->output.outputs[0] = call->outputs[0];
  all->scratch_bytes = 0;
  karat_tensor *between[] = {all->input.outputs, all->filter.outputs, all->output.inputs};
  for (size_t i = 0; i < sizeof between / sizeof(karat_tensor *); i++) {
    if (call->scratch.data) between[i]->data = (char *)call->scratch.data + all->scratch_bytes;
    all->scratch_bytes += (karat_byte_count(between[i]) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  }
  return true;
}

static size_t scratch_bytes(const karat_call *call) {
  stages all;
  return plan_stages(call, &all) ? all.scratch_bytes : 0;
}

// At each position of a tile, and for each image: sums[tiles, filters] = inputs[tiles, channels] *
// weights[filters, channels] transposed. cuBLAS is column-major, so the factors change places.
static cublasStatus_t multiply(const stages *all) {
  const karat_tensor *inputs = all->input.outputs, *weights = all->filter.outputs,
                     *sums = all->output.inputs;
  const int64_t images = inputs->shape.at[0], tiles = inputs->shape.at[2],
                channels = inputs->shape.at[3], filters = weights->shape.at[0];
  const int64_t element = (int64_t)karat_dtype_size(inputs->dtype);
  const cudaDataType_t type = inputs->dtype == KARAT_F32 ? CUDA_R_32F : CUDA_R_16F;
  // The scales have the type of the sum.
  const bool in_half = all->input.params.winograd.precision == KARAT_PRECISION_F16;
  static const float one = 1, zero = 0;
  static const uint16_t half_one = 0x3c00;
  cublasStatus_t status = CUBLAS_STATUS_SUCCESS;
  for (int64_t at = 0; !status && at < POSITIONS; at++) {
    status = cublas.GemmStridedBatchedEx(
        handle, CUBLAS_OP_T, CUBLAS_OP_N, (int)filters, (int)tiles, (int)channels,
        in_half ? (const void *)&half_one : &one, (char *)weights->data + at * channels * element,
        type, (int)(POSITIONS * channels), 0,
        (char *)inputs->data + at * tiles * channels * element, type, (int)channels,
        POSITIONS * tiles * channels, &zero, (char *)sums->data + at * tiles * filters * element,
        type, (int)filters, POSITIONS * tiles * filters, (int)images,
        in_half ? CUBLAS_COMPUTE_16F : CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
  }
  return status;
}

static bool transform(karat_call *call, karat_call *stage) {
  if (karat_cuda_run(stage) == KARAT_OK) return true;
  karat_report(call, KARAT_FAILED, "a transform", stage->note);
  return false;
}

static karat_status convolve(karat_call *call) {
  if (karat_element_count(call->outputs) == 0 || call->inputs[0].shape.at[3] == 0)
    return karat_decline(call, "there is nothing for cuBLAS to multiply");
  stages all;
  if (!plan_stages(call, &all)) return karat_decline(call, "cuBLAS's extents have 32 bits");
  if (!transform(call, &all.input) || !transform(call, &all.filter)) return KARAT_FAILED;
  const cublasStatus_t status = multiply(&all);
  if (status) return karat_report(call, KARAT_FAILED, "cuBLAS", cublas.GetStatusString(status));
  return transform(call, &all.output) ? KARAT_OK : KARAT_FAILED;
}

// The output's batches in one call, if each side has a matrix for each of them or one for all.
static cublasStatus_t multiply_matrices(const karat_call *call, const karat_matrices *g) {
  static const cudaDataType_t types[] = {[KARAT_F32] = CUDA_R_32F,
                                         [KARAT_F16] = CUDA_R_16F,
                                         [KARAT_BF16] = CUDA_R_16BF,
                                         [KARAT_I32] = CUDA_R_32I,
                                         [KARAT_I8] = CUDA_R_8I};
  static const float one = 1;
  static const int32_t whole_one = 1, zero = 0;
  const karat_dtype given = call->inputs[0].dtype, wanted = call->outputs[0].dtype;
  int64_t strides[] = {g->m * g->k, g->k * g->n}, together = g->batches;
  for (int i = 0; i < 2; i++) {
    const int64_t count = karat_element_count(&call->inputs[i]);
    if (count == strides[i]) {
      strides[i] = 0;
    } else if (count != strides[i] * g->batches) {
      together = 1;
    }
  }
  cublasStatus_t status = CUBLAS_STATUS_SUCCESS;
  for (int64_t batch = 0; !status && batch < g->batches; batch += together) {
    status = cublas.GemmStridedBatchedEx(
        handle, call->params.matmul.transpose_b ? CUBLAS_OP_T : CUBLAS_OP_N,
        call->params.matmul.transpose_a ? CUBLAS_OP_T : CUBLAS_OP_N, (int)g->n, (int)g->m,
        (int)g->k, given == KARAT_I8 ? (const void *)&whole_one : &one,
        karat_matrix_at(call, 1, batch), types[given], (int)g->pitch[1], strides[1],
        karat_matrix_at(call, 0, batch), types[given], (int)g->pitch[0], strides[0], &zero,
        (char *)call->outputs[0].data + batch * g->m * g->n * (int64_t)karat_dtype_size(wanted),
        types[wanted], (int)g->n, g->m * g->n, (int)together,
        given == KARAT_I8 ? CUBLAS_COMPUTE_32I : CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
  }
  return status;
}

static karat_status matmul(karat_call *call) {
  const karat_matrices g = karat_matrices_of(call);
  const karat_dtype given = call->inputs[0].dtype, wanted = call->outputs[0].dtype;
  if (karat_has_input(call, 2) || karat_has_input(call, 3) || karat_has_input(call, 4))
    return karat_decline(call, "only cuBLASLt takes a bias, or scales in device memory");
  if (given == KARAT_I8 ? wanted != KARAT_I32 : wanted != given && wanted != KARAT_F32)
    return karat_decline(call, "cuBLAS has no such output for these factors");
  if ((g.batches | g.m | g.n | g.k) > INT_MAX)
    return karat_decline(call, "cuBLAS's extents have 32 bits");

  // By default it may add the parts of a split sum in the output's type. No mode here has TF32.
  cublasStatus_t status =
      cublas.SetMathMode(handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
  karat_cuda_start_timing(call);
  if (!status) status = multiply_matrices(call, &g);
  karat_cuda_stop_timing(call);
  cublas.SetMathMode(handle, CUBLAS_DEFAULT_MATH);
  const cudaError_t error = cudaDeviceSynchronize();
  if (error) return karat_report(call, KARAT_FAILED, "CUDA", cudaGetErrorString(error));
  if (!status) return KARAT_OK;
  return karat_report(call,
                      status == CUBLAS_STATUS_NOT_SUPPORTED ? KARAT_UNSUPPORTED : KARAT_FAILED,
                      "cuBLAS", cublas.GetStatusString(status));
}

static bool load(void) {
  char name[32];
  (void)snprintf(name, sizeof name, "libcublas.so.%d", CUBLAS_VER_MAJOR);
  void *library = dlopen(name, RTLD_NOW | RTLD_NODELETE);
#define FIND(name) &&(*(void **)&cublas.name = dlsym(library, "cublas" #name))
  return library FUNCTIONS(FIND);
}

static karat_status start(karat_device *device) {
  if (!load()) {
    (void)snprintf(device->note, sizeof device->note, "cuBLAS cannot be loaded (%s)", dlerror());
    return KARAT_UNSUPPORTED;
  }
  if (karat_cuda_open(device) != KARAT_OK) return KARAT_UNSUPPORTED;
  int version = 0;
  cublasStatus_t status = cublas.Create_v2(&handle);
  if (!status) status = cublas.GetVersion_v2(handle, &version);
  if (status) {
    (void)snprintf(device->note, sizeof device->note, "cuBLAS cannot start (%s)",
                   cublas.GetStatusString(status));
    return KARAT_UNSUPPORTED;
  }
  karat_name_library(device, "cuBLAS", version);
  return KARAT_OK;
}

static void stop(void) { cublas.Destroy_v2(handle); }

static const karat_kernel kernels[] = {
    {.op = KARAT_WINOGRAD_CONV2D, .run = convolve, .scratch_bytes = scratch_bytes},
    {.op = KARAT_MATMUL,
     .types = KARAT_TYPE(KARAT_F32) | KARAT_TYPE(KARAT_F16) | KARAT_TYPE(KARAT_BF16) |
              KARAT_TYPE(KARAT_I8),
     .run = matmul,
     .alignment = 16},
};
static const karat_port port = {KARAT_PORT_KERNELS(kernels), .name = "cublas", .open = start,
                                .close = stop, .memory = &karat_cuda_memory};
const karat_port *karat_get_port(void) { return &port; }
#endif
