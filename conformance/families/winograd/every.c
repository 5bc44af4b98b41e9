// The complete enumerations of Winograd: every output of up to two tiles a side, with every pad.
#include "conformance/families/winograd/recipe.h"

static void list_images(karat_sink *sink, karat_convolution call) {
  // The geometry is the same in every precision, so only f32 has pads of 2.
  const int64_t radix = call.precision == KARAT_PRECISION_F32 ? 3 : 2;
  const int64_t pad_count = call.op == KARAT_WINOGRAD_OUTPUT ? 1 : radix * radix * radix * radix;
  const int64_t longest = call.op == KARAT_WINOGRAD_OUTPUT ? 16 : 8;
  for (call.height = 1; call.height <= longest; call.height++) {
    for (call.width = 1; call.width <= longest; call.width++) {
      for (int64_t pads = 0; pads < pad_count; pads++) {
        for (int64_t side = 0, rest = pads; side < 4; side++, rest /= radix)
          call.padding[side] = rest % radix;
        karat_emit_convolution(sink, call);
      }
    }
  }
}

static void list_channels(karat_sink *sink, karat_convolution call) {
  call.height = call.width = 3;
  for (call.channels = 0; call.channels <= 17; call.channels++) {
    for (call.filters = 0; call.filters <= 17; call.filters++) karat_emit_convolution(sink, call);
  }
}

void karat_enumerate_winograd(karat_sink *sink) {
  for (int variant = 0; variant < 12; variant++) {
    const karat_convolution call = {.op = KARAT_WINOGRAD_INPUT + variant / 3,
                                    .precision = variant % 3,
                                    .images = 1,
                                    .channels = 1,
                                    .filters = 1};
    const bool has_weights = call.op == KARAT_WINOGRAD_FILTER || call.op == KARAT_WINOGRAD_CONV2D;
    if (call.op != KARAT_WINOGRAD_FILTER && karat_sink_enumerates(sink, call.op, "image"))
      list_images(sink, call);
    if (has_weights && karat_sink_enumerates(sink, call.op, "depth")) list_channels(sink, call);
  }
}
