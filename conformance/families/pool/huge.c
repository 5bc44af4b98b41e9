// Pooling of, and into, tensors near 2^31 and 2^32.
#include "conformance/cases/huge.h"

#include "conformance/families/pool/recipe.h"
#include "conformance/families/pool/window.h"

static void emit(karat_sink *sink, karat_pooling call, const karat_huge_layout *layout) {
  karat_case pool = karat_pool_case(&call);
  if (karat_case_make_huge(&pool, layout)) karat_emit_pool_case(sink, &pool);
}

static void touch_windows(const karat_call *planned, GArray *places) {
  for (int64_t output = 0; output < karat_element_count(&planned->outputs[0]); output++) {
    const karat_window window = karat_window_of(planned, output);
    for (int64_t i = 0; i < window.size; i++) {
      const int64_t place = karat_window_index(&window, i);
      g_array_append_val(places, place);
    }
  }
}

// A window at either end.
static karat_pool_axis ends_of(int64_t extent) {
  return extent == 1 ? (karat_pool_axis){1, 1, 1, 1, 0, 0}
                     : (karat_pool_axis){extent, 2, extent - 2, 1, 0, 0};
}

// The images, the channels, the rows and the columns each take the size past the limit.
static void list_thin(karat_sink *sink, karat_pooling call, karat_size_limit limit) {
  static const karat_huge_layout thin = {.touch = touch_windows};
  const int64_t shapes[4][4] = {
      {0, 3, 3001, 4001}, {1, 0, 4001, 5003}, {1, 1, 0, 40009}, {1, 1, 1, 0}};
  for (int dim = 0; dim < 4; dim++) {
    int64_t shape[4], row_size = 1;
    for (int i = 0; i < 4; i++) row_size *= i == dim ? 1 : shapes[dim][i];
    for (int i = 0; i < 4; i++)
      shape[i] = i == dim ? karat_rows_at(limit, row_size) + (limit.over && dim == 3 ? 9 : 0)
                          : shapes[dim][i];
    call.images = shape[0];
    call.channels = shape[1];
    call.y = ends_of(shape[2]);
    call.x = ends_of(shape[3]);
    emit(sink, call, &thin);
  }
}

static karat_pool_axis window(int64_t extent, int64_t kernel, int64_t stride) {
  return (karat_pool_axis){extent, kernel, stride, 1, 0, 0};
}

// Usual windows, which take a library's fast paths, on a long batch or on one tall image.
static void list_cut(karat_sink *sink, karat_pooling call) {
  static const karat_huge_layout batch = {.inputs = {{.step = 61}}, .outputs = {{.step = 61}}};
  const int64_t side = call.op == KARAT_MAX_POOL2D ? 2 : 4;
  const karat_size_limit over = {INT64_C(1) << (call.dtype == KARAT_F32 ? 31 : 32), true};
  call.channels = 16;
  call.y = window(28, side, side);
  call.x = window(36, side, side);
  call.images = karat_rows_at(over, INT64_C(16) * 28 * 36);
  emit(sink, call, &batch);
  if (call.dtype == KARAT_F32) {
    const int axis = call.layout == KARAT_NCHW ? 2 : 1;
    const karat_huge_layout rows = {.inputs = {{axis, 251 * side, 0}}, .outputs = {{axis, 251, 0}}};
    call.images = 1;
    call.channels = call.layout == KARAT_NCHW ? 1 : 16;
    call.x = window(1008 / call.channels / side * side, side, side);
    call.y = window(karat_rows_at(over, call.channels * call.x.extent * side) * side, side, side);
    emit(sink, call, &rows);
  } else if (call.layout == KARAT_NHWC) {  // As many outputs as inputs, nearly.
    call.y = window(28, 1, 1);
    call.x = window(36, 2, 1);
    call.images = karat_rows_at((karat_size_limit){INT64_C(1) << 31, true}, INT64_C(16) * 28 * 35);
    emit(sink, call, &batch);
  }
}

void karat_list_huge_pool(karat_sink *sink) {
  KARAT_EACH(cut, false, true) {
    for (int variant = 0; variant < 12; variant++) {
      const karat_pooling call = {
          .op = KARAT_MAX_POOL2D + variant / 6, .dtype = variant / 2 % 3, .layout = variant % 2};
      karat_size_limit limits[8];
      for (int i = 0, count = karat_size_limits_of(call.dtype, limits); !cut && i < count; i++)
        list_thin(sink, call, limits[i]);
      if (cut && call.dtype != KARAT_BF16) list_cut(sink, call);
    }
  }
}
