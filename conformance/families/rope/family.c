// Rotary position embedding. The declaration gives the kinds of data, the malformed calls and the
// cases of a user's call. Heads have sizes that it cannot say, so schedule.c lists most cases.
#include "conformance/families/rope/rope.h"

static const karat_declaration rope = {
    .signature =
        "input:T[batch,heads,tokens,pairs*2] cos:f32[tokens+67,pairs] "
        "sin:f32[tokens+67,pairs] positions:i32[batch,tokens]",
    .types = "f32 f16 bf16",
    .dims = {{"batch", KARAT_BATCH, 0, 64, 1},
             {"heads", KARAT_BATCH, 0, 128, 1},
             {"tokens", KARAT_BATCH, 0, 4096, 1},
             {"pairs", KARAT_VECTOR, 0, 256, 1}},
    .domains = {{"input", .values = "bell_by_row integers thousands wide cancel both_zeros tiny "
                                    "subnormal huge specials"},
                {"cos", .values = "angles scaled poisoned bell"},
                {"sin", .values = KARAT_SAME},
                {"positions", .values = "continued packed scattered from_zero last padded"}},
    .rules = "ROPE-2",
    .fill = karat_fill_rope,
    .has_short_ids = true,
    .mend = karat_mend_rope,
};

static const char *const errors[KARAT_STATUS_COUNT] = {[KARAT_BAD_ARGUMENT] = "ROPE-5"};

static bool is_partial(const karat_call *call) {
  return call->inputs[0].shape.length == 4 && call->inputs[KARAT_COS].shape.length == 2 &&
         2 * call->inputs[KARAT_COS].shape.at[1] < call->inputs[0].shape.at[3];
}

static const karat_flag flags[] = {{"only a part of each head turns", is_partial}, {0}};

static const karat_op_def ops[] = {
    {KARAT_ROPE,
     "rope",
     {"ROPE-1", {"ROPE-3"}, .layout = "ROPE-1", .errors = errors, .bound = karat_rope_bound},
     .declaration = &rope,
     .flags = flags},
    {0},
};

static const karat_layer_text layers[] = {
    {"llama_3_8b_prefill", "rope bf16 input=1x32x128x128 cos=8192x64"},
    {"llama_3_8b_decode", "rope bf16 input=16x8x1x128 cos=8192x64"},
    {"llama_3.2_long_context", "rope bf16 input=2x8x16x64 cos=131200x32"},
    {"qwen_7b_batch", "rope f16 input=3x28x45x128 cos=4096x64"},
    {"gemma_2b_prefill", "rope bf16 input=1x8x100x256 cos=2048x128"},
    {"phi_2", "rope f16 input=1x32x77x80 cos=2048x16"},
    {"gpt_neox_20b", "rope f16 input=2x64x20x96 cos=2048x12"},
    {"gpt_j", "rope f32 input=1x16x64x256 cos=2048x32 interleaved=true"},
    {"deepseek_v3_decode", "rope bf16 input=8x128x1x64 cos=4096x32 interleaved=true"},
    {0},
};

static void complete(karat_call *call) {
  const karat_list *input = &call->inputs[0].shape;
  call->inputs[KARAT_COS].dtype = KARAT_F32;
  karat_imply(&call->inputs[KARAT_SIN], KARAT_F32, call->inputs[KARAT_COS].shape);
  karat_imply(&call->inputs[KARAT_POSITIONS], KARAT_I32,
              input->length == 4 ? KARAT_LIST(input->at[0], input->at[2]) : KARAT_LIST(0, 0));
}

static const karat_axes *axes(const karat_call *call, bool of_output) {
  static const karat_axes heads = {4,
                                   {{"batch", "sequence", 0},
                                    {"heads", "head", 1},
                                    {"tokens", "token", 2},
                                    {"head size", "channel", 3}}};
  (void)call, (void)of_output;
  return &heads;
}

const karat_family_def karat_rope_family = {.id = KARAT_FAMILY_ROPE,
                                            .ops = ops,
                                            .lists = {karat_list_ropes},
                                            .list_large = karat_list_large_ropes,
                                            .list_huge = karat_list_huge_ropes,
                                            .list_typical = karat_list_declared_typical,
                                            .draw = karat_draw_rope,
                                            .draw_large = karat_draw_large_rope,
                                            .vary = karat_vary_declared,
                                            .layers = layers,
                                            .complete = complete,
                                            .axes = axes,
                                            .clues = karat_rope_clues,
                                            .conventions = karat_rope_conventions};
