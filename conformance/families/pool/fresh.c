// Fresh cases of pooling.
#include "conformance/cases/draw.h"
#include "conformance/families/pool/recipe.h"

// All but the extent.
static karat_pool_axis draw_window(karat_rng *rng) {
  karat_pool_axis axis = {.dilation = KARAT_DRAW(rng, 1, 1, 1, 1, 1, 1, 2, 3)};
  const int64_t any = karat_draw_size(rng, 20);
  axis.kernel = KARAT_DRAW(rng, 1, 2, 2, 2, 3, 3, 3, 4, 5, 7, any);
  axis.stride = KARAT_DRAW(rng, 1, 1, 2, 2, 3, axis.kernel, axis.kernel, any);
  const int64_t span = axis.dilation * (axis.kernel - 1) + 1, kind = karat_rng_below(rng, 4);
  if (kind == 0) axis.before = axis.after = (span - 1) / 2;
  if (kind != 1) return axis;
  axis.before = karat_rng_below(rng, span);
  axis.after = karat_rng_below(rng, span);
  return axis;
}

static void draw_extent(karat_pool_axis *axis, int64_t outputs, karat_rng *rng) {
  const int64_t span = axis->dilation * (axis->kernel - 1) + 1;
  const int64_t spare = karat_one_in(rng, 2) ? 0 : karat_rng_below(rng, axis->stride);
  axis->extent = MAX((outputs - 1) * axis->stride + span - axis->before - axis->after + spare, 0);
}

// The result is mostly malformed, and otherwise has few outputs.
static void spoil(karat_pool_axis *axis, karat_rng *rng) {
  int64_t *members[] = {&axis->kernel, &axis->stride, &axis->dilation, &axis->before, &axis->after};
  const int64_t member = karat_rng_below(rng, G_N_ELEMENTS(members)), far = karat_draw_far(rng);
  const int64_t span = axis->dilation * (axis->kernel - 1) + 1;
  *members[member] = KARAT_DRAW(rng, -1, member < 3 ? 0 : span, axis->extent + span, far);
}

void karat_draw_pool(karat_sink *sink, karat_op op, karat_rng *rng) {
  karat_pooling call = {.op = op, .dtype = (karat_dtype)karat_rng_below(rng, 3)};
  call.layout = (karat_layout)karat_rng_below(rng, 2);
  call.ceil_mode = karat_one_in(rng, 3);
  call.count_include_pad = karat_one_in(rng, 2);
  call.y = draw_window(rng);
  call.x = karat_one_in(rng, 3) ? draw_window(rng) : call.y;

  const int64_t cost = MAX(call.y.kernel, call.y.stride) * MAX(call.x.kernel, call.x.stride);
  const karat_list outputs =
      karat_draw_shape(rng, 4, (karat_one_in(rng, 50) ? 1 << 20 : 1 << 15) / cost);
  call.images = outputs.at[0];
  call.channels = outputs.at[1];
  draw_extent(&call.y, outputs.at[2], rng);
  draw_extent(&call.x, outputs.at[3], rng);
  if (karat_one_in(rng, 8)) spoil(karat_one_in(rng, 2) ? &call.y : &call.x, rng);

  call.pattern =
      karat_one_in(rng, 3) ? KARAT_BELL : (karat_pattern)karat_rng_below(rng, KARAT_BITS + 1);
  call.marked = call.images > 0 && karat_one_in(rng, 5);
  call.mark = (karat_pattern)karat_rng_below(rng, KARAT_BITS + 1);
  karat_emit_pooling(sink, call);
}
