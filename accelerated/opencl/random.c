// The host's side of kernels/random.cl.
#include "accelerated/opencl/families.h"
#include "accelerated/opencl/launch.h"
#include "reference/plan.h"

karat_status karat_opencl_enqueue_random(karat_call *call) {
  static const char *const kernels[] = {
      [KARAT_PHILOX_BLOCK] = "philox_block",
      [KARAT_RANDOM_BITS] = "fill_bits",
      [KARAT_RANDOM_INT] = "fill_int",
      [KARAT_RANDOM_UNIFORM] = "fill_uniform",
      [KARAT_RANDOM_NORMAL] = "fill_normal",
      [KARAT_RANDOM_TRUNCATED_NORMAL] = "fill_truncated_normal",
  };
  const karat_random_params *params = &call->params.random;
  const karat_tensor *output = &call->outputs[0], *next_counter = &call->outputs[1];
  const int64_t values = karat_element_count(output);
  const bool wide = karat_dtype_size(output->dtype) == 8;
  const karat_fill_arguments fill = {
      .values = values,
      .length = wide ? 2 * values : values,
      .wide = wide,
      .minval = params->minval,
      .range = karat_divisor_of((uint64_t)params->maxval - (uint64_t)params->minval),  // RAND-5.
  };
  int64_t groups = karat_divide_up(fill.length, 4);
  // RAND-11 holds for an empty fill too.
  if (groups == 0 && call->op != KARAT_PHILOX_BLOCK && next_counter->buffer) groups = 1;

  call->path = kernels[call->op];
  const karat_launch launch = {
      .kernel = call->path,
      KARAT_ARGUMENTS(fill),
      .tensors = {karat_address_of(&call->inputs[0]), karat_address_of(&call->inputs[1]),
                  karat_address_of(output), karat_address_of(next_counter)},
      .items = {0, groups}};
  return karat_opencl_enqueue(call, launch) ? KARAT_OK : KARAT_FAILED;
}
