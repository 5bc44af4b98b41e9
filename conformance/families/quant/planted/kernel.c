// What the three operations share: their checks, and how their work is shared among threads.
#include "conformance/families/quant/planted/kernels.h"

static karat_status run_planted(karat_call *call) {
  karat_call checked = *call;
  if (karat_plan(&checked) != KARAT_OK) return KARAT_OK;  // A lenient plan has let it through.
  const karat_tensor *counted = call->op == KARAT_CAST       ? &call->inputs[0]
                                : call->op == KARAT_QUANTIZE ? &call->outputs[1]
                                                             : &call->inputs[1];
  int64_t count = karat_element_count(counted);
  const int64_t threads = karat_thread_count(call);
  if (IS(quant_shares_drop_remainder) && count > threads) count -= count % threads;
  if (IS(quant_grid_has_16_bits) && call->op != KARAT_CAST && counted->shape.at[0] > 65535)
    count = 65535 * counted->shape.at[1];
  if (IS(cast_count_in_int32)) count = karat_narrow(count);
  for (int64_t turn = 0; turn < threads; turn++) {
    (call->op == KARAT_CAST       ? karat_planted_cast
     : call->op == KARAT_QUANTIZE ? karat_planted_quantize
                                  : karat_planted_dequantize)(
        call, karat_share_of(karat_thread_at(call, turn, threads), threads, count));
  }
  return KARAT_OK;
}

static karat_status plan_planted(karat_call *call) {
  karat_call lenient = *call;
  karat_quant_params *params = &lenient.params.quant;
  int64_t *k = &lenient.inputs[0].shape.at[1];
  if (IS(cast_accepts_e8m0) && lenient.inputs[0].dtype == KARAT_F8_E8M0)
    lenient.inputs[0].dtype = KARAT_F8_E4M3;
  if (IS(quantize_accepts_half_block) && call->op == KARAT_QUANTIZE && *k % 16 == 0) *k -= *k % 32;
  if (IS(quantize_accepts_any_rule) && !karat_is_mx(params->format))
    params->scale_rule = KARAT_SCALE_FLOOR;
  if (IS(dequantize_accepts_bytes_as_scales) && lenient.inputs[1].dtype == KARAT_U8)
    lenient.inputs[1].dtype = karat_blocks_of(params->format)->scales;
  const karat_status status = karat_plan(call);
  if (status != KARAT_OK && karat_plan(&lenient) == KARAT_OK) {
    memcpy(call->outputs, lenient.outputs, sizeof call->outputs);
    return KARAT_OK;
  }
  if (IS(quantize_flattens_scales) && call->op == KARAT_QUANTIZE && status == KARAT_OK)
    call->outputs[1].shape = KARAT_LIST(karat_element_count(&call->outputs[1]));
  return status;
}

static void declare(karat_kernel *kernel) {
  kernel->strided = true;
  kernel->flushes_subnormals = IS(quant_declares_flushing);
}

const karat_planted_family karat_planted_quant = {plan_planted, run_planted, declare};
