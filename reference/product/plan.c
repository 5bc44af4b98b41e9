// PROD-1, PROD-5 and PROD-10, for the matrix products.
#include "reference/plan.h"

#include "reference/quant/blocks.h"

#define REFUSE(...) karat_refuse(call, KARAT_BAD_ARGUMENT, __VA_ARGS__)

static bool is_byte(karat_dtype dtype) { return dtype == KARAT_I8 || dtype == KARAT_U8; }

karat_dtype karat_default_matmul_type(const karat_call *call) {
  return is_byte(call->inputs[0].dtype) ? KARAT_I32 : karat_default_cast_type(call);
}

static karat_status check_types(karat_call *call) {
  const karat_dtype a = call->inputs[0].dtype, output = call->params.matmul.dtype;
  if (!karat_is_float(a) && !karat_is_fp8(a) && !is_byte(a))
    return REFUSE("a must be f32, f16, bf16, a signed fp8 type, i8 or u8");
  const karat_dtype b = is_byte(a) ? KARAT_I8 : a;
  if (call->inputs[1].dtype != b) return REFUSE("b must be %s", karat_dtype_names[b]);
  if (karat_is_float(output)) return KARAT_OK;
  if (output != KARAT_I32 || !is_byte(a))
    return REFUSE("dtype must be f32, f16 or bf16, or i32 for integers");
  if (karat_has_input(call, 3) || karat_has_input(call, 4))
    return REFUSE("with a scale, dtype must be f32, f16 or bf16");
  return KARAT_OK;
}

static bool is_scale(const karat_call *call, int input, int64_t length) {
  return karat_is_optional(call, input, KARAT_F32, KARAT_LIST(length)) ||
         karat_tensor_is(karat_input(call, input), KARAT_F32, KARAT_LIST(1));
}

karat_status karat_plan_matmul(karat_call *call) {
  const karat_matmul_params *params = &call->params.matmul;
  const karat_tensor *a = &call->inputs[0], *b = &call->inputs[1];
  const karat_status status = check_types(call);
  if (status != KARAT_OK) return status;
  if (a->shape.length < 2 || b->shape.length < 2)
    return REFUSE("a and b must have a rank of at least 2");
  const int64_t m = karat_from_end(a, 2 - params->transpose_a),
                k = karat_from_end(a, 1 + params->transpose_a),
                n = karat_from_end(b, 1 + params->transpose_b);
  if (karat_from_end(b, 2 - params->transpose_b) != k)
    return REFUSE("k is %" PRId64 " in a, and %" PRId64 " in b", k,
                  karat_from_end(b, 2 - params->transpose_b));
  karat_list shape = {.length =
                          a->shape.length > b->shape.length ? a->shape.length : b->shape.length};
  for (int64_t place = 3; place <= shape.length; place++) {
    const int64_t ours = karat_from_end(a, place), theirs = karat_from_end(b, place);
    if (ours != theirs && ours != 1 && theirs != 1)
      return REFUSE("the batches of a and b cannot be broadcast");
    shape.at[shape.length - place] = ours == 1 ? theirs : ours;
  }
  shape.at[shape.length - 2] = m;
  shape.at[shape.length - 1] = n;
  if (!karat_is_optional(call, 2, params->dtype, KARAT_LIST(n)))
    return REFUSE("bias must be %s[%" PRId64 "]", karat_dtype_names[params->dtype], n);
  if (!is_scale(call, 3, m) || !is_scale(call, 4, n))
    return REFUSE("a_scale must be f32[1] or [m], and b_scale f32[1] or [n]");
  karat_describe(&call->outputs[0], params->dtype, shape);
  return KARAT_OK;
}

karat_status karat_plan_quantized_matmul(karat_call *call) {
  const karat_matmul_params *params = &call->params.matmul;
  const karat_tensor *a = &call->inputs[0];
  int64_t k = 0, a_k = a->shape.at[1];
  karat_status status = karat_check_blocks(call, params->format, 1, 2, &k);
  if (status != KARAT_OK) return status;
  if (karat_has_input(call, 4)) {
    status = karat_check_blocks(call, karat_format_of_a(call), 0, 4, &a_k);
    if (status != KARAT_OK) return status;
  } else if (!karat_is_float(a->dtype) || a->shape.length != 2) {
    return REFUSE("without a_scales, a must have rank 2, in f32, f16 or bf16");
  }
  if (a_k != k) return REFUSE("k is %" PRId64 " in a, and %" PRId64 " in b", a_k, k);
  if (!karat_is_float(params->dtype)) return REFUSE("dtype must be f32, f16 or bf16");
  karat_describe(&call->outputs[0], params->dtype,
                 KARAT_LIST(a->shape.at[0], call->inputs[1].shape.at[0]));
  return karat_check_tensor_scale(call, params->format, 3);
}
