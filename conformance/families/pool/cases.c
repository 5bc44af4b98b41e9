// Cases for pooling. The K numbers are the classes of faults in docs/cases.md.
#include "conformance/families/pool/recipe.h"

static karat_pool_axis window(int64_t extent, int64_t kernel, int64_t stride, int64_t pad) {
  return (karat_pool_axis){extent, kernel, stride, 1, pad, pad};
}

static karat_pooling with_axes(karat_pooling call, karat_pool_axis y, karat_pool_axis x) {
  call.y = y;
  call.x = x;
  return call;
}

static karat_pooling with_planes(karat_pooling call, int64_t images, int64_t channels) {
  call.images = images;
  call.channels = channels;
  return call;
}

static karat_pooling with_data(karat_pooling call, int64_t pattern) {
  call.pattern = (karat_pattern)pattern;
  return call;
}

// The windows that libraries have fast paths for: kernel, stride and pad.
static const int64_t common[][3] = {{2, 2, 0}, {4, 4, 0}, {3, 2, 0},
                                    {3, 2, 1}, {3, 1, 1}, {2, 1, 0}};

static karat_pooling common_window(karat_pooling call, size_t index, int64_t rows,
                                   int64_t columns) {
  const int64_t kernel = common[index][0], stride = common[index][1], pad = common[index][2];
  return with_axes(call, window((rows - 1) * stride + kernel - 2 * pad, kernel, stride, pad),
                   window((columns - 1) * stride + kernel - 2 * pad, kernel, stride, pad));
}

// K4 and K9: every tail along the dimension that is vectorised, to past two vectors of 16.
static void list_tails(karat_sink *sink, karat_pooling call) {
  for (int64_t count = 1; count <= 70; count++) {
    for (size_t i = 0; i < G_N_ELEMENTS(common); i++) {
      const bool near_vector = (count + 1) % 16 <= 2;
      call.depth = count <= (call.dtype == KARAT_F32 || i < 2 ? 34 : 9) || near_vector ? KARAT_QUICK
                                                                                       : KARAT_FULL;
      karat_emit_pooling(sink, call.layout == KARAT_NCHW
                                   ? common_window(call, i, 2, count)
                                   : common_window(with_planes(call, 2, count), i, 2, 3));
    }
    // Global pooling is vectorised along the window, or across planes.
    call.depth = count <= 34 ? KARAT_QUICK : KARAT_FULL;
    karat_emit_pooling(sink, with_axes(with_planes(call, 2, count), window(3, 3, 1, 0),
                                       window(count, count, 1, 0)));
  }
  call.depth = KARAT_QUICK;
  for (int64_t count = 1; count <= 9; count++) {
    for (size_t i = 0; i < 3; i++)
      karat_emit_pooling(
          sink, common_window(with_planes(call, count % 3 + 1, count), i, count, 10 - count));
  }
}

// K12: a tiled window, then each condition of its fast path broken alone.
static void list_eligibility(karat_sink *sink, karat_pooling call, int64_t kernel, int64_t width) {
  const karat_pooling tiled =
      with_axes(with_data(call, KARAT_NEGATIVE), window(8, kernel, kernel, 0),
                window(width, kernel, kernel, 0));
  karat_emit_pooling(sink, tiled);
  for (int side = 0; side < 2; side++) {
    karat_pooling near;
    karat_pool_axis *broken = side ? &near.x : &near.y;
    int64_t *members[] = {&broken->kernel,   &broken->stride, &broken->extent,
                          &broken->dilation, &broken->before, &broken->after};
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++) {
      KARAT_EACH(change, -1, 1, 2) {
        near = tiled;
        *members[i] += change;
        // Only the extent moves by two, and only the first three can shrink.
        if (change == 2 ? i != 2 : change < 0 && i > 2) continue;
        karat_emit_pooling(sink, near);
        // These add a last window, or change the divisor, where the shape alone might not tell.
        near.ceil_mode = near.count_include_pad = true;
        if (i >= 2) karat_emit_pooling(sink, near);
      }
    }
  }
}

// K3 and K12: fast paths may ask for aligned pointers.
static void list_offsets(karat_sink *sink, karat_pooling call) {
  const int size = (int)karat_dtype_size(call.dtype);
  call = common_window(with_planes(call, 1, call.layout == KARAT_NCHW ? 2 : 16),
                       call.op == KARAT_AVG_POOL2D, 2, 16);
  call.has_offsets = true;
  for (call.source_offset = 0; call.source_offset < 64; call.source_offset += size) {
    for (call.destination_offset = 0; call.destination_offset < 64;
         call.destination_offset += size) {
      const int larger = MAX(call.source_offset, call.destination_offset);
      if (larger <= 4 * size || !call.source_offset || !call.destination_offset)
        karat_emit_pooling(sink, call);
    }
  }
}

// K6, K7 and K14: each kind of data, and each special value at every tap and in every lane.
static void list_values(karat_sink *sink, karat_pooling call) {
  static const karat_pattern marks[][2] = {{KARAT_BELL, KARAT_NAN},
                                           {KARAT_BELL, KARAT_PLUS_INFINITY},
                                           {KARAT_BELL, KARAT_MINUS_INFINITY},
                                           {KARAT_MINUS_ZERO, KARAT_ZERO},
                                           {KARAT_ZERO, KARAT_MINUS_ZERO},
                                           {KARAT_ZERO, KARAT_SUBNORMAL},
                                           {KARAT_ZERO, KARAT_OFFSET},
                                           {KARAT_MINUS_INFINITY, KARAT_LOWEST},
                                           {KARAT_PLUS_INFINITY, KARAT_NAN}};
  const karat_pooling planes = with_planes(call, 1, call.layout == KARAT_NCHW ? 1 : 19);
  for (size_t i = 0; i < 5; i++) {
    // Extents that are multiples of 4 meet the strictest tests of eligibility.
    karat_pooling shaped = common_window(planes, i, 2, call.layout == KARAT_NCHW ? 20 : 3);
    for (int64_t pattern = 0; pattern <= KARAT_COUNTING; pattern++)
      karat_emit_pooling(sink, with_data(shaped, pattern));
    shaped.images = common[i][0] * common[i][0];
    shaped.marked = true;
    for (size_t j = 0; j < G_N_ELEMENTS(marks); j++) {
      shaped.mark = marks[j][1];
      karat_emit_pooling(sink, with_data(shaped, marks[j][0]));
    }
  }
  // Long windows, where a sum in 16 bits stalls or overflows.
  KARAT_EACH(pattern, KARAT_BELL, KARAT_OFFSET, KARAT_ONES, KARAT_RISING, KARAT_NEAR_MAX,
             KARAT_TIES) {
    KARAT_EACH(side, 7, 13, 64)
    karat_emit_pooling(sink, with_axes(with_data(call, pattern), window(side, side, 1, 0),
                                       window(side, side, 1, 0)));
    karat_emit_pooling(
        sink, with_axes(with_data(call, pattern), window(2, 1, 1, 0), window(4099, 4097, 2, 0)));
  }
  // One live tap in a window too large for a dropped tap to show otherwise.
  karat_pooling probe =
      with_axes(with_planes(call, 143, 1), window(11, 11, 1, 0), window(14, 13, 1, 0));
  probe.marked = true;
  probe.mark = KARAT_OFFSET;
  karat_emit_pooling(sink, with_data(probe, KARAT_ZERO));
}

// K6 and K7: every 16-bit value alone, then averaged with its neighbour, which gives every tie.
static void list_conversions(karat_sink *sink, karat_pooling call) {
  call = with_data(with_planes(call, 1, 1), KARAT_COUNTING);
  KARAT_EACH(kernel, 1, 2)
  karat_emit_pooling(sink, with_axes(call, window(1, 1, 1, 0), window(0x10000, kernel, 1, 0)));
  // Dividing by a neighbour of 2^24 lands a unit of f32 to either side of subnormal ties.
  call.count_include_pad = true;
  KARAT_EACH(divisor, (1 << 24) - 1, (1 << 24) + 2) {
    const karat_pool_axis padded = {1, divisor, divisor, 1, divisor - 1, 0};
    if (call.op == KARAT_AVG_POOL2D)
      karat_emit_pooling(sink, with_axes(call, window(0x10000, 1, 1, 0), padded));
  }
}

// K1, K2 and K5: far parameters on small images, and empty images.
static void list_extremes(karat_sink *sink, karat_pooling call) {
  const karat_pool_axis plain = window(3, 2, 1, 0);
  KARAT_EACH(far, 9, INT32_MAX, INT64_C(1) << 32, INT64_C(1) << 61) {
    const karat_pool_axis axes[] = {
        {5, 2, far, 1, 0, 0},
        {5, 1, 2, far, 0, 0},
        {5, 2, 1, far, far, 0},
        {5, 2, 1, far, 0, far},
        {5, 2, 2, far, far - 3, 1},
        {5, 3, 1, far, far, far},
        {5, far, far, 1, far - 1, far - 1},
        {5, far, 1, 1, 0, 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(axes); i++) {
      call.ceil_mode = call.count_include_pad = (i + (size_t)call.layout) % 2;
      karat_emit_pooling(sink, with_axes(call, axes[i], plain));
      karat_emit_pooling(sink, with_axes(call, plain, axes[i]));
    }
  }
  call.ceil_mode = call.count_include_pad = false;
  karat_emit_pooling(sink, with_axes(with_planes(call, 0, 3), plain, plain));
  karat_emit_pooling(sink, with_axes(with_planes(call, 2, 0), plain, plain));
  karat_emit_pooling(sink, with_axes(call, window(0, 2, 1, 1), plain));
  call.count_include_pad = true;
  karat_emit_pooling(sink, with_axes(call, plain, window(0, 2, 1, 1)));
}

// K1 and K11: more planes, rows or outputs than one launch covers, and indices past 16 bits.
static void list_large(karat_sink *sink, karat_pooling call) {
  const size_t tiled = call.op == KARAT_AVG_POOL2D;
  karat_emit_pooling(sink, common_window(with_planes(call, 7, 10007), 0, 1, 1));
  karat_emit_pooling(sink, common_window(with_planes(call, 1, 1), 0, 70001, 1));
  karat_emit_pooling(sink, common_window(with_planes(call, 1, 2), tiled, 150, 260 >> tiled));
  if (call.dtype == KARAT_F32)
    karat_emit_pooling(sink, common_window(with_planes(call, 2, 16), 5, 141, 147));
}

// K1 and K13: each limit of POOL-9 and GEN-7, just met and just passed, on either axis.
static void list_limits(karat_sink *sink, karat_pooling call) {
  const karat_pool_axis point = window(1, 1, 1, 0);
  const int64_t most = INT64_MAX;
  KARAT_EACH(over, 0, 1) {
    const karat_pool_axis pairs[][2] = {
        // The span, the padded extent, and the kernel's area.
        {{4, most - 1 + over, 1, 1, 0, 0}, point},
        {{4, most / 2 + 1 + over, 1, 2, 0, 0}, point},
        {{4, 4, 1, most / 3 + over, 0, 0}, point},
        {{4, most, most, 1, most - 4 + over, 0}, point},
        {{4, most, most, 1, 0, most - 4 + over}, point},
        {{4, most, most, 1, most / 2, most / 2 - 3 + over}, point},
        {window(4, most / 7 + over, 1, 0), window(7, 7, 1, 0)},
        {window(4, most / 2 + over, 1, 0), window(7, 2, 1, 0)},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
      KARAT_EACH(ceil_mode, false, true) {
        call.ceil_mode = ceil_mode;
        karat_emit_pooling(sink, with_axes(call, pairs[i][0], pairs[i][1]));
        karat_emit_pooling(sink, with_axes(call, pairs[i][1], pairs[i][0]));
      }
    }
    // The size of an empty output: in f16, in f32, and in indices.
    call.ceil_mode = false;
    KARAT_EACH(size, 2, 4, 8) {
      call.dtype = size == 2 ? KARAT_F16 : KARAT_F32;
      const int64_t outputs = most / size + over;
      const karat_pool_axis padded = {1, outputs, 1, 1, outputs - 1, outputs - 1};
      karat_emit_pooling(sink, with_axes(with_planes(call, 0, 1), padded, point));
      karat_emit_pooling(sink, with_axes(with_planes(call, 1, 0), point, padded));
    }
  }
}

// K13: each malformed parameter alone, and against the errors that it comes before.
static void list_malformed(karat_sink *sink, karat_pooling call) {
  const karat_pool_axis others[] = {window(4, 2, 2, 0), window(4, 2, 2, 2), window(1, 2, 2, 0)};
  const karat_pool_axis axes[] = {{4, 0, 1, 1, 0, 0},
                                  {4, -1, 1, 1, 0, 0},
                                  {4, 2, 0, 1, 0, 0},
                                  {4, 2, -1, 1, 0, 0},
                                  {4, 2, 1, 0, 0, 0},
                                  {4, 2, 1, -1, 0, 0},
                                  {4, 2, 1, 1, -1, 0},
                                  {4, 2, 1, 1, 0, -1},
                                  {4, 2, 1, INT64_MAX, 0, 0},
                                  {4, 2, 1, INT64_MAX - 1, 0, 0},
                                  {4, 2, 1, 1, INT64_MAX - 3, 0},
                                  {4, 2, 1, 1, 1, INT64_MAX - 4},
                                  {4, 2, 1, 1, 0, INT64_MAX - 4},
                                  {4, INT64_C(1) << 62, 1, 1, 0, 0},
                                  {4, 2, 1, 1, 2, 0},
                                  {0, 1, 1, 1, 0, 0}};
  for (size_t i = 0; i < G_N_ELEMENTS(axes); i++) {
    for (size_t j = 0; j < G_N_ELEMENTS(others); j++) {
      karat_emit_pooling(sink, with_axes(call, axes[i], others[j]));
      karat_emit_pooling(sink, with_axes(call, others[j], axes[i]));
    }
  }
  karat_emit_pooling(sink, with_axes(with_planes(call, 0, 3), others[2], others[0]));
  call = with_axes(call, others[0], others[0]);
  KARAT_EACH(rank, 0, 2, 3, 5) {
    karat_case pool = karat_pool_case(&call);
    pool.call.inputs[0].shape.length = rank;
    pool.call.inputs[0].shape.at[4] = 1;
    karat_emit_pool_case(sink, &pool);
  }
  for (call.dtype = KARAT_F64; call.dtype < KARAT_DTYPE_COUNT; call.dtype++)
    karat_emit_pooling(sink, call);
}

static bool fits(karat_pooling call, karat_pool_axis along) {
  call = with_axes(call, along, window(1, 1, 1, 0));
  karat_case pool = karat_pool_case(&call);
  return karat_plan(&pool.call) == KARAT_OK;
}

// Sorts every small axis into those that the spec accepts and those that it refuses.
static void enumerate_axes(karat_pooling call, GArray *accepted, GArray *refused) {
  KARAT_EACH(extent, 1, 2, 3, 4, 5, 7) {
    for (int64_t code = 0; code < 24; code++) {
      karat_pool_axis along = {extent, code % 4 + 1, code / 4 % 3 + 1, code / 12 + 1, 0, 0};
      const int64_t span = along.dilation * (along.kernel - 1) + 1;
      // Each pad is 0, 1, the largest allowed, or the smallest refused.
      for (along.before = 0; along.before <= span;
           along.before += along.before == 1 ? MAX(span - 2, 1) : 1) {
        for (along.after = 0; along.after <= span;
             along.after += along.after == 1 ? MAX(span - 2, 1) : 1) {
          const bool too_large = along.before == span || along.after == span;
          if (too_large && (extent != 4 || along.stride != 2)) continue;
          g_array_append_val(fits(call, along) ? accepted : refused, along);
        }
      }
    }
  }
}

// K5: every small geometry, as a height and as a width. Axes are independent, so one call tests
// two. At quick depth the types and layouts take turns.
static void list_geometries(karat_sink *sink, karat_pooling call) {
  g_autoptr(GArray) accepted = g_array_new(false, false, sizeof(karat_pool_axis));
  g_autoptr(GArray) refused = g_array_new(false, false, sizeof(karat_pool_axis));
  enumerate_axes(call, accepted, refused);
  call = with_data(with_planes(call, 1, 2), KARAT_NEGATIVE);
  for (guint i = 0; i < accepted->len; i++) {
    // 1009 is a prime that does not divide the length, so the widths are a permutation.
    call = with_axes(call, g_array_index(accepted, karat_pool_axis, i),
                     g_array_index(accepted, karat_pool_axis, (i * 1009 + 7) % accepted->len));
    for (guint turn = 0; turn < 2; turn++) {
      call.layout = (karat_layout)((i / 3 + turn) % 2);
      call.dtype = turn ? KARAT_F32 : (karat_dtype)(i % 3);
      call.depth = turn ? KARAT_FULL : KARAT_QUICK;
      karat_emit_pooling(sink, call);
    }
  }
  call.depth = KARAT_QUICK;
  call.dtype = KARAT_F32;
  for (guint i = 0; i < refused->len && !call.count_include_pad; i++) {
    const karat_pool_axis bad = g_array_index(refused, karat_pool_axis, i),
                          good = window(3, 2, 1, 0);
    karat_emit_pooling(sink, i % 2 ? with_axes(call, bad, good) : with_axes(call, good, bad));
  }
}

void karat_list_pool_cases(karat_sink *sink) {
  KARAT_EACH(op, KARAT_MAX_POOL2D, KARAT_AVG_POOL2D) {
    if (!karat_sink_wants_op(sink, (karat_op)op)) continue;
    const karat_pooling base = {.op = (karat_op)op, .images = 2, .channels = 3};
    for (int variant = 0; variant < 6; variant++) {
      karat_pooling call = base;
      call.dtype = variant / 2;
      call.layout = variant % 2;
      list_tails(sink, call);
      list_values(sink, call);
      if (call.layout == KARAT_NCHW) list_conversions(sink, call);
      list_offsets(sink, call);
      list_large(sink, call);
      KARAT_EACH(kernel, 2, 4) {
        KARAT_EACH(width, 16, 4, 20) {
          if (variant == 0 || width == 16) list_eligibility(sink, call, kernel, width);
        }
      }
      if (call.dtype == KARAT_F32) list_extremes(sink, call);
    }
    list_limits(sink, base);
    list_malformed(sink, base);
    for (int mode = 0; mode < (op == KARAT_AVG_POOL2D ? 4 : 2); mode++) {
      karat_pooling call = base;
      call.ceil_mode = mode % 2;
      call.count_include_pad = mode / 2;
      list_geometries(sink, call);
    }
  }
}
