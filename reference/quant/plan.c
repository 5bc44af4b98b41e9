// QUANT-4 and QUANT-8.
#include "reference/plan.h"

#include "reference/quant/blocks.h"

karat_dtype karat_default_cast_type(const karat_call *call) {
  return karat_is_float(call->inputs[0].dtype) ? call->inputs[0].dtype : KARAT_F32;
}

karat_status karat_plan_cast(karat_call *call) {
  const karat_dtype from = call->inputs[0].dtype, to = call->params.quant.dtype;
  if (!(karat_is_float(from) || karat_is_fp8(from)) || !(karat_is_float(to) || karat_is_fp8(to)))
    return karat_refuse(call, KARAT_BAD_ARGUMENT,
                        "input and dtype must each be f32, f16, bf16 or a signed fp8 type");
  karat_describe(&call->outputs[0], to, call->inputs[0].shape);
  return KARAT_OK;
}

karat_status karat_check_tensor_scale(karat_call *call, karat_block_format format, int input) {
  if (!karat_has_input(call, input)) return KARAT_OK;
  if (format != KARAT_NVFP4)
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "only nvfp4 has a tensor_scale");
  if (!karat_tensor_is(karat_input(call, input), KARAT_F32, KARAT_LIST(1)))
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "tensor_scale must be f32[1]");
  return KARAT_OK;
}

karat_status karat_plan_quantize(karat_call *call) {
  const karat_quant_params *params = &call->params.quant;
  const karat_blocks *blocks = karat_blocks_of(params->format);
  const karat_tensor *input = &call->inputs[0];
  const int64_t rows = input->shape.at[0], k = input->shape.at[1];
  if (!karat_is_float(input->dtype) || input->shape.length != 2)
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "input must have rank 2, in f32, f16 or bf16");
  if (k % blocks->length != 0)
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "a row must be whole blocks of %" PRId64,
                        blocks->length);
  if (params->scale_rule != KARAT_SCALE_FLOOR && !karat_is_mx(params->format))
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "only mxfp8 and mxfp4 have a scale_rule");
  karat_describe(&call->outputs[0], blocks->codes, KARAT_LIST(rows, k / blocks->per_byte));
  karat_describe(&call->outputs[1], blocks->scales, KARAT_LIST(rows, k / blocks->length));
  return karat_check_tensor_scale(call, params->format, 1);
}

karat_status karat_check_blocks(karat_call *call, karat_block_format format, int codes, int scales,
                                int64_t *k) {
  const karat_blocks *blocks = karat_blocks_of(format);
  const char *const *names = karat_ops[call->op].inputs;
  const karat_list *shape = &karat_input(call, codes)->shape;
  const int64_t bytes = blocks->length / blocks->per_byte;
  if (!karat_tensor_is(karat_input(call, codes), blocks->codes, KARAT_LIST(KARAT_ANY, KARAT_ANY)) ||
      shape->at[1] % bytes != 0 || shape->at[1] > INT64_MAX / blocks->per_byte)
    return karat_refuse(call, KARAT_BAD_ARGUMENT,
                        "%s must be rows of %s, in blocks of %" PRId64 " bytes", names[codes],
                        karat_dtype_names[blocks->codes], bytes);
  if (!karat_tensor_is(karat_input(call, scales), blocks->scales,
                       KARAT_LIST(shape->at[0], shape->at[1] / bytes)))
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "%s must be %s[%" PRId64 ", %" PRId64 "]",
                        names[scales], karat_dtype_names[blocks->scales], shape->at[0],
                        shape->at[1] / bytes);
  *k = shape->at[1] * blocks->per_byte;
  return KARAT_OK;
}

karat_status karat_plan_dequantize(karat_call *call) {
  const karat_quant_params *params = &call->params.quant;
  int64_t k = 0;
  const karat_status status = karat_check_blocks(call, params->format, 0, 1, &k);
  if (status != KARAT_OK) return status;
  if (!karat_is_float(params->dtype))
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "dtype must be f32, f16 or bf16");
  karat_describe(&call->outputs[0], params->dtype, KARAT_LIST(call->inputs[0].shape.at[0], k));
  return karat_check_tensor_scale(call, params->format, 2);
}
