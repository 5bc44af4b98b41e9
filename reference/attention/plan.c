// ATT-1, ATT-2 and ATT-12.
#include "reference/plan.h"

#include <float.h>
#include <math.h>

static bool is_finite_f32(double value) { return fabs(value) <= FLT_MAX; }

static karat_status check_shared(karat_call *call, int64_t heads, int64_t key_heads) {
  const karat_attention_params *params = &call->params.attention;
  if (key_heads == 0 || heads % key_heads != 0)
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "q's heads must be a multiple of k's");
  if (!karat_is_optional(call, karat_ops[call->op].input_count - 1, KARAT_F32, KARAT_LIST(heads)))
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "sinks must have one f32 for each head of q");
  if (!is_finite_f32(params->scale))
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "scale must be a finite f32");
  if (params->softcap != 0 && !(params->softcap >= FLT_MIN && params->softcap <= FLT_MAX))
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "softcap must be 0 or a positive normal f32");
  if (params->window < 0 || (params->window > 0 && params->causal == KARAT_CAUSAL_NONE))
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "window must be 0, or positive with causal");
  return KARAT_OK;
}

static bool broadcasts_to(const karat_list *shape, karat_list whole) {
  bool fits = shape->length <= whole.length;
  for (int64_t i = 1; fits && i <= shape->length; i++) {
    const int64_t extent = shape->at[shape->length - i];
    fits = extent == 1 || extent == whole.at[whole.length - i];
  }
  return fits;
}

karat_status karat_plan_attention(karat_call *call) {
  const karat_dtype type = call->inputs[0].dtype;
  const int64_t *q = call->inputs[0].shape.at, *k = call->inputs[1].shape.at;
  const karat_tensor *mask = &call->inputs[3];
  if (!karat_is_float(type) || call->inputs[0].shape.length != 4)
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "q must be [B, Hq, Sq, D] of f32, f16 or bf16");
  if (!karat_tensor_is(&call->inputs[1], type, KARAT_LIST(q[0], KARAT_ANY, KARAT_ANY, q[3])))
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "k must be [B, Hk, Sk, D] of q's type");
  if (!karat_tensor_is(&call->inputs[2], type, KARAT_LIST(q[0], k[1], k[2], KARAT_ANY)))
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "v must be [B, Hk, Sk, Dv] of q's type");
  if (karat_has_input(call, 3) &&
      (mask->dtype != type || !broadcasts_to(&mask->shape, KARAT_LIST(q[0], q[1], q[2], k[2]))))
    return karat_refuse(call, KARAT_BAD_ARGUMENT,
                        "mask must have q's type, and broadcast to [B, Hq, Sq, Sk]");
  if (!karat_is_optional(call, 4, KARAT_I32, KARAT_LIST(q[0])))
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "key_lengths must be i32[B]");
  karat_describe(&call->outputs[0], type,
                 KARAT_LIST(q[0], q[1], q[2], call->inputs[2].shape.at[3]));
  karat_describe(&call->outputs[1], KARAT_F32, KARAT_LIST(q[0], q[1], q[2]));
  return check_shared(call, q[1], k[1]);
}

karat_status karat_plan_paged_attention(karat_call *call) {
  const karat_tensor *keys = &call->inputs[1], *table = &call->inputs[3];
  const karat_dtype type = call->inputs[0].dtype,
                    cache = keys->dtype == KARAT_F8_E4M3 ? KARAT_F8_E4M3 : type;
  const int64_t *q = call->inputs[0].shape.at, sequences = table->shape.at[0];
  if (!karat_is_float(type) || call->inputs[0].shape.length != 3)
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "q must be [tokens, Hq, D] of f32, f16 or bf16");
  if (!karat_tensor_is(keys, cache, KARAT_LIST(KARAT_ANY, KARAT_ANY, KARAT_ANY, q[2])) ||
      keys->shape.at[1] == 0)
    return karat_refuse(call, KARAT_BAD_ARGUMENT,
                        "k must be [pages, page size, Hk, D] of q's type or f8_e4m3, and a page "
                        "must hold a key");
  if (!karat_tensor_is(&call->inputs[2], cache, keys->shape))
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "v must have k's type and shape");
  if (!karat_tensor_is(table, KARAT_I32, KARAT_LIST(KARAT_ANY, KARAT_ANY)))
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "page_table must be i32[B, most pages]");
  if (!karat_tensor_is(karat_input(call, 4), KARAT_I32, KARAT_LIST(sequences + 1)))
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "query_starts must be i32[B + 1]");
  if (!karat_tensor_is(karat_input(call, 5), KARAT_I32, KARAT_LIST(sequences)))
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "key_lengths must be i32[B]");
  if (sequences == 0 && q[0] > 0)
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "page_table has no sequence for q's tokens");
  if (!is_finite_f32(call->params.attention.k_scale) ||
      !is_finite_f32(call->params.attention.v_scale))
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "k_scale and v_scale must be finite in f32");
  karat_describe(&call->outputs[0], type, call->inputs[0].shape);
  karat_describe(&call->outputs[1], KARAT_F32, KARAT_LIST(q[0], q[1]));
  return check_shared(call, q[1], keys->shape.at[2]);
}
