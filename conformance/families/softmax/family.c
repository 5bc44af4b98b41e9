// Softmax: what its calls are like, from which all of its cases are generated.
#include "conformance/families/softmax/softmax.h"
#include "conformance/generator/rows.h"

static const karat_declaration softmax = {
    .signature = "input:T[rows...,width]",
    .types = "T=f32,L=false T=f16,L=false T=bf16,L=false T=f32,L=true T=f16,L=true T=bf16,L=true",
    .dims = {{"rows", KARAT_BATCH, 0, 131072, 1}, {"width", KARAT_REDUCED, 0, 262145, 1}},
    .domains = {{"input", .values = "logits zero patchwork peak few masked padded empty far_below "
                                    "far_above climbing sinking ties bell thousands wide subnormal "
                                    "lowest huge specials"},
                {"scale", "1 0.125 0.08838834764831845 1.4285714285714286 20",
                 "inf -inf nan -1e39 3.402823466385289e38 3.4028234663852886e38"},
                {"log", .values = "L"}},
    .most_work = 1 << 20,
    .rules = "SOFT-2",
    .fill = karat_fill_softmax,
};

static const char *const errors[KARAT_STATUS_COUNT] = {[KARAT_BAD_ARGUMENT] = "SOFT-5"};

static const char *rule_of(const karat_call *call) {
  return call->params.softmax.log ? "SOFT-4" : "SOFT-3";
}

static const karat_op_def ops[] = {
    {KARAT_SOFTMAX,
     "softmax",
     {"SOFT-1",
      {"SOFT-3"},
      .layout = "SOFT-1",
      .errors = errors,
      .bound = karat_softmax_bound,
      .rule_of = rule_of},
     .declaration = &softmax},
    {0},
};

static const karat_layer_text layers[] = {
    {"gpt2_vocabulary", "softmax f32 input=4x50257"},
    {"llama_3_sampling", "softmax f32 input=2x128256 scale=1.4285714285714286"},
    {"qwen_log_probabilities", "softmax bf16 input=2x151936 log=true"},
    {"gemma_3_vocabulary", "softmax bf16 input=1x262144"},
    {"bert_scores", "softmax f16 input=1x12x128x128 scale=0.125"},
    {"vit_scores", "softmax f16 input=1x3x197x197 scale=0.125"},
    {"llama_decode_scores", "softmax f32 input=1x32x1x4096 scale=0.08838834764831845"},
    {"mixtral_router", "softmax f32 input=4096x8"},
    {"imagenet_classes", "softmax f32 input=64x1000 log=true"},
    {0},
};

// A scale of 0 or below, on scores for which it does not matter which one is taken as the largest.
static void list_other_scales(karat_sink *sink, const karat_schema *schema) {
  karat_setting setting = karat_usual_setting(schema);
  setting.data[0] = "bell";
  KARAT_EACH(width, 37, 64, 1000) {
    karat_set_size(&setting, 1, width);
    for (int i = 0; i < 2; i++) {
      setting.values[0] = i ? "0" : "-0.5";
      karat_emit_in_each_type(sink, setting);
    }
  }
}

static void list_small(karat_sink *sink) { karat_for_each_schema(sink, list_other_scales); }

static void list_rows(karat_sink *sink, const karat_schema *schema) {
  static const int64_t widths[] = {
      8,     10,    16,    32,    49,     60,     64,     77,     128,    160,    197,   256,
      384,   512,   577,   1000,  1024,   1500,   2048,   4096,   8192,   16384,  30522, 32000,
      32768, 50257, 50304, 65536, 100352, 128256, 151936, 201088, 256000, 262144, 0};
  karat_list_rows(sink, schema, widths, 1);
}

static void list_large(karat_sink *sink) {
  karat_list_declared_large(sink);
  karat_for_each_schema(sink, list_rows);
}

static void list_huge(karat_sink *sink) { karat_list_huge_rows(sink, karat_schema_of(ops), 1); }

const karat_family_def karat_softmax_family = {.id = KARAT_FAMILY_SOFTMAX,
                                               .ops = ops,
                                               KARAT_GENERATED_BESIDE(list_large, list_small),
                                               .list_huge = list_huge,
                                               .layers = layers,
                                               .axes = karat_axes_of_rows,
                                               .clues = karat_softmax_clues,
                                               .conventions = karat_softmax_conventions};
