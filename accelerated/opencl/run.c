// The entry points for calls: what is checked before any kernel runs, and the wait after them.
#include "accelerated/opencl/device.h"
#include "accelerated/opencl/families.h"
#include "accelerated/opencl/kernels/arguments.h"
#include "accelerated/opencl/status.h"
#include "reference/plan.h"

static bool is_of(const karat_call *call, karat_family family) {
  return call->op >= 0 && call->op < KARAT_OP_COUNT && karat_ops[call->op].family == family;
}

static size_t scratch_for(const karat_call *call, bool least) {
  if (call->op == KARAT_WINOGRAD_CONV2D) return karat_opencl_convolution_scratch(call, least);
  if (is_of(call, KARAT_FAMILY_ATTENTION)) return karat_opencl_attention_scratch(call);
  return is_of(call, KARAT_FAMILY_SPARSE) ? karat_opencl_sparse_scratch(call) : 0;
}

size_t karat_opencl_scratch_bytes(const karat_call *call) { return scratch_for(call, false); }

// GEN-1. Sums and products of halves stay far above the subnormals of f32, and PROD-9 rounds
// whatever a subnormal multiplier gives to 0.
static bool needs_subnormals(const karat_call *call) {
  if (call->op == KARAT_AVG_POOL2D || is_of(call, KARAT_FAMILY_WINOGRAD))
    return karat_call_type(call) != KARAT_F16;
  if (call->op == KARAT_QUANTIZED_CONV2D) return false;
  return karat_is_layer(karat_ops[call->op].family) && call->outputs[0].dtype != KARAT_I32;
}

static karat_status check_device(karat_call *call) {
  if (!karat_opencl_queue()) return karat_refuse(call, KARAT_FAILED, "no OpenCL device is open");
  const karat_opencl_device *device = karat_opencl_opened();
  const karat_dtype dtype = karat_call_type(call);
  if (is_of(call, KARAT_FAMILY_RANDOM) && dtype == KARAT_F64 && !device->f64)
    return karat_refuse(call, KARAT_UNSUPPORTED, "the device has no f64 (cl_khr_fp64)");
  if (needs_subnormals(call) && !device->f32_subnormals)
    return karat_refuse(call, KARAT_UNSUPPORTED, "the device flushes f32 subnormals");
  return KARAT_OK;
}

// A stray access would go unnoticed on most devices, and take down the others.
static karat_status check_buffer(karat_call *call, const karat_tensor *tensor, const char *name,
                                 size_t alignment) {
  const size_t bytes = karat_byte_count(tensor);
  size_t size = 0;
  void *host = NULL;
  if (bytes == 0) return KARAT_OK;
  if (!tensor->buffer) return karat_refuse(call, KARAT_BAD_ARGUMENT, "%s has no buffer", name);
  if (!KARAT_CL(call->note, clGetMemObjectInfo, tensor->buffer, CL_MEM_SIZE, sizeof size, &size,
                NULL) ||
      !KARAT_CL(call->note, clGetMemObjectInfo, tensor->buffer, CL_MEM_HOST_PTR, sizeof host, &host,
                NULL)) {
    return KARAT_FAILED;
  }
  // With CL_MEM_USE_HOST_PTR, OpenCL leaves the alignment of wide accesses to the application.
  if ((uintptr_t)host % KARAT_PIECE != 0) {
    return karat_refuse(call, KARAT_BAD_ARGUMENT,
                        "the host memory of %s is not aligned to %d bytes", name, KARAT_PIECE);
  }
  if (tensor->offset > size || bytes > size - tensor->offset) {
    return karat_refuse(call, KARAT_BAD_ARGUMENT,
                        "%s needs %zu bytes from offset %zu, and its buffer has %zu", name, bytes,
                        tensor->offset, size);
  }
  if (tensor->offset % alignment == 0) return KARAT_OK;
  return karat_refuse(call, KARAT_BAD_ARGUMENT, "the offset of %s is no multiple of %zu", name,
                      alignment);
}

static karat_status check_buffers(karat_call *call) {
  const karat_op_info *op = &karat_ops[call->op];
  for (int i = 0; i < op->input_count + op->output_count; i++) {
    const int output = i - op->input_count;
    const karat_tensor *tensor = output < 0 ? karat_input(call, i) : &call->outputs[output];
    if (output < 0 && !karat_has_input(call, i)) continue;
    if (output >= op->required_outputs && !tensor->buffer) continue;
    const karat_status status =
        check_buffer(call, tensor, output < 0 ? op->inputs[i] : op->outputs[output],
                     karat_dtype_size(tensor->dtype));
    if (status != KARAT_OK) return status;
  }
  const size_t least = scratch_for(call, true);
  if (least == 0) return KARAT_OK;
  if (!call->scratch.buffer || karat_byte_count(&call->scratch) < least)
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "scratch needs at least %zu bytes", least);
  return check_buffer(call, &call->scratch, "scratch", 64);
}

static karat_status enqueue_layer(karat_call *call) {
  // Heads of values without an element still have an output_lse.
  const bool has_lse = is_of(call, KARAT_FAMILY_ATTENTION) && call->outputs[1].buffer;
  call->path = "empty";
  if (karat_element_count(&call->outputs[has_lse]) == 0) return KARAT_OK;
  switch (karat_ops[call->op].family) {
    case KARAT_FAMILY_ACTIVATION:
      return karat_opencl_enqueue_activation(call);
    case KARAT_FAMILY_ROPE:
      return karat_opencl_enqueue_rope(call);
    case KARAT_FAMILY_QUANT:
      return karat_opencl_enqueue_quant(call);
    case KARAT_FAMILY_PRODUCT:
      return call->op == KARAT_MATMUL || call->op == KARAT_QUANTIZED_MATMUL
                 ? karat_opencl_enqueue_matmul(call)
                 : karat_opencl_enqueue_conv2d(call);
    case KARAT_FAMILY_ATTENTION:
      return karat_opencl_enqueue_attention(call);
    default:
      return karat_opencl_enqueue_rows(call);
  }
}

static karat_status enqueue(karat_call *call, bool by_row) {
  switch (karat_ops[call->op].family) {
    case KARAT_FAMILY_RANDOM:
      return karat_opencl_enqueue_random(call);
    case KARAT_FAMILY_SLICE:
      return karat_opencl_enqueue_slice(call);
    case KARAT_FAMILY_SPARSE:
      return karat_opencl_enqueue_sparse(call);
    case KARAT_FAMILY_POOL:
      return karat_opencl_enqueue_pool(call);
    case KARAT_FAMILY_WINOGRAD:
      return karat_opencl_enqueue_winograd(call, by_row);
    default:
      return enqueue_layer(call);
  }
}

static karat_status run(karat_call *call, bool by_row) {
  if (call->op < 0 || call->op >= KARAT_OP_COUNT)
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "there is no operation %" PRId32, call->op);
  karat_status status = check_device(call);
  if (status == KARAT_OK) status = check_buffers(call);
  if (status != KARAT_OK) return status;

  status = enqueue(call, by_row);
  // Also after a failure, whose note is kept: no kernel may outlive the call.
  char *note = status == KARAT_FAILED ? NULL : call->note;
  return KARAT_CL(note, clFinish, karat_opencl_queue()) ? status : KARAT_FAILED;
}

karat_status karat_opencl_run(karat_call *call) { return run(call, false); }

static karat_status run_winograd(karat_call *call, bool by_row) {
  if (is_of(call, KARAT_FAMILY_WINOGRAD)) return run(call, by_row);
  return karat_refuse(call, KARAT_UNSUPPORTED, "this is not a Winograd operation");
}

karat_status karat_opencl_winograd_by_tile(karat_call *call) { return run_winograd(call, false); }

karat_status karat_opencl_winograd_by_row(karat_call *call) { return run_winograd(call, true); }
