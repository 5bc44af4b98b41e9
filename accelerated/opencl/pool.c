// The host's side of kernels/pool.cl.
#include "accelerated/opencl/families.h"
#include "accelerated/opencl/launch.h"
#include "reference/plan.h"
#include "reference/pool/window.h"

static karat_pool_axis axis_of(const karat_call *call, int axis) {
  const karat_pool_params *params = &call->params.pool;
  const int dim = karat_pool_dim(params, axis);
  return (karat_pool_axis){
      .extent = call->inputs[0].shape.at[dim],
      .kernel_size = params->kernel[axis],
      .stride = params->stride[axis],
      .before = params->padding[axis],
      .after = params->padding[axis + 2],
      .dilation = karat_divisor_of((uint64_t)params->dilation[axis]),
      .outputs = karat_divisor_of((uint64_t)call->outputs[0].shape.at[dim]),
  };
}

karat_status karat_opencl_enqueue_pool(karat_call *call) {
  const karat_pool_params *params = &call->params.pool;
  const int64_t outputs = karat_element_count(&call->outputs[0]);
  call->path = "empty";
  if (outputs == 0) return KARAT_OK;

  const int64_t channels = params->layout == KARAT_NHWC ? call->inputs[0].shape.at[3] : 1;
  const int64_t packs = karat_divide_up(channels, 4);
  const karat_pool_arguments pool = {.y = axis_of(call, 0),
                                     .x = axis_of(call, 1),
                                     .channels = channels,
                                     .count_include_pad = params->count_include_pad,
                                     .packs = karat_divisor_of((uint64_t)packs)};
  static const char *const kernels[2][2] = {{"max_by_plane", "max_by_pack"},
                                            {"average_by_plane", "average_by_pack"}};
  call->path = kernels[call->op == KARAT_AVG_POOL2D][channels > 1];
  const karat_launch launch = {
      .kernel = call->path,
      KARAT_ARGUMENTS(pool),
      .tensors = {karat_address_of(&call->inputs[0]), karat_address_of(&call->outputs[0]),
                  karat_address_of(&call->outputs[1])},
      .items = {0, outputs / channels * packs}};
  return karat_opencl_enqueue(call, launch) ? KARAT_OK : KARAT_FAILED;
}
