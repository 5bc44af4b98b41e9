// The host's side of kernels/norm.cl and kernels/softmax.cl.
#include "accelerated/opencl/families.h"
#include "accelerated/opencl/kernels/layer_arguments.h"
#include "accelerated/opencl/launch.h"
#include "reference/plan.h"

static bool holds(int64_t team, int64_t width) {
  return team * KARAT_STAGED_VECTORS * KARAT_LANES >= width;
}

karat_status karat_opencl_enqueue_rows(karat_call *call) {
  const karat_tensor *input = &call->inputs[0];
  const int64_t width = input->shape.at[input->shape.length - 1];
  karat_row_arguments r = {.type = input->dtype,
                           .rows = karat_element_count(input) / width,
                           .width = width,
                           .centred = call->op == KARAT_LAYER_NORM};
  // The smallest team that has the whole row in local memory.
  int64_t team = 1;
  for (; team < KARAT_SUMMING_ITEMS || (team < KARAT_GROUP_SIZE && !holds(team, width)); team *= 2)
    r.team_bits++;

  karat_launch launch = {
      KARAT_ARGUMENTS(r), .tensors = {karat_address_of(input), karat_address_of(&call->outputs[0])},
      .items = {0, karat_divide_up(r.rows, KARAT_GROUP_SIZE / team) * KARAT_GROUP_SIZE},
      .whole_groups = true};
  if (call->op == KARAT_SOFTMAX) {
    launch.kernel = "softmax_rows";
    r.scale = (float)call->params.softmax.scale;
    r.logarithm = call->params.softmax.log;
  } else {
    launch.kernel = "norm_rows";
    r.epsilon = (float)call->params.norm.epsilon;
    launch.tensors[2] = karat_input_address(call, 1);
    if (r.centred) launch.tensors[3] = karat_input_address(call, 2);
  }
  return karat_opencl_enqueue_only(call, holds(team, width) ? "local rows" : "long rows", launch);
}
