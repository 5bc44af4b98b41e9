// The complete enumerations of the slices.
#include "conformance/families/slice/recipe.h"

// One dimension of a call. For `slice`, `end` is the size.
typedef struct entry {
  int64_t extent, begin, end, stride;
} entry;

static GArray *new_entries(void) { return g_array_new(false, false, sizeof(entry)); }

static void add(GArray *entries, entry one) { g_array_append_val(entries, one); }

// Each dimension takes each of the entries. The alignment makes some rows views, and some not.
static void list_products(karat_sink *sink, karat_op op, karat_dtype dtype, int64_t rank,
                          GArray *owned) {
  g_autoptr(GArray) entries = owned;
  int64_t total = 1;
  for (int64_t dim = 0; dim < rank; dim++) total *= entries->len;
  for (int64_t code = 0; code < total; code++) {
    karat_list shape = {.length = rank}, begin = shape, end = shape, strides = shape;
    for (int64_t dim = 0, rest = code; dim < rank; dim++, rest /= entries->len) {
      const entry one = g_array_index(entries, entry, rest % entries->len);
      shape.at[dim] = one.extent;
      begin.at[dim] = one.begin;
      end.at[dim] = one.end;
      strides.at[dim] = one.stride;
    }
    karat_case slice = karat_slice_case(op, dtype, shape);
    if (op == KARAT_SLICE) {
      karat_emit_slice(sink, slice, begin, end, 8);
    } else {
      slice.call.params.strided_slice.alignment = 8;
      karat_emit_strided_slice(sink, slice, begin, end, strides);
    }
  }
}

// With a margin of 1, also those just out of range, and empty dimensions.
static GArray *blocks(int64_t longest, int64_t margin) {
  GArray *entries = new_entries();
  for (int64_t extent = 1 - margin; extent <= longest; extent++) {
    for (int64_t begin = -margin; begin < extent + 2 * margin; begin++) {
      for (int64_t size = margin ? -2 : 1; size <= extent - (margin ? -1 : begin); size++)
        add(entries, (entry){extent, begin, size, 1});
    }
  }
  return entries;
}

static GArray *ranges(int64_t longest) {
  GArray *entries = new_entries();
  for (int64_t extent = 0; extent <= longest; extent++) {
    for (int64_t stride = -extent - 1; stride <= extent + 1; stride++) {
      for (int64_t begin = -extent - 2; begin <= extent + 2 && stride; begin++) {
        for (int64_t end = -extent - 2; end <= extent + 2; end++)
          add(entries, (entry){extent, begin, end, stride});
      }
    }
  }
  return entries;
}

// Each start and count, at steps of 1 and 2 in either direction.
static GArray *selections(int64_t shortest, int64_t longest) {
  GArray *entries = new_entries();
  for (int64_t extent = shortest; extent <= longest; extent++) {
    KARAT_EACH(stride, 1, -1, 2, -2) {
      for (int64_t begin = 0; begin < extent; begin++) {
        for (int64_t last = begin; last >= 0 && last < extent; last += stride)
          add(entries, (entry){extent, begin, stride > 0 ? last + 1 : last - 1 - extent, stride});
      }
    }
  }
  return entries;
}

// Each role, with and without each of its bounds masked, for each of three entries.
static void list_masks(karat_sink *sink) {
  for (int64_t code = 0; code < 1 << 12; code++) {
    karat_case slice = karat_slice_case(KARAT_STRIDED_SLICE, KARAT_I32, KARAT_LIST(4, 5, 6));
    for (int64_t i = 0; i < 3; i++) {
      const int64_t role = code >> 4 * i & 3, bounds = code >> (4 * i + 2) & 3;
      karat_set_masks(&slice.call.params.strided_slice, i, (1 << role) >> 1 | bounds << 3);
    }
    karat_emit_strided_slice(sink, slice, KARAT_LIST(1, -3, 2), KARAT_LIST(3, -1, 3),
                             KARAT_LIST(1, 2, 1));
  }
}

void karat_enumerate_slice(karat_sink *sink) {
  karat_op op = KARAT_SLICE;
  if (karat_sink_enumerates(sink, op, "block")) {
    list_products(sink, op, KARAT_F32, 1, blocks(8, 1));
    list_products(sink, op, KARAT_F64, 2, blocks(3, 1));
    list_products(sink, op, KARAT_F16, 3, blocks(3, 0));
    list_products(sink, op, KARAT_U8, 5, blocks(2, 0));
  }
  op = KARAT_STRIDED_SLICE;
  if (karat_sink_enumerates(sink, op, "range")) {
    list_products(sink, op, KARAT_F32, 1, ranges(6));
    list_products(sink, op, KARAT_F64, 2, selections(1, 3));
    list_products(sink, op, KARAT_F16, 3, selections(1, 2));
    list_products(sink, op, KARAT_U8, 2, selections(5, 5));
  }
  if (karat_sink_enumerates(sink, op, "mask")) list_masks(sink);
}
