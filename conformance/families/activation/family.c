// The activations: what their calls are like, from which all of their cases are generated.
#include "conformance/families/activation/activation.h"
#include "conformance/generator/rows.h"

#define WITH_UP 3  // The inputs that have the output's shape, as a set.

static const karat_declaration activation = {
    .signature = "input:T[rows...,width] up:T[rows...,width]",
    // Every third has each type and each function.
    .types =
        "T=f32,F=silu T=f16,F=silu T=bf16,F=silu T=f16,F=gelu T=bf16,F=gelu T=f32,F=gelu "
        "T=bf16,F=gelu_tanh T=f32,F=gelu_tanh T=f16,F=gelu_tanh",
    .turns = 3,
    .dims = {{"rows", KARAT_BATCH, 0, 131072, 1}, {"width", KARAT_VECTOR, 0, 131072, 1}},
    .domains = {{"input", .values =
                              "bell_times2p1 patchwork spread tails bell_times2p-12 thousands "
                              "wide both_zeros tiny subnormal huge specials bits"},
                {"up", .values = "bell ones zero wide thousands subnormal"},
                {"function", .values = "F"}},
    .most_work = 1 << 20,
    .fill = karat_fill_activation,
    .rules = "ACT-4",
};

static const char *const errors[KARAT_STATUS_COUNT] = {[KARAT_BAD_ARGUMENT] = "ACT-5"};

static const char *rule_of(const karat_call *call) {
  return call->params.activation.function == KARAT_GELU ? "ACT-2" : "ACT-3";
}

static const karat_op_def ops[] = {
    {KARAT_ACTIVATION,
     "activation",
     {"ACT-1",
      {"ACT-4"},
      .layout = "ACT-1",
      .errors = errors,
      .bound = karat_activation_bound,
      .rule_of = rule_of},
     .declaration = &activation},
    {0},
};

static const karat_layer_text layers[] = {
    {"llama_3_8b_decode", "activation bf16 input=1x1x14336 up=1x1x14336 function=silu"},
    {"llama_2_7b_prefill", "activation f16 input=1x32x11008 up=1x32x11008 function=silu"},
    {"gemma_2b_prefill", "activation bf16 input=1x17x9216 up=1x17x9216 function=gelu_tanh"},
    {"gpt2_prefill", "activation f32 input=1x64x3072 function=gelu_tanh"},
    {"vit_base", "activation f16 input=1x197x3072 function=gelu"},
    {"yolo_stem", "activation f32 input=1x16x160x160 function=silu"},
    {0},
};

// Each code of a 16-bit type. In f32 that is every upper half, with a lower one of its own.
static void list_every_code(karat_sink *sink, const karat_schema *schema) {
  karat_setting setting = karat_usual_setting(schema);
  setting.sizes[0] = setting.sizes[1] = 256;
  setting.data[0] = "counting";
  for (setting.type = 0; schema->types[setting.type]; setting.type++) {
    karat_emit_setting(sink, &setting);
    const karat_setting alone = karat_without_optional(setting);
    karat_emit_setting(sink, &alone);
  }
}

static void list_small(karat_sink *sink) { karat_for_each_schema(sink, list_every_code); }

static void list_rows(karat_sink *sink, const karat_schema *schema) {
  static const int64_t widths[] = {512,   768,   1408,  2048,  2880,  3072,  3420,
                                   4096,  4304,  4864,  8192,  11008, 13824, 14336,
                                   18944, 28672, 29568, 53248, 0};
  karat_list_rows(sink, schema, widths, WITH_UP);
}

static void list_large(karat_sink *sink) {
  karat_list_declared_large(sink);
  karat_for_each_schema(sink, list_rows);
}

static void list_huge(karat_sink *sink) {
  karat_list_huge_rows(sink, karat_schema_of(ops), WITH_UP);
}

const karat_family_def karat_activation_family = {.id = KARAT_FAMILY_ACTIVATION,
                                                  .ops = ops,
                                                  KARAT_GENERATED_BESIDE(list_large, list_small),
                                                  .list_huge = list_huge,
                                                  .layers = layers,
                                                  .axes = karat_axes_of_rows,
                                                  .clues = karat_activation_clues,
                                                  .conventions = karat_activation_conventions};
