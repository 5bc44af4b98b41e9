#include "conformance/winograd/recipe.h"

#include <math.h>

#include "reference/element.h"

static void scale(karat_tensor *tensor, int exponent) {
  for (int64_t i = 0; exponent && i < karat_element_count(tensor); i++)
    karat_store(tensor, i, ldexpf(karat_load(tensor, i), exponent));
}

// Every tensor here is [outer, rows, columns, channels]; a place is a row and a column.
static void apply_probe(const karat_convolution *recipe, karat_tensor *tensor, karat_rng *rng) {
  const int64_t channels = tensor->shape.at[3], places = tensor->shape.at[1] * tensor->shape.at[2];
  for (int64_t i = 0; i < karat_element_count(tensor); i++) {
    const bool chosen =
        recipe->live != KARAT_ONLY_BIAS &&
        recipe->which == (recipe->live == KARAT_ONE_CHANNEL ? i % channels : i / channels % places);
    if (!recipe->mark && !chosen) karat_store(tensor, i, 0.0f);
    if (recipe->mark && chosen && i % channels == channels - 1)
      karat_set_pattern(tensor, i, recipe->mark, rng);
  }
}

static void fill_inputs(const karat_case *self, karat_call *call, karat_rng *rng) {
  const karat_convolution *recipe = self->recipe;
  karat_fill_pattern(&call->inputs[0], recipe->pattern, rng);
  scale(&call->inputs[0], recipe->exponent);
  // A bias would hide the rest of a result that is zero or tiny.
  const bool faint = recipe->pattern >= KARAT_ZERO && recipe->pattern <= KARAT_TINY;
  if (call->op == KARAT_WINOGRAD_OUTPUT || call->op == KARAT_WINOGRAD_CONV2D) {
    karat_fill_pattern(&call->inputs[karat_ops[call->op].input_count - 1],
                       faint ? recipe->pattern : KARAT_BELL, rng);
    karat_tensor *bias = &call->inputs[karat_ops[call->op].input_count - 1];
    for (int64_t i = 0; recipe->sparse_bias && i < karat_element_count(bias) - 1; i++)
      karat_store(bias, i, 0.0f);
  }
  if (call->op == KARAT_WINOGRAD_CONV2D) {
    karat_fill_pattern(&call->inputs[1], recipe->positive_weights ? KARAT_OFFSET : KARAT_BELL, rng);
    // As in a trained network, which keeps sums in half far from overflow.
    if (!faint) scale(&call->inputs[1], recipe->positive_weights ? -7 : -2);
  }
  if (recipe->live != KARAT_DENSE)
    apply_probe(recipe,
                &call->inputs[recipe->live == KARAT_ONE_TAP && call->op == KARAT_WINOGRAD_CONV2D],
                rng);
}

karat_case karat_winograd_case(const karat_convolution *call) {
  karat_case stage;
  karat_case_init(&stage, call->op);
  karat_winograd_params *params = &stage.call.params.winograd;
  params->precision = call->precision;
  const karat_dtype dtype = call->precision == KARAT_PRECISION_F32 ? KARAT_F32 : KARAT_F16;
  const karat_list weights = KARAT_LIST(call->filters, 3, 3, call->channels);
  const int64_t *pad = call->padding;

  if (call->op == KARAT_WINOGRAD_FILTER) {
    karat_case_input(&stage, 0, dtype, weights);
  } else if (call->op == KARAT_WINOGRAD_OUTPUT) {
    params->size[0] = call->height;
    params->size[1] = call->width;
    karat_case_input(&stage, 0, dtype,
                     KARAT_LIST(call->images, 36, (call->height + 3) / 4 * ((call->width + 3) / 4),
                                call->channels));
    karat_case_input(&stage, 1, dtype, KARAT_LIST(call->channels));
  } else {
    memcpy(params->padding, pad, sizeof params->padding);
    karat_case_input(&stage, 0, dtype,
                     KARAT_LIST(call->images, call->height + 2 - pad[0] - pad[2],
                                call->width + 2 - pad[1] - pad[3], call->channels));
  }
  if (call->op == KARAT_WINOGRAD_CONV2D) {
    karat_case_input(&stage, 1, dtype, weights);
    karat_case_input(&stage, 2, dtype, KARAT_LIST(call->filters));
  }
  stage.fill = fill_inputs;
  stage.recipe = call;
  stage.depth = call->depth;
  karat_case_tests(&stage,
                   call->op == KARAT_WINOGRAD_CONV2D ? "WINO-2 WINO-4 WINO-5 WINO-6" : "WINO-2");
  karat_case_tests(&stage, call->mark || call->pattern == KARAT_SPECIALS ? "WINO-1 GEN-1 GEN-2"
                                                                         : "WINO-1 GEN-1");
  return stage;
}

void karat_emit_winograd_case(karat_sink *sink, const karat_case *stage, const char *fault) {
  static const char *const probes[] = {"", "channel", "tap", "place", "bias"};
  const karat_convolution *call = stage->recipe;
  const karat_winograd_params *params = &stage->call.params.winograd;
  g_autoptr(GString) name = g_string_new(KARAT_DIMS(stage->call.inputs[0].shape));
  if (call->op == KARAT_WINOGRAD_CONV2D)
    g_string_append_printf(name, "/filters%" PRId64, call->filters);
  if (call->op == KARAT_WINOGRAD_OUTPUT) {
    g_string_append_printf(name, "/size%s",
                           KARAT_DIMS(KARAT_LIST(params->size[0], params->size[1])));
  } else if (call->op != KARAT_WINOGRAD_FILTER) {
    g_string_append_printf(name, "/p%s",
                           KARAT_ITEMS(KARAT_LIST(params->padding[0], params->padding[1],
                                                  params->padding[2], params->padding[3])));
  }
  g_string_append_printf(name, "/%s", karat_pattern_names[call->pattern]);
  if (call->exponent) g_string_append_printf(name, "_times2p%d", call->exponent);
  if (call->sparse_bias && call->op >= KARAT_WINOGRAD_OUTPUT) g_string_append(name, "_last_bias");
  if (call->positive_weights) g_string_append(name, "_positive");
  if (call->live != KARAT_DENSE)
    g_string_append_printf(name, "+%s@%s", call->mark ? karat_pattern_names[call->mark] : "only",
                           probes[call->live]);
  if (call->live != KARAT_DENSE && call->live != KARAT_ONLY_BIAS)
    g_string_append_printf(name, "%" PRId64, call->which);
  karat_emit(sink, stage, "%s/%s%s", karat_ops[call->op].params[0].choices[call->precision],
             name->str, fault);
}

void karat_emit_convolution(karat_sink *sink, karat_convolution call) {
  const karat_case stage = karat_winograd_case(&call);
  if (karat_tensor_fits(&stage.call.inputs[0])) karat_emit_winograd_case(sink, &stage, "");
}
