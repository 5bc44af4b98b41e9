// Fresh cases of Winograd.
#include "conformance/cases/draw.h"
#include "conformance/families/winograd/recipe.h"

static void draw_data(karat_convolution *call, karat_rng *rng) {
  const int64_t kind = karat_rng_below(rng, 8);
  if (kind == 0) call->pattern = (karat_pattern)karat_rng_below(rng, KARAT_BITS + 1);
  if (kind == 1) call->exponent = (int)karat_draw_between(rng, -10, 6);
  if (kind == 2 && call->channels > 0) {
    call->live = KARAT_ONE_CHANNEL;
    call->which = karat_rng_below(rng, call->channels);
  }
  if (kind == 3) {
    call->live =
        call->op == KARAT_WINOGRAD_CONV2D && karat_one_in(rng, 2) ? KARAT_ONE_TAP : KARAT_ONE_PLACE;
    call->which = karat_rng_below(rng, 9);
  }
  if (kind == 4) {
    call->live = KARAT_ONE_PLACE;
    call->which = karat_rng_below(rng, 36);
    call->mark =
        (karat_pattern)KARAT_DRAW(rng, KARAT_NAN, KARAT_PLUS_INFINITY, KARAT_MINUS_INFINITY);
  }
}

// One extent of an input, or one pad or size. Some of these leave the call valid.
static void spoil(karat_call *call, karat_rng *rng) {
  karat_winograd_params *params = &call->params.winograd;
  if (call->op == KARAT_WINOGRAD_FILTER || karat_one_in(rng, 2)) {
    karat_list *shape = &call->inputs[karat_rng_below(rng, karat_ops[call->op].input_count)].shape;
    int64_t *extent = &shape->at[karat_rng_below(rng, shape->length)];
    *extent = KARAT_DRAW(rng, *extent + 1, 0, 1);
  } else {
    const int64_t side = karat_rng_below(rng, 4);
    *(call->op == KARAT_WINOGRAD_OUTPUT ? &params->size[side % 2] : &params->padding[side]) =
        KARAT_DRAW(rng, -1, 0, INT64_MAX);
  }
}

void karat_draw_winograd(karat_sink *sink, karat_op op, karat_rng *rng) {
  karat_convolution call = {.op = op, .precision = (karat_precision)karat_rng_below(rng, 3)};
  const int64_t most = karat_one_in(rng, 50) ? 1 << 13 : 1 << 9;
  // Images, tiles down and across, channels and filters.
  const karat_list sizes = karat_draw_shape(rng, op == KARAT_WINOGRAD_CONV2D ? 5 : 4, most);
  call.images = sizes.at[0];
  call.height = 4 * MAX(sizes.at[1], 1) - karat_rng_below(rng, 4);
  call.width = 4 * MAX(sizes.at[2], 1) - karat_rng_below(rng, 4);
  call.channels = sizes.at[3];
  call.filters = sizes.at[op == KARAT_WINOGRAD_CONV2D ? 4 : 0];
  const int64_t kind = karat_rng_below(rng, 3);
  for (int side = 0; side < 4; side++) {
    const int64_t room =
        (side % 2 ? call.width : call.height) + 2 - (side < 2 ? 0 : call.padding[side - 2]);
    const int64_t pad = kind < 2 ? kind : KARAT_DRAW(rng, 0, 1, 2, 3, 6);
    call.padding[side] = MIN(pad, room);
  }
  draw_data(&call, rng);

  karat_case stage = karat_winograd_case(&call);
  const bool spoiled = karat_one_in(rng, 10);
  if (spoiled) spoil(&stage.call, rng);
  karat_emit_winograd_case(sink, &stage, spoiled ? "/spoiled" : "");
}
