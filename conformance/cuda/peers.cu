#include <dlfcn.h>

#include <string>

#include "conformance/cuda/peers.cuh"

#if defined(__CUDACC__) && __has_include(<curand.h>)
#include <curand.h>
#endif
#if defined(__CUDACC__) && __has_include(<cudnn.h>)
#include <cudnn.h>
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"  // The pooling that frameworks call.
#pragma nv_diag_suppress 1215, 1444
#endif

namespace karat_cuda {
namespace {

// Both libraries' statuses are 0 for success.
template <typename Function>
[[maybe_unused]] auto checked(const std::string &library, const char *name) {
  void *handle = dlopen(library.c_str(), RTLD_NOW | RTLD_NODELETE);
  auto *function = handle ? reinterpret_cast<Function *>(dlsym(handle, name)) : nullptr;
  if (function == nullptr) throw std::runtime_error(dlerror());
  return [function, name](auto... arguments) {
    if (const int status = function(arguments...))
      throw std::runtime_error(name + std::string(" gave the status ") + std::to_string(status));
  };
}

}  // namespace

#ifdef CURAND_VERSION
#define CURAND(name) \
  checked<decltype(name)>("libcurand.so." + std::to_string(CURAND_VER_MAJOR), #name)

Contender curand_fill(const karat_call &call) {
  static curandGenerator_t generator = nullptr;
  if (!generator) CURAND(curandCreateGenerator)(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10);
  const auto count = static_cast<size_t>(karat_element_count(&call.outputs[0]));
  const auto bind = [&](auto generate, auto element, auto... parameters) -> Contender {
    auto *output = static_cast<decltype(element) *>(call.outputs[0].data);
    return [=] { generate(generator, output, count, parameters...); };
  };
  const bool wide = call.outputs[0].dtype == KARAT_F64;
  if (call.op == KARAT_RANDOM_BITS) return bind(CURAND(curandGenerate), 0u);
  if (call.op == KARAT_RANDOM_UNIFORM)
    return wide ? bind(CURAND(curandGenerateUniformDouble), 0.0)
                : bind(CURAND(curandGenerateUniform), 0.0f);
  return wide ? bind(CURAND(curandGenerateNormalDouble), 0.0, 0.0, 1.0)
              : bind(CURAND(curandGenerateNormal), 0.0f, 0.0f, 1.0f);
}
#else
Contender curand_fill(const karat_call & /*call*/) {
  throw std::runtime_error("built without cuRAND");
}
#endif

#ifdef CUDNN_MAJOR
#define CUDNN(name) checked<decltype(name)>("libcudnn.so." + std::to_string(CUDNN_MAJOR), #name)

// Descriptors are a few bytes each, and last as long as the program.
static cudnnTensorDescriptor_t describe(const karat_tensor &tensor, karat_layout layout) {
  const auto extent = [&](int nchw, int nhwc) {
    return static_cast<int>(tensor.shape.at[layout == KARAT_NCHW ? nchw : nhwc]);
  };
  cudnnTensorDescriptor_t described = nullptr;
  const auto create = CUDNN(cudnnCreateTensorDescriptor);
  const auto set = CUDNN(cudnnSetTensor4dDescriptor);
  create(&described);
  set(described, layout == KARAT_NCHW ? CUDNN_TENSOR_NCHW : CUDNN_TENSOR_NHWC,
      tensor.dtype == KARAT_F32 ? CUDNN_DATA_FLOAT : CUDNN_DATA_HALF, extent(0, 0), extent(1, 3),
      extent(2, 1), extent(3, 2));
  return described;
}

Contender cudnn_pool(const karat_call &call) {
  const karat_pool_params &params = call.params.pool;
  cudnnPoolingDescriptor_t pooling = nullptr;
  const auto create = CUDNN(cudnnCreatePoolingDescriptor);
  const auto set = CUDNN(cudnnSetPooling2dDescriptor);
  const auto forward = CUDNN(cudnnPoolingForward);
  create(&pooling);
  set(pooling,
      call.op == KARAT_MAX_POOL2D ? CUDNN_POOLING_MAX : CUDNN_POOLING_AVERAGE_COUNT_EXCLUDE_PADDING,
      CUDNN_PROPAGATE_NAN, params.kernel[0], params.kernel[1], params.padding[0], params.padding[1],
      params.stride[0], params.stride[1]);
  const auto from = describe(call.inputs[0], params.layout),
             to = describe(call.outputs[0], params.layout);
  static cudnnHandle_t handle = nullptr;
  if (!handle) CUDNN(cudnnCreate)(&handle);
  return [=, input = call.inputs[0].data, output = call.outputs[0].data] {
    const float one = 1, zero = 0;
    forward(handle, pooling, &one, from, input, &zero, to, output);
  };
}
#else
Contender cudnn_pool(const karat_call & /*call*/) {
  throw std::runtime_error("built without cuDNN");
}
#endif

}  // namespace karat_cuda
