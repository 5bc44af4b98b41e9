// The cases that the declarations do not give: every code and every midpoint, the calls that one
// format alone refuses, and the largest tensors.
#include "conformance/cases/huge.h"
#include "conformance/families/quant/numbers.h"
#include "conformance/families/quant/quant.h"

#define CAST_TYPES                                                                   \
  KARAT_F32, KARAT_F16, KARAT_BF16, KARAT_F8_E4M3, KARAT_F8_E5M2, KARAT_F8_E4M3FNUZ, \
      KARAT_F8_E5M2FNUZ

static const karat_schema *schema_of(const karat_sink *sink, karat_op op) {
  return karat_schema_of(karat_def_in(sink->family, op));
}

static void emit_cast(karat_sink *sink, int64_t from, int64_t to, int64_t length, const char *kind,
                      const karat_huge_layout *huge) {
  KARAT_EACH(saturate, false, true) {
    karat_case made;
    karat_case_init(&made, KARAT_CAST);
    karat_case_input(&made, 0, (karat_dtype)from, KARAT_LIST(length));
    made.call.params.quant = (karat_quant_params){.dtype = (karat_dtype)to, .saturate = saturate};
    karat_emit_call(sink, &made.call, &kind, huge);
  }
}

static void list_whole_types(karat_sink *sink) {
  KARAT_EACH(to, CAST_TYPES) {
    KARAT_EACH(from, CAST_TYPES)
    emit_cast(sink, from, to, karat_is_fp8((karat_dtype)from) ? 256 : 65536, "counting", NULL);
    if (to != KARAT_F32)
      emit_cast(sink, KARAT_F32, to, 8 * karat_count_of_numbers((karat_dtype)to), "all_midpoints",
                NULL);
  }
  emit_cast(sink, KARAT_F32, KARAT_F32, 259, "specials", NULL);
}

// Every code with every scale of 8 bits. Each scale of 16 bits gets one block, in a large case.
static void list_all_codes(karat_sink *sink, bool large) {
  karat_setting setting = karat_usual_setting(schema_of(sink, KARAT_DEQUANTIZE));
  setting.data[0] = setting.data[1] = "all_codes";
  for (setting.type = 0; setting.schema->types[setting.type]; setting.type++) {
    const karat_blocks *blocks = karat_blocks_of(karat_call_of(&setting).params.quant.format);
    if ((blocks->scales == KARAT_F16) != large) continue;
    setting.sizes[0] = large ? 65536 : 256;
    setting.sizes[1] = large ? 1 : 256 * blocks->per_byte / blocks->length;
    karat_emit_setting(sink, &setting);
    const karat_setting bare = karat_without_optional(setting);
    karat_emit_setting(sink, &bare);
  }
}

// Every combination of types gets many blocks of the kinds that were designed for it.
static void list_designed(karat_sink *sink) {
  static const char *const kinds[] = {"ties", "edges", "peaks", "zero_blocks", "special_blocks"};
  karat_setting setting =
      karat_without_optional(karat_usual_setting(schema_of(sink, KARAT_QUANTIZE)));
  setting.sizes[0] = 15, setting.sizes[1] = 33;
  for (setting.type = 0; setting.schema->types[setting.type]; setting.type++) {
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(kinds); i++) {
      setting.data[0] = kinds[i / 2];
      setting.data[1] = i % 2 ? (i < 4 ? "ones_times2p-3" : "fitted") : NULL;
      karat_emit_setting(sink, &setting);
    }
  }
}

static void emit_misfits(karat_sink *sink, const karat_setting *setting) {
  const karat_call sound = karat_call_of(setting);
  const karat_blocks *blocks = karat_blocks_of(sound.params.quant.format);
  const bool quantizes = sound.op == KARAT_QUANTIZE;
  for (int change = 0; change < 5; change++) {
    karat_call call = sound;
    karat_tensor *scales = &call.inputs[1];
    if (change == 0)
      call.inputs[0].shape.at[1] += blocks->length / 2 / (quantizes ? 1 : blocks->per_byte);
    if (change == 1) {
      call.absent_inputs = 0;
      *karat_input(&call, quantizes ? 1 : 2) = (karat_tensor){KARAT_F32, .shape = KARAT_LIST(1)};
    }
    if (change >= 2 && quantizes) call.params.quant.scale_rule = change - 1;
    if (change == 2 && !quantizes)
      scales->shape = KARAT_LIST(scales->shape.at[1], scales->shape.at[0]);
    if (change == 3 && !quantizes) scales->dtype = KARAT_U8;
    if (change == 4 && !quantizes)
      call.inputs[0].dtype = blocks->codes == KARAT_U8 ? KARAT_I8 : KARAT_U8;
    karat_emit_call(sink, &call, setting->data, NULL);
  }
  if (quantizes || blocks->per_byte == 1) return;
  // Rows of 2^63 codes, and of a block less.
  for (int64_t less = 0; less < 2; less++) {
    const int64_t bytes = blocks->length / 2, count = (INT64_C(1) << 62) / bytes - less;
    karat_call call = sound;
    call.inputs[0].shape = KARAT_LIST(0, count * bytes);
    call.inputs[1].shape = KARAT_LIST(0, count);
    karat_emit_call(sink, &call, setting->data, NULL);
  }
}

static void list_misfits(karat_sink *sink, karat_op op) {
  karat_setting setting = karat_usual_setting(schema_of(sink, op));
  for (setting.type = 0; setting.schema->types[setting.type]; setting.type++) {
    const karat_call call = karat_call_of(&setting);
    if ((op == KARAT_QUANTIZE ? call.inputs[0].dtype : call.params.quant.dtype) == KARAT_F32)
      emit_misfits(sink, &setting);
  }
}

void karat_list_quant(karat_sink *sink) {
  if (karat_sink_wants_op(sink, KARAT_CAST)) {
    list_whole_types(sink);
    KARAT_EACH(from, KARAT_F8_E8M0, KARAT_I8) emit_cast(sink, from, KARAT_F32, 19, "bits", NULL);
  }
  if (karat_sink_wants_op(sink, KARAT_QUANTIZE)) {
    list_designed(sink);
    list_misfits(sink, KARAT_QUANTIZE);
  }
  if (karat_sink_wants_op(sink, KARAT_DEQUANTIZE)) {
    list_all_codes(sink, false);
    list_misfits(sink, KARAT_DEQUANTIZE);
  }
}

// One projection of Llama's keys and a little more, in each format, and in a few casts.
static void list_streamed(karat_sink *sink, const karat_schema *schema) {
  karat_setting setting = karat_usual_setting(schema);
  setting.sizes[0] = schema->op == KARAT_CAST ? 1027 * 4099 : 1027;
  setting.sizes[1] = 129;
  karat_sink_streams(sink, true);
  for (setting.type = 0; schema->types[setting.type]; setting.type++) {
    if (karat_takes_turn(schema, setting.type, 2)) karat_emit_setting(sink, &setting);
  }
  karat_sink_streams(sink, false);
}

// A quarter of Qwen's down projection and a little more. That is past 2^24 elements, where a grid
// of 65,535 blocks ends, and an index is no longer exact in f32.
static void list_past_24_bits(karat_sink *sink, const karat_schema *schema) {
  karat_setting setting = karat_usual_setting(schema);
  uint64_t seen = 0;
  for (setting.type = 0; schema->types[setting.type]; setting.type++) {
    const karat_call usual = karat_call_of(&setting);
    const karat_quant_params *params = &usual.params.quant;
    // Each format has a case in bf16, and a cast has one from each type and one to each.
    const bool casts = schema->op == KARAT_CAST;
    const uint64_t own = casts ? KARAT_TYPE(usual.inputs[0].dtype) | KARAT_TYPE(params->dtype) << 32
                               : UINT64_C(1) << params->format;
    if (!(own & ~seen) ||
        (!casts && usual.inputs[0].dtype != KARAT_BF16 && params->dtype != KARAT_BF16))
      continue;
    seen |= own;
    setting.sizes[0] = casts ? 907 * 18944 : 907;
    setting.sizes[1] = 18944 / karat_blocks_of(params->format)->length;
    karat_emit_setting(sink, &setting);
  }
}

// Every combination of types meets every kind of block in whole tiles, and in ragged ones.
static void list_patchworks(karat_sink *sink, const karat_schema *schema) {
  static const int64_t shapes[][2] = {{128, 16}, {1, 512},  {4, 448},
                                      {131, 37}, {33, 258}, {530, 6}};
  const bool casts = schema->op == KARAT_CAST;
  karat_setting setting = karat_usual_setting(schema);
  setting.data[0] = casts ? "mixed" : "patchwork";
  if (schema->op == KARAT_DEQUANTIZE) setting.data[1] = "patchwork";
  for (setting.type = 0; schema->types[setting.type]; setting.type++) {
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i += casts ? 3 : 1) {
      setting.sizes[0] = casts ? shapes[i][0] * shapes[i][1] * 33 : shapes[i][0];
      setting.sizes[1] = shapes[i][1];
      const karat_setting each = i % 3 == 2 ? karat_without_optional(setting) : setting;
      karat_emit_setting(sink, &each);
    }
  }
}

void karat_list_large_quant(karat_sink *sink) {
  karat_list_declared_large(sink);
  if (karat_sink_wants_op(sink, KARAT_DEQUANTIZE)) list_all_codes(sink, true);
  karat_for_each_schema(sink, list_streamed);
  karat_for_each_schema(sink, list_past_24_bits);
  karat_for_each_schema(sink, list_patchworks);
}

// A case for each sixteenth of the bit patterns.
static void list_every_f32(karat_sink *sink) {
  enum { PIECE = 1 << 18 };
  static const karat_huge_layout counting = {
      .inputs = {{.step = PIECE}}, .outputs = {{.step = PIECE}}, .rise = PIECE};
  KARAT_EACH(to, CAST_TYPES) {
    for (unsigned part = 0; to != KARAT_F32 && part < 16; part++) {
      g_autofree char *kind = g_strdup_printf("from0x%x0000000", part);
      emit_cast(sink, KARAT_F32, to, 1 << 28, g_intern_string(kind), &counting);
    }
  }
}

// Each combination of types passes the furthest limit that fits in memory, and some meet both sides
// of every limit.
static void list_limits(karat_sink *sink, const karat_schema *schema) {
  enum { ROW = 4096, STEP = 61 };
  static const karat_huge_layout flat = {.inputs = {{.step = (int64_t)STEP * ROW}},
                                         .outputs = {{.step = (int64_t)STEP * ROW}}},
                                 to_blocks = {.inputs = {{.step = STEP}},
                                              .outputs = {{.step = STEP}, {.step = STEP}}},
                                 from_blocks = {.inputs = {{.step = STEP}, {.step = STEP}},
                                                .outputs = {{.step = STEP}}};
  const bool casts = schema->op == KARAT_CAST, quantizes = schema->op == KARAT_QUANTIZE;
  const karat_huge_layout *layout = casts ? &flat : (quantizes ? &to_blocks : &from_blocks);
  karat_setting setting = karat_usual_setting(schema);
  for (setting.type = 0; schema->types[setting.type]; setting.type++) {
    const karat_call usual = karat_call_of(&setting);
    const karat_dtype from = usual.inputs[0].dtype,
                      to = quantizes ? from : usual.params.quant.dtype;
    karat_size_limit limits[8];
    bool passed = false;
    for (int i = karat_size_limits_of(karat_dtype_size(to) > karat_dtype_size(from) ? to : from,
                                      limits);
         i-- > 0 && (!passed || karat_takes_turn(schema, setting.type, 2));) {
      setting.sizes[0] = karat_rows_at(limits[i], ROW) * (casts ? ROW : 1) + casts;
      setting.sizes[1] = ROW / karat_blocks_of(usual.params.quant.format)->length;
      karat_case made = {.call = karat_call_of(&setting)};
      if (!karat_case_make_huge(&made, layout)) continue;
      karat_emit_call(sink, &made.call, setting.data, layout);
      passed |= limits[i].over;
    }
  }
}

void karat_list_huge_quant(karat_sink *sink) {
  if (karat_sink_wants_op(sink, KARAT_CAST)) list_every_f32(sink);
  karat_for_each_schema(sink, list_limits);
}
