// Faults of optimised casts.
#include "conformance/planted/blind/blind.h"

// The standard library.
#include <math.h>

static bool is_8_bits(karat_dtype type) { return karat_dtype_size(type) == 1; }

// The right cast of `count` elements, from one index of the input to one of the output.
static karat_status cast_range(const karat_call *call, int64_t from, int64_t to, int64_t count) {
  karat_call part = *call;
  karat_tensor *input = &part.inputs[0], *output = &part.outputs[0];
  input->shape = output->shape = (karat_list){.length = 1, .at = {count}};
  input->data = (char *)input->data + (size_t)from * karat_dtype_size(input->dtype);
  output->data = (char *)output->data + (size_t)to * karat_dtype_size(output->dtype);
  return karat_reference_run(&part);
}

static uint8_t fp8_of(const karat_quant_params *p, float value) {
  return karat_minifloat_from_f32(karat_minifloat_of(p->dtype), value, p->saturate);
}

// The vector path from f32 to e5m2 narrows to f16 with the hardware's instruction, and then rounds
// the low byte away. The first rounding makes a tie of a number that was just beside one.
BLIND_RUN(e5m2_vectors_round_through_f16) {
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || call->inputs[0].dtype != KARAT_F32 ||
      call->params.quant.dtype != KARAT_F8_E5M2)
    return status;
  uint8_t *codes = call->outputs[0].data;
  const int64_t body = karat_element_count(&call->inputs[0]) / 64 * 64;
  for (int64_t i = 0; i < body; i++)
    codes[i] = fp8_of(&call->params.quant, karat_round(KARAT_F16, karat_load(&call->inputs[0], i)));
  return status;
}

// The vector path to bf16 sets the quiet bit of the NaN lanes before the rounding addition instead
// of blending after it. A full payload, as in the NaN that a GPU computes, carries into the sign.
BLIND_RUN(bf16_rounding_carries_out_of_full_nan) {
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || call->inputs[0].dtype != KARAT_F32 ||
      call->params.quant.dtype != KARAT_BF16 || call->params.quant.saturate)
    return status;
  const float *input = call->inputs[0].data;
  uint16_t *output = call->outputs[0].data;
  const int64_t body = karat_element_count(&call->inputs[0]) / 32 * 32;
  for (int64_t i = 0; i < body; i++) {
    const uint32_t bits = karat_f32_bits(input[i]) | (isnan(input[i]) ? 0x400000u : 0);
    output[i] = (uint16_t)karat_shift_rounding(bits, 16);
  }
  return status;
}

// A 16-bit tensor that is large enough to pay for it goes to fp8 through a table of all 65,536
// inputs. The table is kept for the next call, under a key that has both types but not `saturate`.
BLIND_RUN(cached_fp8_table_ignores_saturate) {
  static uint8_t table[65536];
  static karat_dtype table_from = KARAT_F32, table_to = KARAT_F32;
  const karat_dtype from = call->inputs[0].dtype, to = call->params.quant.dtype;
  const int64_t count = karat_element_count(&call->inputs[0]);
  if (karat_dtype_size(from) != 2 || !is_8_bits(to) || count < 65536)
    return karat_reference_run(call);
  if (from != table_from || to != table_to) {
    for (int i = 0; i < 65536; i++) {
      const uint16_t bits = (uint16_t)i;
      const float x = from == KARAT_F16 ? karat_f32_from_f16(bits) : karat_f32_from_bf16(bits);
      table[i] = fp8_of(&call->params.quant, x);
    }
    table_from = from;
    table_to = to;
  }
  const uint16_t *input = call->inputs[0].data;
  uint8_t *codes = call->outputs[0].data;
  for (int64_t i = 0; i < count; i++) codes[i] = table[input[i]];
  return KARAT_OK;
}

// The launch is limited to 65,535 blocks of 256 threads, but the kernel for casts to fp8 has no
// loop over the grid. So it leaves out the last 256 elements of a 4096x4096 matrix.
BLIND_RUN(capped_grid_has_no_stride_loop) {
  const int64_t reach = INT64_C(65535) * 256;
  if (!is_8_bits(call->params.quant.dtype) || karat_element_count(&call->inputs[0]) <= reach)
    return karat_reference_run(call);
  return cast_range(call, 0, 0, reach);
}

// An f32 output of 4 MiB or more is widened with streaming stores, after a scalar head that reaches
// a cache line's start. The head advances the output's pointer, but not the input's.
BLIND_RUN(streaming_head_leaves_source_behind) {
  const int64_t count = karat_element_count(&call->inputs[0]);
  if (call->inputs[0].dtype == KARAT_F32 || call->params.quant.dtype != KARAT_F32 ||
      count < 1 << 20)
    return karat_reference_run(call);
  const int64_t head = (int64_t)(-(uintptr_t)call->outputs[0].data % 64 / sizeof(float));
  const karat_status status = cast_range(call, 0, 0, head);
  return status == KARAT_OK ? cast_range(call, 0, head, count - head) : status;
}

// The packed path to saturated e4m3fnuz doubles each number, uses the hardware's conversion to
// e4m3, whose bias is one less, and mends -0 and NaN. But e4m3 ends a code early, at 224.
BLIND_RUN(fnuz_made_with_the_ocp_instruction) {
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || karat_dtype_size(call->inputs[0].dtype) != 2 ||
      call->params.quant.dtype != KARAT_F8_E4M3FNUZ || !call->params.quant.saturate)
    return status;
  uint8_t *codes = call->outputs[0].data;
  const int64_t body = karat_element_count(&call->inputs[0]) / 16 * 16;
  for (int64_t i = 0; i < body; i++) {
    const float x = karat_load(&call->inputs[0], i);
    const uint8_t code = karat_minifloat_from_f32(karat_minifloat_of(KARAT_F8_E4M3), 2 * x, true);
    codes[i] = code == 0x80 ? 0 : code;
    if (isnan(x)) codes[i] = 0x80;
  }
  return status;
}
