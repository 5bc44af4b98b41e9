// The norms: what their calls are like, from which all of their cases are generated.
#include "conformance/cases/huge.h"
#include "conformance/families/norm/truth.h"
#include "conformance/generator/generated.h"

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
         {"epsilon", "1e-5 1e-6 1e-12 0.5 0",
          "-1e-5 inf nan 1e39 3.402823466385289e38 3.4028234663852886e38"}},
    .most_work = 1 << 20,
    .rules = "NORM-2",
};

static const char *const errors[KARAT_STATUS_COUNT] = {[KARAT_BAD_ARGUMENT] = "NORM-4"};

static const karat_op_def ops[] = {
    {KARAT_RMS_NORM,
     "norm",
     {"NORM-1", {"NORM-3"}, .layout = "NORM-1", .errors = errors, .truth = karat_rms_norm_truth},
     .declaration = &rms_norm},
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
    {0},
};

// A long batch, on both sides of each limit that fits in memory.
static void list_huge(karat_sink *sink) {
  static const karat_huge_layout rows = {.inputs = {{.step = 61}}, .outputs = {{.step = 61}}};
  karat_setting setting = karat_usual_setting(karat_schema_of(ops));
  setting.sizes[1] = 4096;
  for (setting.type = 0; setting.schema->types[setting.type]; setting.type++) {
    karat_size_limit limits[8];
    const int count = karat_size_limits_of(karat_call_of(&setting).inputs[0].dtype, limits);
    for (int i = 0; i < count; i++) {
      setting.sizes[0] = karat_rows_at(limits[i], setting.sizes[1]);
      const karat_call call = karat_call_of(&setting);
      karat_emit_call(sink, &call, setting.data, &rows);
    }
  }
}

static const karat_axes *axes(const karat_call *call, bool of_output) {
  static const karat_axes rows = {
      2,
      {{"first extent", "index of the first dimension", 0}, {"width", "column", KARAT_LAST_DIM}}};
  (void)call, (void)of_output;
  return &rows;
}

extern const karat_clue karat_norm_clues[];

const karat_family_def karat_norm_family = {.id = KARAT_FAMILY_NORM,
                                            .ops = ops,
                                            KARAT_GENERATED,
                                            .list_huge = list_huge,
                                            .layers = layers,
                                            .axes = axes,
                                            .clues = karat_norm_clues};
