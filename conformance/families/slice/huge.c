// Slices of, and into, tensors near 2^31 and 2^32.
#include "conformance/cases/huge.h"

#include "conformance/families/slice/recipe.h"
#include "reference/slice/selection.h"

#define WIDTH 1021

// The thin cases have at most two dimensions.
static void touch_selection(const karat_call *planned, GArray *places) {
  karat_call call = *planned;
  karat_selection selection;
  karat_select(&call, &selection);
  const karat_list *shape = &call.inputs[0].shape;
  const karat_range rows = shape->length == 2 ? selection.ranges[0] : (karat_range){0, 1, 1};
  const karat_range columns = selection.ranges[shape->length - 1];
  for (int64_t i = 0; i < rows.count * columns.count; i++) {
    const int64_t place =
        (rows.start + i / columns.count * rows.step) * shape->at[shape->length - 1] +
        columns.start + i % columns.count * columns.step;
    g_array_append_val(places, place);
  }
}

// `strides` is empty for `slice`, whose sizes `end` then holds.
static void emit(karat_sink *sink, const karat_huge_layout *layout, int64_t dtype, karat_list shape,
                 karat_list begin, karat_list end, karat_list strides) {
  karat_case slice =
      karat_slice_case(strides.length ? KARAT_STRIDED_SLICE : KARAT_SLICE, dtype, shape);
  if (strides.length) {
    slice.call.params.strided_slice =
        (karat_strided_slice_params){begin, end, strides, .alignment = 64};
    if (karat_case_make_huge(&slice, layout))
      karat_emit_strided_slice(sink, slice, begin, end, strides);
  } else {
    slice.call.params.slice = (karat_slice_params){begin, end, 64};
    if (karat_case_make_huge(&slice, layout)) karat_emit_slice(sink, slice, begin, end, 64);
  }
}

// A few elements, which only the offset or the reach of the selection puts past the limit.
static void list_thin(karat_sink *sink, int64_t dtype, karat_size_limit limit) {
  static const karat_huge_layout thin = {.touch = touch_selection};
  const karat_list none = {0};
  const int64_t length = limit.limit + (limit.over ? 256 : -64), rows = karat_rows_at(limit, WIDTH),
                lines = karat_rows_at(limit, 1088),
                half = limit.over ? limit.limit / 2 + 3 : limit.limit / 3;
  // The second is a view, and so is the fourth.
  emit(sink, &thin, dtype, KARAT_LIST(length), KARAT_LIST(length - 77), KARAT_LIST(-1), none);
  emit(sink, &thin, dtype, KARAT_LIST(length), KARAT_LIST(length - 128), KARAT_LIST(64), none);
  emit(sink, &thin, dtype, KARAT_LIST(rows, WIDTH), KARAT_LIST(rows - 4, 900), KARAT_LIST(4, -1),
       none);
  emit(sink, &thin, dtype, KARAT_LIST(lines, 1088), KARAT_LIST(lines - 1, 0), KARAT_LIST(1, -1),
       none);
  emit(sink, &thin, dtype, KARAT_LIST(3, half), KARAT_LIST(0, half - 70), KARAT_LIST(3, 70), none);

  emit(sink, &thin, dtype, KARAT_LIST(length), KARAT_LIST(0), KARAT_LIST(length),
       KARAT_LIST(length - 1));
  emit(sink, &thin, dtype, KARAT_LIST(length), KARAT_LIST(-1), KARAT_LIST(0),
       KARAT_LIST(-length / 67));
  emit(sink, &thin, dtype, KARAT_LIST(length), KARAT_LIST(-128), KARAT_LIST(-64), KARAT_LIST(1));
  emit(sink, &thin, dtype, KARAT_LIST(rows, WIDTH), KARAT_LIST(-1, 3), KARAT_LIST(0, 140),
       KARAT_LIST(-rows / 5, 2));
  emit(sink, &thin, dtype, KARAT_LIST(3, half), KARAT_LIST(0, -1), KARAT_LIST(3, -70),
       KARAT_LIST(1, -1));
}

// Outputs of that size. Each element takes the reference its time, so these are few.
static void list_cut(karat_sink *sink, int64_t dtype, karat_size_limit limit) {
  static const karat_huge_layout vector = {.inputs = {{.step = 1048573, .overlap = 1}},
                                           .outputs = {{.step = 1048573}}};
  static const karat_huge_layout matrix = {.inputs = {{.step = 1019}}, .outputs = {{.step = 1019}}};
  const karat_list none = {0}, shape = KARAT_LIST(karat_rows_at(limit, WIDTH), WIDTH + 1);
  const bool last = limit.limit * (int64_t)karat_dtype_size((karat_dtype)dtype) == INT64_C(1) << 32;
  if (dtype == KARAT_U8)
    emit(sink, &vector, dtype, KARAT_LIST(karat_rows_at(limit, 1) + (limit.over ? 70001 : 1)),
         KARAT_LIST(1), KARAT_LIST(-1), none);
  if (!last || !limit.over) return;
  emit(sink, &matrix, dtype, shape, KARAT_LIST(0, 1), KARAT_LIST(-1, WIDTH), none);
  emit(sink, &matrix, dtype, shape, KARAT_LIST(0, -1), KARAT_LIST(INT64_MAX, 0), KARAT_LIST(1, -1));
}

void karat_list_huge_slice(karat_sink *sink) {
  KARAT_EACH(cut, false, true) {
    KARAT_EACH(dtype, KARAT_SIZED_TYPES) {
      karat_size_limit limits[8];
      for (int i = 0, count = karat_size_limits_of((karat_dtype)dtype, limits); i < count; i++)
        (cut ? list_cut : list_thin)(sink, dtype, limits[i]);
    }
  }
}
