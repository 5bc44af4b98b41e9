// The host's side of kernels/activation.cl and kernels/rope.cl.
#include "accelerated/opencl/families.h"
#include "accelerated/opencl/kernels/layer_arguments.h"
#include "accelerated/opencl/launch.h"
#include "reference/plan.h"

karat_status karat_opencl_enqueue_activation(karat_call *call) {
  const karat_tensor *input = &call->inputs[0];
  const karat_activation_arguments a = {.type = input->dtype,
                                        .count = karat_element_count(input),
                                        .function = call->params.activation.function};
  const karat_launch launch = {.kernel = "activate",
                               KARAT_ARGUMENTS(a),
                               .tensors = {karat_address_of(input), karat_input_address(call, 1),
                                           karat_address_of(&call->outputs[0])},
                               .items = {0, karat_divide_up(a.count, KARAT_LANES)}};
  return karat_opencl_enqueue_only(call, launch.kernel, launch);
}

karat_status karat_opencl_enqueue_rope(karat_call *call) {
  const karat_tensor *inputs = call->inputs;
  const int64_t *shape = inputs[0].shape.at, depth = shape[3], pairs = inputs[1].shape.at[1];
  const int64_t turning_items = karat_divide_up(pairs, KARAT_LANES);
  const int64_t items = turning_items + karat_divide_up(depth - 2 * pairs, KARAT_LANES);
  const karat_rope_arguments r = {.type = inputs[0].dtype,
                                  .depth = depth,
                                  .pairs = pairs,
                                  .interleaved = call->params.rope.interleaved,
                                  .turning_items = turning_items,
                                  .items = karat_divisor_of((uint64_t)items),
                                  .tokens = karat_divisor_of((uint64_t)shape[2]),
                                  .heads = karat_divisor_of((uint64_t)shape[1])};
  const karat_launch launch = {
      .kernel = "turn_pairs",
      KARAT_ARGUMENTS(r),
      .tensors = {karat_address_of(&inputs[0]), karat_address_of(&inputs[1]),
                  karat_address_of(&inputs[2]), karat_address_of(&inputs[3]),
                  karat_address_of(&call->outputs[0])},
      .items = {0, shape[0] * shape[1] * shape[2] * items}};
  return karat_opencl_enqueue_only(call, launch.kernel, launch);
}
