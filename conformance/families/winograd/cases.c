// Cases for Winograd. The K numbers are the classes of faults in docs/cases.md.
#include "conformance/families/winograd/recipe.h"

static karat_convolution sized(karat_convolution call, int64_t height, int64_t width, int64_t pad) {
  call.height = height;
  call.width = width;
  for (int side = 0; side < 4; side++) call.padding[side] = pad;
  return call;
}

static karat_convolution deep(karat_convolution call, int64_t channels, int64_t filters) {
  call.channels = channels;
  call.filters = filters;
  return call;
}

static karat_convolution with_data(karat_convolution call, int64_t pattern) {
  call.pattern = (karat_pattern)pattern;
  return call;
}

static karat_convolution probing(karat_convolution call, karat_probe live, int64_t which) {
  call.live = live;
  call.which = which;
  return call;
}

// K4, K5 and K12: every remainder of the tiles on both axes, every count of tiles, and every pad.
static void list_geometry(karat_sink *sink, karat_convolution call) {
  for (int64_t height = 1; height <= 9; height++) {
    for (int64_t width = 1; width <= 9; width++) {
      for (int64_t pad = 0; pad <= 1; pad++) {
        call.depth =
            (height + width + pad) % 2 && MIN(height, width) < 5 ? KARAT_FULL : KARAT_QUICK;
        karat_emit_convolution(sink, sized(call, height, width, pad));
      }
    }
  }
  call.depth = KARAT_QUICK;
  for (int64_t tiles = 3; tiles <= 18; tiles++)
    karat_emit_convolution(sink, sized(deep(call, 2, 2), 5, 4 * tiles - tiles % 4, 1));
  KARAT_EACH(tiles, 3, 4, 5, 9)
  karat_emit_convolution(sink, sized(deep(call, 2, 2), 4 * tiles - 1, 6, 1));
  for (int64_t pads = 0; pads < 81; pads++) {
    karat_convolution padded = sized(call, 6, 7, 0);
    for (int64_t side = 0, rest = pads; side < 4; side++, rest /= 3)
      padded.padding[side] = rest % 3;
    karat_emit_convolution(sink, padded);
  }
  // Whole tiles of padding, and nothing but padding.
  KARAT_EACH(height, 12, 15) karat_emit_convolution(sink, sized(call, height, 14, 7));
  KARAT_EACH(images, 0, 1, 3, 5) {
    call.images = images;
    karat_emit_convolution(sink, sized(call, 7, 10, 1));
  }
}

// K4, K9 and K10: every tail of the channels and of the filters, dense and with a probe.
static void list_channels(karat_sink *sink, karat_convolution call) {
  call = sized(call, 5, 7, 1);
  for (int64_t count = 0; count <= 66; count++) {
    call.depth = count <= 18 || (count + 1) % 16 <= 2 ? KARAT_QUICK : KARAT_FULL;
    karat_emit_convolution(sink, deep(call, count, 5));
    karat_emit_convolution(sink, deep(call, 3, count));
    if (count == 0 || call.op != KARAT_WINOGRAD_CONV2D) continue;
    KARAT_EACH(channel, 0, count / 2, count - 1)
    karat_emit_convolution(sink, probing(deep(call, count, 2), KARAT_ONE_CHANNEL, channel));
    karat_emit_convolution(sink, probing(deep(call, 3, count), KARAT_ONLY_BIAS, 0));
  }
  call.depth = KARAT_QUICK;
  karat_emit_convolution(sink, deep(call, 17, 19));
  karat_convolution least = sized(deep(call, 1, 1), 1, 1, 0);
  least.images = 1;
  karat_emit_convolution(sink, least);
  // K11.
  karat_emit_convolution(sink, deep(call, 261, 3));
  karat_emit_convolution(sink, deep(call, 3, 261));
  karat_emit_convolution(sink, sized(deep(call, 5, 4), 67, 70, 1));
  if (call.op != KARAT_WINOGRAD_CONV2D) return;
  // K7: sums long enough to stall in half.
  call = sized(call, 8, 8, 0);
  call.images = 1;
  KARAT_EACH(channels, 128, 1024) {
    call.positive_weights = false;
    karat_emit_convolution(sink, deep(call, channels, 6));
    karat_emit_convolution(sink, probing(deep(call, channels + 1, 1), KARAT_ONE_CHANNEL, channels));
    call.positive_weights = true;
    karat_emit_convolution(sink, with_data(deep(call, channels, 6), KARAT_OFFSET));
  }
}

// K6 and K7: each kind of data; each entry of each matrix alone; and a special value in each place.
static void list_values(karat_sink *sink, karat_convolution call) {
  call = sized(call, 7, 10, 1);
  for (int64_t pattern = 0; pattern <= KARAT_COUNTING; pattern++)
    karat_emit_convolution(sink, with_data(call, pattern));
  // In half, 2048 overflows the textbook's input transform and not this one.
  karat_convolution large = with_data(sized(call, 4, 4, 0), KARAT_ONES);
  large.exponent = 11;
  karat_emit_convolution(sink, large);
  KARAT_EACH(exponent, -10, 6) {
    large = call;
    large.exponent = (int)exponent;
    karat_emit_convolution(sink, large);
  }

  const int64_t places = call.op == KARAT_WINOGRAD_FILTER ? 9 : 36;
  const karat_convolution tile = with_data(sized(call, 4, 4, 0), KARAT_OFFSET);
  for (int64_t place = 0; place < places; place++) {
    karat_convolution single = probing(tile, KARAT_ONE_PLACE, place);
    karat_emit_convolution(sink, single);
    single.mark = place % 2 ? KARAT_NAN : KARAT_PLUS_INFINITY;
    karat_emit_convolution(sink, single);
  }
  for (int64_t tap = 0; tap < 9 && call.op == KARAT_WINOGRAD_CONV2D; tap++)
    karat_emit_convolution(sink, probing(call, KARAT_ONE_TAP, tap));
  // Channel sums that overflow half in a part of the tile: from its corners, and places between.
  for (int64_t place = 0; place < 36 && call.op == KARAT_WINOGRAD_CONV2D; place += 5) {
    large = probing(deep(tile, 64, 16), KARAT_ONE_PLACE, place);
    large.images = 1;
    large.exponent = 13;
    if (call.precision == KARAT_PRECISION_F32_F16) karat_emit_convolution(sink, large);
  }
  if (call.op == KARAT_WINOGRAD_OUTPUT)
    karat_emit_convolution(sink, probing(call, KARAT_ONLY_BIAS, 0));
  if (call.op == KARAT_WINOGRAD_FILTER) return;

  // A special value on each edge of a padded image must spoil only its own tiles.
  const int64_t row = 13;
  KARAT_EACH(place, 0, 6, 12, 6 * row, 6 * row + 12, 13 * row, 13 * row + 6, 14 * row - 1) {
    KARAT_EACH(mark, KARAT_MINUS_INFINITY, KARAT_NAN) {
      karat_convolution edge = probing(sized(deep(call, 2, 2), 14, row, 1), KARAT_ONE_PLACE, place);
      edge.mark = (karat_pattern)mark;
      karat_emit_convolution(sink, edge);
    }
  }
}

// A tile of zeros in each channel. Element (y, x) has the sign of bit y of the channel's number
// times that of bit side + x. The bias is -0, which leaves either zero as it is.
static void fill_signs(const karat_case *self, karat_call *call, karat_rng *rng) {
  (void)self;
  karat_tensor *tiles = &call->inputs[0];
  const int64_t channels = tiles->shape.at[3], side = call->op == KARAT_WINOGRAD_FILTER ? 3 : 6;
  for (int64_t i = 0; i < karat_element_count(tiles); i++) {
    const int64_t channel = i % channels, y = i / channels / side, x = i / channels % side;
    const bool negative = (channel >> y ^ channel >> (side + x)) & 1;
    karat_set_pattern(tiles, i, negative ? KARAT_MINUS_ZERO : KARAT_ZERO, rng);
  }
  if (call->op == KARAT_WINOGRAD_OUTPUT)
    karat_fill_pattern(&call->inputs[1], KARAT_MINUS_ZERO, rng);
}

// K6: a sum is -0 only if every term is, which random signs hardly ever give in both passes.
static void list_signs(karat_sink *sink, karat_convolution call) {
  call = deep(call, call.op == KARAT_WINOGRAD_FILTER ? 1 << 6 : 1 << 12, 1);
  call = with_data(sized(call, 4, 4, 0), KARAT_ZERO);
  call.images = 1;
  karat_case stage = karat_winograd_case(&call);
  stage.fill = fill_signs;
  karat_emit_winograd_case(sink, &stage, "+signs");
}

// K3: with channels that a vector kernel would take in whole packs.
static void list_offsets(karat_sink *sink, karat_convolution call) {
  call = sized(deep(call, 8, 8), 4, 5, 1);
  call.images = 1;
  KARAT_EACH(source, 0, 1, 2, 4, 7) {
    KARAT_EACH(destination, 0, 1, 2, 4, 7) {
      karat_case stage = karat_winograd_case(&call);
      const int64_t size = (int64_t)karat_dtype_size(stage.call.inputs[0].dtype);
      karat_case_offsets(&stage, (int)(source * size), (int)(destination * size));
      karat_emit_winograd_case(sink, &stage, "");
    }
  }
}

// K1 and K13: empty tensors, whose other extents can reach the limits of WINO-8 and GEN-7.
static void list_limits(karat_sink *sink, karat_convolution call) {
  const int64_t far = INT64_C(1) << 40;
  call.images = far;
  karat_emit_convolution(sink,
                         sized(deep(call, 0, call.op == KARAT_WINOGRAD_FILTER ? far : 0), 4, 4, 0));
  if (call.op == KARAT_WINOGRAD_FILTER) return;

  call.images = 0;
  call = sized(call, 4, 4, 0);
  const karat_case empty = karat_winograd_case(&call);
  // Output extents: too small, the least, and such that the tiles or the elements fill 63 or 64
  // bits.
  KARAT_EACH(height, 0, 1, far / 1024, far / 64, INT64_MAX - 2) {
    KARAT_EACH(width, 0, 1, far / 1024, far / 64, INT64_MAX - 2) {
      karat_case stage = empty;
      karat_winograd_params *params = &stage.call.params.winograd;
      karat_list *shape = &stage.call.inputs[0].shape;
      if (call.op == KARAT_WINOGRAD_OUTPUT) {
        params->size[0] = height;
        params->size[1] = width;
        shape->at[2] = 0;  // What 64 bits make of 2^64 tiles.
      } else {
        shape->at[1] = shape->at[2] = 2;
        params->padding[0] = height;
        params->padding[3] = width;
      }
      karat_emit_winograd_case(sink, &stage, "");
    }
  }
  // Each pair of pads, from negative to one too many, against another axis that is too small.
  for (int axis = 0; axis < 2 && call.op != KARAT_WINOGRAD_OUTPUT; axis++) {
    KARAT_EACH(before, -1, 0, 1, INT64_MAX - 2, INT64_MAX - 1) {
      KARAT_EACH(after, -1, 0, 1, INT64_MAX - 2, INT64_MAX - 1) {
        karat_case stage = empty;
        stage.call.inputs[0].shape.at[1 + axis] = 2;
        stage.call.inputs[0].shape.at[2 - axis] = 1;
        stage.call.params.winograd.padding[axis] = before;
        stage.call.params.winograd.padding[axis + 2] = after;
        karat_emit_winograd_case(sink, &stage, "");
      }
    }
  }
}

// K13: each input's type, rank and extents, each pad, and outputs that are too small.
static void list_malformed(karat_sink *sink, karat_convolution call) {
  KARAT_EACH(extent, 0, -1) {
    karat_emit_convolution(sink, sized(call, extent, 4, 0));
    karat_emit_convolution(sink, sized(call, 4, extent, 0));
  }
  call = sized(call, 5, 6, 0);
  const karat_case sound = karat_winograd_case(&call);
  for (int input = 0; input < karat_ops[call.op].input_count; input++) {
    const int64_t rank = sound.call.inputs[input].shape.length;
    for (int64_t dim = -3; dim < 2 * rank; dim++) {
      karat_case bad = sound;
      karat_tensor *tensor = &bad.call.inputs[input];
      if (dim == -3) tensor->shape.length--;
      if (dim == -2) tensor->dtype = tensor->dtype == KARAT_F32 ? KARAT_F16 : KARAT_F32;
      if (dim == -1) tensor->shape.at[tensor->shape.length++] = 1;
      if (dim >= 0) tensor->shape.at[dim % rank] += dim < rank ? 1 : -1;
      karat_call planned = bad.call;
      g_autofree char *fault =
          g_strdup_printf("/%s_%s_%s", karat_ops[call.op].inputs[input],
                          karat_dtype_names[tensor->dtype], KARAT_DIMS(tensor->shape));
      if (karat_plan(&planned) != KARAT_OK) karat_emit_winograd_case(sink, &bad, fault);
    }
  }
  KARAT_EACH(far, -1, INT64_MAX, INT64_C(1) << 61) {
    for (int side = 0; side < 4 && call.op != KARAT_WINOGRAD_FILTER; side++) {
      karat_case bad = sound;
      karat_winograd_params *params = &bad.call.params.winograd;
      *(call.op == KARAT_WINOGRAD_OUTPUT ? &params->size[side % 2] : &params->padding[side]) = far;
      karat_emit_winograd_case(sink, &bad, "");
    }
  }
}

void karat_list_winograd_cases(karat_sink *sink) {
  for (karat_op op = KARAT_WINOGRAD_INPUT; op <= KARAT_WINOGRAD_CONV2D; op++) {
    if (!karat_sink_wants_op(sink, op)) continue;
    for (karat_precision precision = 0; precision <= KARAT_PRECISION_F16; precision++) {
      const karat_convolution call = {
          .op = op, .precision = precision, .images = 2, .channels = 3, .filters = 5};
      if (op != KARAT_WINOGRAD_FILTER) list_geometry(sink, call);
      list_channels(sink, call);
      list_values(sink, call);
      if (op != KARAT_WINOGRAD_CONV2D && precision != KARAT_PRECISION_F32_F16)
        list_signs(sink, call);
      list_offsets(sink, call);
      if (precision != KARAT_PRECISION_F32_F16) list_limits(sink, call);
      list_malformed(sink, call);
    }
  }
}
