#include "conformance/families/winograd/recipe.h"

#include <math.h>

#include "reference/element.h"
#include "reference/winograd/tiling.h"

#define MOST_CHANNELS_APART 61  // A prime, so that live channels fall anywhere in a block.

static void fill_scaled(const karat_convolution *recipe, karat_tensor *tensor,
                        karat_pattern pattern, int exponent, karat_rng *rng) {
  karat_tensor part = recipe->large ? karat_period_of(tensor) : *tensor;
  karat_fill_pattern(&part, pattern, rng);
  const int64_t count = exponent ? karat_element_count(&part) : 0;
  for (int64_t i = 0; i < count; i++) karat_store(&part, i, ldexpf(karat_load(&part, i), exponent));
  if (recipe->large) karat_repeat_period(tensor);
}

// Every tensor here is [outer, rows, columns, channels]; a place is a row and a column.
static void apply_probe(const karat_convolution *recipe, karat_tensor *tensor, karat_rng *rng) {
  const int64_t channels = tensor->shape.at[3], places = tensor->shape.at[1] * tensor->shape.at[2];
  const int64_t apart = MIN(MIN(tensor->shape.at[0], channels), MOST_CHANNELS_APART);
  const int64_t count = karat_element_count(tensor);
  for (int64_t start = 0; start < count; start += channels) {
    const int64_t place = start / channels % places;
    int64_t next_live = start / channels / places % apart;
    for (int64_t channel = 0; channel < channels; channel++) {
      const bool chosen = recipe->live == KARAT_FEW_CHANNELS ? channel == next_live
                          : recipe->live == KARAT_ONE_CHANNEL
                              ? channel == recipe->which
                              : recipe->live != KARAT_ONLY_BIAS && place == recipe->which;
      if (channel == next_live) next_live += apart;
      if (!recipe->mark && !chosen) karat_store(tensor, start + channel, 0.0f);
      if (recipe->mark && chosen && channel == channels - 1)
        karat_set_pattern(tensor, start + channel, recipe->mark, rng);
    }
  }
}

static void fill_inputs(const karat_case *self, karat_call *call, karat_rng *rng) {
  const karat_convolution *recipe = self->recipe;
  fill_scaled(recipe, &call->inputs[0], recipe->pattern, recipe->exponent, rng);
  // A bias would hide the rest of a result that is zero or tiny.
  const bool faint = recipe->pattern >= KARAT_ZERO && recipe->pattern <= KARAT_TINY;
  if (call->op == KARAT_WINOGRAD_OUTPUT || call->op == KARAT_WINOGRAD_CONV2D) {
    karat_tensor *bias = &call->inputs[karat_ops[call->op].input_count - 1];
    fill_scaled(recipe, bias, faint ? recipe->pattern : KARAT_BELL, 0, rng);
    for (int64_t i = 0; recipe->sparse_bias && i < karat_element_count(bias) - 1; i++)
      karat_store(bias, i, 0.0f);
  }
  const bool whole = call->op == KARAT_WINOGRAD_CONV2D;
  // As in a trained network, which keeps sums in half far from overflow.
  const int exponent = faint ? 0 : (recipe->positive_weights ? -7 : -2);
  if (whole)
    fill_scaled(recipe, &call->inputs[1], recipe->positive_weights ? KARAT_OFFSET : KARAT_BELL,
                exponent, rng);
  const bool in_weights = recipe->live == KARAT_ONE_TAP || recipe->live == KARAT_FEW_CHANNELS;
  if (recipe->live != KARAT_DENSE) apply_probe(recipe, &call->inputs[whole && in_weights], rng);
}

karat_convolution karat_convolution_of(const karat_call *planned) {
  const int64_t *extents = planned->inputs[0].shape.at;
  karat_convolution call = {planned->op, planned->params.winograd.precision, .images = extents[0],
                            .channels = extents[3], .filters = extents[0]};
  if (call.op == KARAT_WINOGRAD_FILTER) return call;
  const karat_tiling tiling = karat_tiling_of(planned);
  call.height = tiling.height;
  call.width = tiling.width;
  call.filters = call.op == KARAT_WINOGRAD_CONV2D ? planned->inputs[1].shape.at[0] : call.channels;
  memcpy(call.padding, planned->params.winograd.padding, sizeof call.padding);
  return call;
}

void karat_complete_winograd(karat_call *call) {
  const bool half = call->params.winograd.precision != KARAT_PRECISION_F32;
  const int count = karat_ops[call->op].input_count;
  for (int i = 0; i < count; i++) call->inputs[i].dtype = half ? KARAT_F16 : KARAT_F32;
  if (count == 1) return;
  const karat_list *filters = &call->inputs[count - 2].shape;
  karat_imply(&call->inputs[count - 1], call->inputs[0].dtype,
              KARAT_LIST(filters->at[call->op == KARAT_WINOGRAD_OUTPUT ? 3 : 0]));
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
  stage.quick_fill = call->large;
  stage.even_data = call->large && call->pattern != KARAT_WIDE && call->pattern != KARAT_CANCEL &&
                    call->pattern != KARAT_BITS && call->pattern != KARAT_SPECIALS &&
                    (call->live != KARAT_ONE_PLACE || call->mark);
  stage.recipe = call;
  stage.depth = call->depth;
  karat_case_tests(&stage,
                   call->op == KARAT_WINOGRAD_CONV2D ? "WINO-2 WINO-4 WINO-5 WINO-6" : "WINO-2");
  karat_case_tests(&stage, call->mark || call->pattern == KARAT_SPECIALS ? "WINO-1 GEN-1 GEN-2"
                                                                         : "WINO-1 GEN-1");
  return stage;
}

void karat_emit_winograd_case(karat_sink *sink, const karat_case *stage, const char *fault) {
  static const char *const probes[] = {"", "channel", "tap", "place", "bias", "few_channels"};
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
  if (call->live != KARAT_DENSE && call->live < KARAT_ONLY_BIAS)
    g_string_append_printf(name, "%" PRId64, call->which);
  karat_emit(sink, stage, "%s/%s%s", karat_ops[call->op].params[0].choices[call->precision],
             name->str, fault);
}

void karat_emit_convolution(karat_sink *sink, karat_convolution call) {
  const karat_case stage = karat_winograd_case(&call);
  if (karat_tensor_fits(&stage.call.inputs[0])) karat_emit_winograd_case(sink, &stage, "");
}
