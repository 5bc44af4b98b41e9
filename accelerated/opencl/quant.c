// The host's side of kernels/quant.cl.
#include "accelerated/opencl/codes.h"
#include "accelerated/opencl/families.h"
#include "accelerated/opencl/launch.h"
#include "reference/plan.h"

static karat_status cast(karat_call *call) {
  const karat_tensor *input = &call->inputs[0], *output = &call->outputs[0];
  const karat_cast_arguments c = {.from = input->dtype,
                                  .to = output->dtype,
                                  .count = karat_element_count(input),
                                  .saturate = call->params.quant.saturate};
  const karat_launch launch = {.kernel = "cast_vectors",
                               KARAT_ARGUMENTS(c),
                               .tensors = {karat_address_of(input), karat_address_of(output)},
                               .items = {0, karat_divide_up(c.count, KARAT_LANES)}};
  return karat_opencl_enqueue_only(call, launch.kernel, launch);
}

karat_status karat_opencl_enqueue_quant(karat_call *call) {
  if (call->op == KARAT_CAST) return cast(call);
  const karat_quant_params *params = &call->params.quant;
  const bool to_codes = call->op == KARAT_QUANTIZE;
  const karat_tensor *numbers = to_codes ? call->inputs : call->outputs;
  const karat_tensor *codes = to_codes ? call->outputs : call->inputs, *scales = codes + 1;
  const karat_block_arguments b = {.numbers = numbers->dtype,
                                   .codes = karat_type_of_codes(params->format),
                                   .scales = scales->dtype,
                                   .vectors = karat_blocks_of(params->format)->length / KARAT_LANES,
                                   .scale_rule = params->scale_rule};
  const karat_launch launch = {
      .kernel = to_codes ? "quantize_blocks" : "dequantize_vectors",
      KARAT_ARGUMENTS(b),
      .tensors = {karat_address_of(numbers), karat_address_of(codes), karat_address_of(scales),
                  karat_input_address(call, to_codes ? 1 : 2)},
      .items = {0, karat_element_count(scales) * (to_codes ? 1 : b.vectors)}};
  return karat_opencl_enqueue_only(call, launch.kernel, launch);
}
