// The complete enumeration of pooling: every small axis, as a height and as a width, in each mode
// and layout. Axes are independent, so one call tests two. The types take turns.
#include "conformance/families/pool/recipe.h"

static const karat_pool_axis plain = {3, 2, 1, 1, 0, 0};

static bool has_a_window(karat_pooling call, karat_pool_axis axis) {
  call.y = axis;
  call.x = plain;
  karat_case pool = karat_pool_case(&call);
  return karat_plan(&pool.call) == KARAT_OK;
}

static void list_mode(karat_sink *sink, karat_pooling call) {
  g_autoptr(GArray) axes = g_array_new(false, false, sizeof(karat_pool_axis));
  for (int64_t code = 0; code < INT64_C(7) * 4 * 4 * 2; code++) {
    karat_pool_axis axis = {code / 32, code % 4 + 1, code / 4 % 4 + 1, code / 16 % 2 + 1, 0, 0};
    const int64_t span = axis.dilation * (axis.kernel - 1) + 1;
    for (int64_t pads = 0; pads < span * span; pads++) {
      axis.before = pads / span;
      axis.after = pads % span;
      if (has_a_window(call, axis)) {
        g_array_append_val(axes, axis);
      } else if (!call.count_include_pad) {  // A refusal would hide the other axis.
        call.y = pads % 2 ? axis : plain;
        call.x = pads % 2 ? plain : axis;
        karat_emit_pooling(sink, call);
      }
    }
  }
  for (guint i = 0; i < axes->len; i++) {
    // 10007 is a prime above the length, so the widths are a permutation.
    call.y = g_array_index(axes, karat_pool_axis, i);
    call.x = g_array_index(axes, karat_pool_axis, (i * 10007 + 7) % axes->len);
    for (call.layout = KARAT_NCHW; call.layout <= KARAT_NHWC; call.layout++) {
      call.dtype = ((karat_dtype)i + call.layout) % 3;
      karat_emit_pooling(sink, call);
    }
  }
}

void karat_enumerate_pool(karat_sink *sink) {
  for (int mode = 0; mode < 6; mode++) {
    const karat_pooling call = {.op = mode < 2 ? KARAT_MAX_POOL2D : KARAT_AVG_POOL2D,
                                .images = 1,
                                .channels = 2,
                                .ceil_mode = mode % 2,
                                .count_include_pad = mode >= 4,
                                .pattern = KARAT_NEGATIVE};
    if (karat_sink_enumerates(sink, call.op, "axis")) list_mode(sink, call);
  }
}
