#include "conformance/families/pool/recipe.h"

#include "conformance/cases/draw.h"
#include "conformance/families/pool/window.h"

#define FEW_WINDOWS 8192

// Every other window gets a mark: at its last tap, at its first, or anywhere.
static void mark_windows(karat_call *planned, karat_pattern mark, karat_rng *rng) {
  const int64_t count = karat_element_count(&planned->outputs[0]);
  for (int64_t output = 0; output < count; output += 1 + karat_rng_below(rng, 3)) {
    const karat_window taps = karat_window_of(planned, output);
    if (taps.size == 0) continue;
    const int64_t any = karat_rng_below(rng, taps.size),
                  tap = KARAT_DRAW(rng, taps.size - 1, 0, any, any);
    karat_set_pattern(&planned->inputs[0], karat_window_index(&taps, tap), mark, rng);
  }
}

static void fill_large_image(const karat_case *self, karat_call *call, karat_rng *rng) {
  const karat_pooling *recipe = self->recipe;
  karat_repeat_pattern(&call->inputs[0], recipe->pattern, rng);
  if (!recipe->marked) return;
  karat_call planned = *call;
  karat_plan(&planned);
  if (karat_element_count(&planned.outputs[0]) <= FEW_WINDOWS) {
    mark_windows(&planned, recipe->mark, rng);
    return;
  }
  karat_tensor period = karat_period_of(&call->inputs[0]);
  const int64_t gap = 6 * MIN(recipe->y.kernel * recipe->x.kernel, 1000);
  for (int64_t i = karat_rng_below(rng, gap); i < period.shape.at[0];
       i += 1 + karat_rng_below(rng, gap))
    karat_set_pattern(&period, i, recipe->mark, rng);
  karat_repeat_period(&call->inputs[0]);
}

static void fill_image(const karat_case *self, karat_call *call, karat_rng *rng) {
  const karat_pooling *recipe = self->recipe;
  karat_fill_pattern(&call->inputs[0], recipe->pattern, rng);
  if (!recipe->marked) return;

  karat_call planned = *call;
  karat_plan(&planned);
  const int64_t count = karat_element_count(&planned.outputs[0]),
                per_image = count / recipe->images;
  const int64_t *extents = planned.outputs[0].shape.at;
  for (int64_t output = 0; output < count; output++) {
    const karat_window taps = karat_window_of(&planned, output);
    const int64_t tap = output / per_image;
    // A checkerboard, so that each lane is marked in some row and its neighbours are not.
    const int64_t parity = output % extents[3] + output / extents[3] % extents[2] +
                           output / (extents[3] * extents[2]) % extents[1];
    if (parity % 2 == 0 && tap < taps.size)
      karat_set_pattern(&call->inputs[0], karat_window_index(&taps, tap), recipe->mark, rng);
  }
}

static const char *rules_of_data(const karat_pooling *call) {
  if (call->marked || call->pattern == KARAT_NAN || call->pattern == KARAT_SPECIALS)
    return "GEN-1 GEN-2";
  return call->op == KARAT_AVG_POOL2D || call->pattern == KARAT_SUBNORMAL ? "GEN-1" : "";
}

static bool has_empty_window(const karat_call *unplanned) {
  karat_call call = *unplanned;
  if (karat_plan(&call) != KARAT_OK) return false;
  // Only dilation and an empty image can cause one, and their cases are not huge.
  const int64_t *dilation = call.params.pool.dilation;
  if (dilation[0] == 1 && dilation[1] == 1 && karat_element_count(&call.inputs[0]) > 0)
    return false;
  if (karat_element_count(&call.outputs[0]) == 0) return false;
  // The first row and the first column of windows have every set of taps.
  const int64_t *out = call.outputs[0].shape.at + karat_pool_dim(&call.params.pool, 0);
  for (int64_t i = 0; i < MAX(out[0], out[1]); i++) {
    if (karat_window_at(&call, 0, i % out[1]).size == 0 ||
        karat_window_at(&call, i % out[0], 0).size == 0)
      return true;
  }
  return false;
}

karat_pooling karat_pooling_of(const karat_call *call) {
  const karat_pool_params *params = &call->params.pool;
  const int64_t *extents = call->inputs[0].shape.at;
  karat_pool_axis axes[2];
  for (int i = 0; i < 2; i++)
    axes[i] = (karat_pool_axis){extents[karat_pool_dim(params, i)],
                                params->kernel[i],
                                params->stride[i],
                                params->dilation[i],
                                params->padding[i],
                                params->padding[i + 2]};
  return (karat_pooling){call->op,
                         call->inputs[0].dtype,
                         params->layout,
                         extents[0],
                         extents[params->layout == KARAT_NCHW ? 1 : 3],
                         axes[0],
                         axes[1],
                         params->ceil_mode,
                         params->count_include_pad,
                         .pattern = KARAT_BELL};
}

karat_case karat_pool_case(const karat_pooling *call) {
  karat_case pool;
  karat_case_init(&pool, call->op);
  const karat_pool_axis y = call->y, x = call->x;
  pool.call.params.pool = (karat_pool_params){{y.kernel, x.kernel},
                                              {y.stride, x.stride},
                                              {y.dilation, x.dilation},
                                              {y.before, x.before, y.after, x.after},
                                              call->layout,
                                              call->ceil_mode,
                                              call->count_include_pad};
  karat_case_input(&pool, 0, call->dtype,
                   call->layout == KARAT_NCHW
                       ? KARAT_LIST(call->images, call->channels, y.extent, x.extent)
                       : KARAT_LIST(call->images, y.extent, x.extent, call->channels));
  pool.fill = call->large ? fill_large_image : fill_image;
  pool.quick_fill = call->large;
  pool.recipe = call;
  pool.depth = call->depth;
  if (call->has_offsets) karat_case_offsets(&pool, call->source_offset, call->destination_offset);
  karat_case_tests(&pool, call->op == KARAT_AVG_POOL2D ? "POOL-1 POOL-3 POOL-7" : "POOL-1 POOL-3");
  karat_case_tests(&pool, rules_of_data(call));
  if (has_empty_window(&pool.call)) karat_case_tests(&pool, "POOL-8");
  return pool;
}

void karat_emit_pool_case(karat_sink *sink, const karat_case *pool) {
  const karat_pooling *call = pool->recipe;
  const karat_pool_axis y = call->y, x = call->x;
  g_autoptr(GString) name = g_string_new(NULL);
  g_string_printf(name, "k%ss%s", KARAT_DIMS(KARAT_LIST(y.kernel, x.kernel)),
                  KARAT_DIMS(KARAT_LIST(y.stride, x.stride)));
  if (y.dilation != 1 || x.dilation != 1)
    g_string_append_printf(name, "d%s", KARAT_DIMS(KARAT_LIST(y.dilation, x.dilation)));
  if (y.before || x.before || y.after || x.after)
    g_string_append_printf(name, "p%s",
                           KARAT_ITEMS(KARAT_LIST(y.before, x.before, y.after, x.after)));
  g_string_append_printf(name, "%s%s/%s", call->ceil_mode ? "_ceil" : "",
                         call->count_include_pad ? "_countpad" : "",
                         karat_pattern_names[call->pattern]);
  if (call->marked) g_string_append_printf(name, "+%s", karat_pattern_names[call->mark]);
  karat_emit(sink, pool, "%s/%s/%s/%s", karat_dtype_names[call->dtype],
             call->layout == KARAT_NCHW ? "nchw" : "nhwc", KARAT_DIMS(pool->call.inputs[0].shape),
             name->str);
}

void karat_emit_pooling(karat_sink *sink, karat_pooling call) {
  if (!karat_sink_wants(sink, call.depth)) return;
  if (call.op == KARAT_MAX_POOL2D) call.count_include_pad = false;
  const karat_case pool = karat_pool_case(&call);
  karat_emit_pool_case(sink, &pool);
}

karat_pool_axis karat_fitted(karat_pool_axis axis, int64_t outputs, int64_t spare) {
  axis.extent = (outputs - 1) * axis.stride + axis.dilation * (axis.kernel - 1) + 1 - axis.before -
                axis.after + spare;
  axis.extent = MAX(axis.extent, 1);
  return axis;
}
