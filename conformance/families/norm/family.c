// The norms: what their calls are like, from which all of their cases are generated.
#include "conformance/families/norm/norm.h"
#include "conformance/generator/rows.h"

#define EPSILONS                      \
  "epsilon", "1e-5 1e-6 1e-12 0.5 0", \
      "-1e-5 inf nan 1e39 3.402823466385289e38 3.4028234663852886e38"

static const karat_declaration rms_norm = {
    .signature = "input:T[rows...,width] weight:T[width]",
    .types = "f32 f16 bf16",
    .dims = {{"rows", KARAT_BATCH, 0, 131072, 1}, {"width", KARAT_REDUCED, 0, 131072, 1}},
    // Rows of other sizes show whose sum was taken, and small ones where epsilon goes.
    .domains =
        {{"input",
          .values =
              "bell_by_row integers bell bell_times2p-9 offset thousands relu "
              "negative rising wide cancel ones zero both_zeros tiny subnormal bell_times2p-70 "
              "bell_times2p60 huge specials"},
         {"weight", .values = "bell offset ones zero wide subnormal"},
         {EPSILONS}},
    .most_work = 1 << 20,
    .rules = "NORM-2",
    .fill = karat_fill_norm,
};

static const karat_declaration layer_norm = {
    .signature = "input:T[rows...,width] weight:T[width] bias:T[width]",
    .types = "f32 f16 bf16",
    .dims = {{"rows", KARAT_BATCH, 0, 131072, 1}, {"width", KARAT_REDUCED, 0, 131072, 1}},
    .domains = {{"input",
                 .values = "shifted large_mean patchwork sparse outlier steps constant integers "
                           "bell_times2p-9 thousands relu rising wide cancel zero tiny subnormal "
                           "bell_times2p-70 bell_times2p50 huge specials"},
                {"weight", .values = "bell offset ones zero wide subnormal"},
                {"bias", .values = "bell zero bell_times2p-9 thousands"},
                {EPSILONS}},
    .most_work = 1 << 20,
    .rules = "NORM-2 NORM-3 NORM-5",
    .fill = karat_fill_norm,
};

static const char *const errors[KARAT_STATUS_COUNT] = {[KARAT_BAD_ARGUMENT] = "NORM-4"};

static const char *rule_of_layer_norm(const karat_call *call) {
  return karat_has_input(call, 2) ? "NORM-6" : "NORM-3";
}

static const karat_op_def ops[] = {
    {KARAT_RMS_NORM,
     "norm",
     {"NORM-1", {"NORM-3"}, .layout = "NORM-1", .errors = errors, .bound = karat_norm_bound},
     .declaration = &rms_norm},
    {KARAT_LAYER_NORM,
     "norm",
     {"NORM-1",
      {"NORM-3"},
      .layout = "NORM-1",
      .errors = errors,
      .bound = karat_norm_bound,
      .rule_of = rule_of_layer_norm},
     .declaration = &layer_norm},
    {0},
};

static const karat_layer_text layers[] = {
    {"llama_7b_decode", "rms_norm bf16 input=1x1x4096 weight=4096 epsilon=1e-5"},
    {"llama_7b_prefill", "rms_norm bf16 input=1x128x4096 weight=4096 epsilon=1e-5"},
    {"llama_70b_batch", "rms_norm bf16 input=32x1x8192 weight=8192 epsilon=1e-5"},
    {"llama_405b_decode", "rms_norm bf16 input=4x1x16384 weight=16384 epsilon=1e-5"},
    {"qwen_0.5b_prefill", "rms_norm bf16 input=1x333x896 weight=896 epsilon=1e-6"},
    {"qwen_7b_batch", "rms_norm bf16 input=7x9x3584 weight=3584 epsilon=1e-6"},
    {"qwen_heads", "rms_norm bf16 input=1x77x32x128 weight=128 epsilon=1e-6"},
    {"gemma_2b_prefill", "rms_norm bf16 input=1x100x2304 epsilon=1e-6"},
    {"t5_small", "rms_norm f32 input=8x64x512 weight=512 epsilon=1e-6"},
    {"gpt2_prefill", "layer_norm f32 input=1x256x768 weight=768 bias=768 epsilon=1e-5"},
    {"gpt3_decode", "layer_norm f16 input=4x1x12288 weight=12288 bias=12288 epsilon=1e-5"},
    {"bert_large", "layer_norm f16 input=2x128x1024 weight=1024 bias=1024 epsilon=1e-12"},
    {"vit_base", "layer_norm bf16 input=2x197x768 weight=768 bias=768 epsilon=1e-6"},
    {"swin_tiny", "layer_norm f32 input=1x56x56x96 weight=96 bias=96 epsilon=1e-5"},
    {"whisper_tiny", "layer_norm f16 input=1x1500x384 weight=384 bias=384 epsilon=1e-5"},
    {"command_r_decode", "layer_norm bf16 input=8x1x8192 weight=8192 epsilon=1e-5"},
    {"dit_xl", "layer_norm bf16 input=1x256x1152 epsilon=1e-6"},
    {0},
};

static void list_rows(karat_sink *sink, const karat_schema *schema) {
  static const int64_t widths[] = {
      64,   96,   128,  192,  256,  320,   384,   512,   576,   640,   768,   896,   1024,
      1152, 1280, 1536, 1600, 2048, 2304,  2560,  2880,  3072,  3584,  4096,  4544,  5120,
      6144, 6656, 7168, 8192, 9216, 12288, 14336, 16384, 18432, 20480, 32768, 65536, 0};
  karat_list_rows(sink, schema, widths, 1);
}

static void list_large(karat_sink *sink) {
  karat_list_declared_large(sink);
  karat_for_each_schema(sink, list_rows);
}

static void list_long_batch(karat_sink *sink, const karat_schema *schema) {
  karat_list_huge_rows(sink, schema, 1);
}

static void list_huge(karat_sink *sink) { karat_for_each_schema(sink, list_long_batch); }

const karat_family_def karat_norm_family = {.id = KARAT_FAMILY_NORM,
                                            .ops = ops,
                                            KARAT_GENERATED_BESIDE(list_large, NULL),
                                            .list_huge = list_huge,
                                            .layers = layers,
                                            .axes = karat_axes_of_rows,
                                            .clues = karat_norm_clues,
                                            .conventions = karat_norm_conventions};
