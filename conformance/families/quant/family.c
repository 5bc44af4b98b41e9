// The casts and the block formats: what their calls are like.
#include "conformance/families/quant/quant.h"

// A pair of types, and whether it saturates, is a kernel of its own. Saturating where nothing
// finite can overflow, and a cast to the same type, are left to lists.c.
#define TO(from, to) "T=" from ",D=" to ",S=false "
#define BOTH(from, to) TO(from, to) "T=" from ",D=" to ",S=true "
#define TO_FP8(from) \
  BOTH(from, "f8_e4m3") BOTH(from, "f8_e5m2") BOTH(from, "f8_e4m3fnuz") BOTH(from, "f8_e5m2fnuz")
#define WIDENED(from) TO(from, "f32") TO(from, "f16") TO(from, "bf16")

static const karat_declaration cast = {
    .signature = "input:T[length...]",
    // clang-format off
    .types = BOTH("f32", "f16") BOTH("f32", "bf16") TO_FP8("f32")
             TO("f16", "f32") TO("f16", "bf16") TO_FP8("f16")
             TO("bf16", "f32") BOTH("bf16", "f16") TO_FP8("bf16")
             WIDENED("f8_e4m3") TO("f8_e4m3", "f8_e5m2") BOTH("f8_e4m3", "f8_e4m3fnuz")
             WIDENED("f8_e5m2") BOTH("f8_e5m2", "f8_e4m3") TO("f8_e5m2", "f8_e5m2fnuz")
             WIDENED("f8_e4m3fnuz") TO("f8_e4m3fnuz", "f8_e4m3")
             WIDENED("f8_e5m2fnuz") "T=f8_e5m2fnuz,D=f8_e5m2,S=false",
    // clang-format on
    .turns = 7,
    .dims = {{"length", KARAT_VECTOR, 0, 1 << 21, 1}},
    .domains = {{"input", .values = "mixed midpoints near_midpoints bell overflows bits specials "
                                    "subnormal both_zeros nan"},
                {"dtype", "D", "f64 i8 i32 f8_e8m0"},
                {"saturate", .values = "S"}},
    .most_work = 1 << 21,
    .rules = "QUANT-1 QUANT-3",
    .fill = karat_fill_cast,
};

#define MX(type, format)                                                                 \
  "T=" type ",F=" format ",R=floor T=" type ",F=" format ",R=rceil T=" type ",F=" format \
  ",R=even T=" type ",F=" format ",R=ceil "
#define OTHER(type, format) "T=" type ",F=" format ",R=floor"
#define FORMATS(type)  \
  OTHER(type, "nvfp4") \
  " " MX(type, "mxfp8") MX(type, "mxfp4") OTHER(type, "q8_0") " " OTHER(type, "q4_0")

static const karat_declaration quantize = {
    .signature =
        "input:T[rows,blocks*32]@format=mxfp8 input:T[rows,blocks*32]@format=mxfp4 "
        "input:T[rows,blocks*16]@format=nvfp4 input:T[rows,blocks*32]@format=q8_0 "
        "input:T[rows,blocks*32]@format=q4_0 tensor_scale:f32[1]@format=nvfp4",
    .types = FORMATS("f32") " " FORMATS("f16") " " FORMATS("bf16"),
    .turns = 7,
    .dims = {{"rows", KARAT_BATCH, 0, 65537, 1}, {"blocks", KARAT_VECTOR, 0, 4097, 1}},
    .domains = {{"input", .values = "bell_by_block ties edges peaks zero_blocks special_blocks "
                                    "integers negative wide bell_times2p-12 both_zeros subnormal "
                                    "tiny huge"},
                {"tensor_scale", .values = "fitted ones ones_times2p-3 offset_times2p-9"},
                {"format", .values = "F"},
                {"scale_rule", .values = "R"}},
    .unit = 32,
    .most_work = 1 << 21,
    .rules = "QUANT-1",
    .fill = karat_fill_quantize,
};

#define INTO(format) "F=" format ",D=f32 F=" format ",D=f16 F=" format ",D=bf16"

static const karat_declaration dequantize = {
    .signature =
        "input:f8_e4m3[rows,blocks*32]@format=mxfp8 scales:f8_e8m0[rows,blocks]@format=mxfp8 "
        "input:u8[rows,blocks*16]@format=mxfp4 scales:f8_e8m0[rows,blocks]@format=mxfp4 "
        "input:u8[rows,blocks*8]@format=nvfp4 scales:f8_e4m3[rows,blocks]@format=nvfp4 "
        "input:i8[rows,blocks*32]@format=q8_0 scales:f16[rows,blocks]@format=q8_0 "
        "input:u8[rows,blocks*16]@format=q4_0 scales:f16[rows,blocks]@format=q4_0 "
        "tensor_scale:f32[1]@format=nvfp4",
    .types = INTO("nvfp4") " " INTO("mxfp8") " " INTO("mxfp4") " " INTO("q8_0") " " INTO("q4_0"),
    .turns = 3,
    .dims = {{"rows", KARAT_BATCH, 0, 65537, 1}, {"blocks", KARAT_VECTOR, 0, 4097, 1}},
    .domains = {{"input", .values = "codes bits"},
                {"scales", .values = "usual extremes bits"},
                {"tensor_scale", .values = "offset_times2p-9 ones offset_times2p-22 thousands"},
                {"format", .values = "F"},
                {"dtype", "D", "f64 i8 f8_e4m3"}},
    .unit = 32,
    .most_work = 1 << 21,
    .rules = "QUANT-1",
    .fill = karat_fill_dequantize,
};

static const char *const errors[KARAT_STATUS_COUNT] = {[KARAT_BAD_ARGUMENT] = "QUANT-8"};

static bool has_4_bits(const karat_call *call) {
  return karat_blocks_of(call->params.quant.format)->per_byte == 2;
}
static bool is_mx(const karat_call *call) { return karat_is_mx(call->params.quant.format); }
static bool is_gguf(const karat_call *call) { return call->params.quant.format >= KARAT_Q8_0; }
static bool is_to_fp8(const karat_call *call) { return karat_is_fp8(call->params.quant.dtype); }
static bool is_from_fp8(const karat_call *call) { return karat_is_fp8(call->inputs[0].dtype); }

static const karat_flag cast_flags[] = {
    {"the output is fp8", is_to_fp8}, {"the input is fp8", is_from_fp8}, {0}};
static const karat_flag format_flags[] = {{"the codes have 4 bits", has_4_bits},
                                          {"format is mxfp8 or mxfp4", is_mx},
                                          {"format is q8_0 or q4_0", is_gguf},
                                          {0}};

static const karat_op_def ops[] = {
    {KARAT_CAST,
     "quant",
     {"QUANT-2", {"QUANT-2"}, .errors = errors},
     .declaration = &cast,
     .flags = cast_flags},
    {KARAT_QUANTIZE,
     "quant",
     {"QUANT-4",
      {"QUANT-6", "QUANT-5"},
      .layout = "QUANT-4",
      .errors = errors,
      .bound = karat_quantize_bound},
     .declaration = &quantize,
     .flags = format_flags},
    {KARAT_DEQUANTIZE,
     "quant",
     {"QUANT-4",
      {"QUANT-7"},
      .layout = "QUANT-4",
      .errors = errors,
      .truth = karat_dequantize_truth},
     .declaration = &dequantize,
     .flags = format_flags},
    {0},
};

// A layer of weights is one projection, or the rows of it that one of several devices holds.
static const karat_layer_text layers[] = {
    {"llama_8b_activations", "cast bf16 input=1x128x4096 dtype=f8_e4m3 saturate=true"},
    {"llama_8b_cache", "cast f8_e4m3 input=1x333x8x128 dtype=bf16"},
    {"whisper_encoder", "cast f32 input=1x1500x384 dtype=f16"},
    {"resnet_stem", "cast f32 input=1x64x112x112 dtype=bf16"},
    {"llama_8b_decode", "quantize f32 input=1x4096 format=q8_0"},
    {"llama_8b_prefill", "quantize bf16 input=128x4096 format=mxfp8 scale_rule=rceil"},
    {"llama_8b_down", "quantize bf16 input=33x14336 tensor_scale=1 format=nvfp4"},
    {"qwen_7b_down", "quantize bf16 input=5x18944 format=mxfp4 scale_rule=even"},
    {"qwen_0.5b_query", "quantize f16 input=896x896 format=q4_0"},
    {"llama_8b_key", "dequantize u8 input=256x2048 format=q4_0 dtype=f16"},
    {"whisper_mlp", "dequantize i8 input=1536x384 format=q8_0"},
    {"gpt_oss_expert", "dequantize u8 input=360x1440 format=mxfp4 dtype=bf16"},
    {"qwen_7b_key", "dequantize u8 input=128x1792 tensor_scale=1 format=nvfp4 dtype=bf16"},
    {"qwen_0.5b_output", "dequantize f8_e4m3 input=896x896 format=mxfp8 dtype=bf16"},
    {0},
};

// The scales of dequantize follow from its codes.
static void complete(karat_call *call) {
  if (call->op != KARAT_DEQUANTIZE) return;
  const karat_blocks *blocks = karat_blocks_of(call->params.quant.format);
  const karat_list *codes = &call->inputs[0].shape;
  karat_imply(&call->inputs[1], blocks->scales,
              codes->length == 2
                  ? KARAT_LIST(codes->at[0], codes->at[1] / (blocks->length / blocks->per_byte))
                  : KARAT_LIST(0, 0));
}

static const karat_axes *axes(const karat_call *call, bool of_output) {
  (void)of_output;
  return call->op == KARAT_CAST ? &karat_any_axes : &karat_row_axes;
}

const karat_family_def karat_quant_family = {
    .id = KARAT_FAMILY_QUANT,
    .ops = ops,
    KARAT_GENERATED_BESIDE(karat_list_large_quant, karat_list_quant),
    .list_huge = karat_list_huge_quant,
    .layers = layers,
    .complete = complete,
    .axes = axes,
    .clues = karat_quant_clues,
    .conventions = karat_quant_conventions};
