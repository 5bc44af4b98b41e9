// A peer for `karat bench`: a copy on the device that moves as many bytes as the call must. It
// reads one half of its scratch memory and writes the other, and computes nothing.
#include "accelerated/cuda/cuda.h"
#include "accelerated/cuda/runtime.cuh"
#include "karat/ops.h"

namespace {

size_t bytes_moved(const karat_call *call) {
  const karat_op_info &op = karat_ops[call->op];
  const size_t written = op.required_outputs > 0 ? karat_byte_count(&call->outputs[0]) : 0;
  if (op.may_view) return 2 * written;  // It selects, and skips the rest.
  size_t read = 0;
  for (int i = 0; i < op.input_count; i++) read += karat_byte_count(karat_input(call, i));
  return read + written;
}

karat_status copy(karat_call *call) {
  const size_t half = bytes_moved(call) / 2 / 256 * 256;
  auto *scratch = static_cast<char *>(call->scratch.data);
  karat_cuda_start_timing(call);
  const cudaError_t error =
      cudaMemcpyAsync(scratch + half, scratch, half, cudaMemcpyDeviceToDevice, nullptr);
  karat_cuda_stop_timing(call);
  return error == cudaSuccess && cudaStreamSynchronize(nullptr) == cudaSuccess ? KARAT_OK
                                                                               : KARAT_FAILED;
}

}  // namespace

const karat_port *karat_get_port(void) {
  constexpr karat_op kOps[] = {
      KARAT_PHILOX_BLOCK,   KARAT_SLICE,           KARAT_STRIDED_SLICE,   KARAT_SPARSE_VALIDATE,
      KARAT_WINOGRAD_INPUT, KARAT_WINOGRAD_FILTER, KARAT_WINOGRAD_OUTPUT, KARAT_RMS_NORM,
      KARAT_LAYER_NORM,     KARAT_SOFTMAX,         KARAT_ACTIVATION,      KARAT_ROPE,
      KARAT_CAST,           KARAT_QUANTIZE,        KARAT_DEQUANTIZE,      KARAT_QUANTIZED_MATMUL,
      KARAT_ATTENTION};
  static karat_kernel kernels[sizeof kOps / sizeof *kOps];
  static karat_port port = {
      KARAT_INTERFACE_VERSION, sizeof port, sizeof *kernels,   0, kernels, "copy",
      karat_cuda_open,         nullptr,     &karat_cuda_memory};
  port.kernel_count = 0;
  for (const karat_op op : kOps) {
    karat_kernel &kernel = kernels[port.kernel_count++];
    kernel.op = op;
    kernel.run = copy;
    kernel.scratch_bytes = bytes_moved;
  }
  return &port;
}
