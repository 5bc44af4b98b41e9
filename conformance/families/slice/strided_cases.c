// Cases for strided_slice. The K numbers are the classes of faults in docs/cases.md.
#include "conformance/families/slice/recipe.h"

static karat_case strided(int64_t dtype, karat_list shape) {
  return karat_slice_case(KARAT_STRIDED_SLICE, dtype, shape);
}

static karat_strided_slice_params *params_of(karat_case *slice) {
  return &slice->call.params.strided_slice;
}

static void emit_vector(karat_sink *sink, karat_case slice, int64_t begin, int64_t end,
                        int64_t stride) {
  karat_emit_strided_slice(sink, slice, KARAT_LIST(begin), KARAT_LIST(end), KARAT_LIST(stride));
}

// K5: every begin and end around a short dimension, in both directions, masked and not.
static void list_ranges(karat_sink *sink, int64_t extent, karat_depth depth) {
  karat_case vector = strided(KARAT_F32, KARAT_LIST(extent));
  vector.depth = depth;
  KARAT_EACH(stride, 1, -1, 2, -2, 3, -3) {
    if (ABS(stride) > extent + 1) continue;
    for (int64_t bound = -extent - 2; bound <= extent + 2; bound++) {
      for (int64_t end = -extent - 2; end <= extent + 2; end++)
        emit_vector(sink, vector, bound, end, stride);
      karat_case masked = vector;
      params_of(&masked)->begin_mask = 1;
      emit_vector(sink, masked, 1, bound, stride);
      params_of(&masked)->begin_mask = 0;
      params_of(&masked)->end_mask = 1;
      emit_vector(sink, masked, bound, 1, stride);
      params_of(&masked)->shrink_axis_mask = 1;
      emit_vector(sink, masked, bound, 0, stride);
    }
  }
}

// K1: far bounds and strides on a small tensor, in the inner dimension and times a pitch.
static void list_far_numbers(karat_sink *sink) {
  karat_case vector = strided(KARAT_F32, KARAT_LIST(5));
  KARAT_EACH(stride, KARAT_FAR_NUMBERS, INT32_MIN, INT32_MAX, 1000000000, -1, 2) {
    KARAT_EACH(begin, KARAT_FAR_NUMBERS, 1) {
      KARAT_EACH(end, KARAT_FAR_NUMBERS, 3) emit_vector(sink, vector, begin, end, stride);
    }
    karat_emit_strided_slice(sink, strided(KARAT_F64, KARAT_LIST(3, 7)), KARAT_LIST(1, 0),
                             KARAT_LIST(stride < 0 ? -9 : 9, 7), KARAT_LIST(stride, 1));
  }
  params_of(&vector)->shrink_axis_mask = 1;
  KARAT_EACH(far, KARAT_FAR_NUMBERS) {
    emit_vector(sink, vector, far, 0, 1);
    emit_vector(sink, vector, 2, far, far);
  }
  // The longest dimension there is, in an empty input. Only the count tells.
  const karat_case longest = strided(KARAT_U8, KARAT_LIST(INT64_MAX, 0));
  KARAT_EACH(stride, INT64_MIN, -2, -1, 1, 2, INT64_MAX) {
    KARAT_EACH(begin, INT64_MIN, -1, 1, INT64_MAX) {
      KARAT_EACH(end, INT64_MIN, -1, INT64_MAX) emit_vector(sink, longest, begin, end, stride);
    }
  }
}

// K5 and K9: every sequence of roles, and every set of masks on one entry.
static void list_roles(karat_sink *sink) {
  const karat_list shape = KARAT_LIST(4, 5, 6);
  karat_list begin = KARAT_LIST(1, -2, 2, 3), end = KARAT_LIST(3, 0, 4, 1),
             strides = KARAT_LIST(1, -1, 1, -2);
  for (int64_t entries = 0; entries <= 4; entries++) {
    begin.length = end.length = strides.length = entries;
    for (int64_t roles = 0; roles < 1 << 2 * entries; roles++) {
      karat_case slice = strided(KARAT_I32, shape);
      karat_list steps = strides;
      for (int64_t entry = 0; entry < entries; entry++) {
        const int64_t role = roles >> 2 * entry & 3;  // A range, an ellipsis, a new axis, a shrink.
        karat_set_masks(params_of(&slice), entry, (1 << role) >> 1);
        if (role > 0) steps.at[entry] = role == 3;
      }
      karat_emit_strided_slice(sink, slice, begin, end, steps);
    }
  }
  // Entry 3 is past the last.
  for (int64_t entry = 0; entry <= 3; entry++) {
    for (int64_t masks = 0; masks < 32; masks++) {
      karat_case slice = strided(KARAT_I32, shape);
      karat_set_masks(params_of(&slice), entry, masks);
      karat_emit_strided_slice(sink, slice, KARAT_LIST(1, 3, -4), KARAT_LIST(3, 1, -1),
                               KARAT_LIST(1, -1, 2));
      // A new axis in front, so that entry and dimension numbers differ.
      karat_set_masks(params_of(&slice), 0, 2);
      karat_emit_strided_slice(sink, slice, KARAT_LIST(1, 1, -4), KARAT_LIST(3, 3, -1),
                               KARAT_LIST(1, 1, 2));
    }
  }
  // An ellipsis at each place, for each number of dimensions, with strides that tell them apart.
  for (int64_t rank = 2; rank <= 8; rank++) {
    karat_list extents = KARAT_LIST(3, 4, 2, 3, 2, 2, 3, 2);
    extents.length = rank;
    for (int64_t entry = 0; entry < 3; entry++) {
      karat_case slice = strided(KARAT_U8, extents);
      params_of(&slice)->ellipsis_mask = (int64_t)1 << entry;
      karat_emit_strided_slice(sink, slice, KARAT_LIST(1, -1, 0), KARAT_LIST(3, 0, 3),
                               KARAT_LIST(1, -1, 2));
    }
  }
  // Outputs of high rank.
  KARAT_EACH(entries, 1, 6, 31) {
    karat_case slice = strided(KARAT_U8, KARAT_LIST(3, 4, 5));
    params_of(&slice)->new_axis_mask = ((int64_t)1 << (entries - 1)) - 1;
    karat_emit_strided_slice(sink, slice, karat_repeated(entries, 1), karat_repeated(entries, 3),
                             karat_repeated(entries, 1));
  }
}

// K13: each error, and which of two wins.
static void list_errors(karat_sink *sink) {
  const karat_case matrix = strided(KARAT_F32, KARAT_LIST(4, 5));
  for (int64_t lengths = 0; lengths < 27; lengths++) {
    karat_emit_strided_slice(sink, matrix, karat_repeated(lengths % 3 + 1, 0),
                             karat_repeated(lengths / 3 % 3 + 1, 2),
                             karat_repeated(lengths / 9 + 1, 1));
  }
  karat_case slice = matrix;
  params_of(&slice)->new_axis_mask = -1;
  KARAT_EACH(entries, 31, 32)
  karat_emit_strided_slice(sink, slice, karat_repeated(entries, 0), karat_repeated(entries, 0),
                           karat_repeated(entries, 1));
  KARAT_EACH(mask, 3, 5, 12, ((int64_t)1 << 32) + 1, (int64_t)1 << 32, INT64_MIN, -1) {
    slice = matrix;
    params_of(&slice)->ellipsis_mask = mask;
    KARAT_EACH(entries, 1, 2, 5)
    karat_emit_strided_slice(sink, slice, karat_repeated(entries, 1), karat_repeated(entries, 3),
                             karat_repeated(entries, 1));
    karat_emit_strided_slice(sink, slice, KARAT_LIST(1), KARAT_LIST(3, 3), KARAT_LIST(1));
  }
  // Each of two entries, behind a new axis or not, is good or has one of five faults.
  const struct {
    int64_t begin, stride, masks;
  } entries[] = {{1, 1, 0}, {1, 0, 0}, {1, 0, 4}, {1, -1, 4}, {5, 1, 4}, {5, -1, 4}};
  for (int64_t faults = 0; faults < 72; faults++) {
    const int64_t lead = faults / 36;
    karat_list begin = karat_repeated(lead + 2, 0), strides = karat_repeated(lead + 2, 0);
    slice = matrix;
    params_of(&slice)->new_axis_mask = lead;
    for (int64_t i = 0, rest = faults; i < 2; i++, rest /= 6) {
      begin.at[lead + i] = entries[rest % 6].begin;
      strides.at[lead + i] = entries[rest % 6].stride;
      karat_set_masks(params_of(&slice), lead + i, entries[rest % 6].masks);
    }
    karat_emit_strided_slice(sink, slice, begin, karat_repeated(lead + 2, 3), strides);
  }
  emit_vector(sink, strided(KARAT_F32, (karat_list){0}), 0, 1, 1);
  emit_vector(sink, strided(KARAT_F32, karat_repeated(9, 1)), 0, 1, 1);
  slice = matrix;
  params_of(&slice)->alignment = -1;
  emit_vector(sink, slice, 0, 1, 1);
}

// K3 and K12: both sides of each condition for a view, in one dimension and in two.
static void list_views(karat_sink *sink, int64_t dtype, int64_t alignment) {
  const int64_t unit = MAX(alignment, 16) / (int64_t)karat_dtype_size((karat_dtype)dtype);
  KARAT_EACH(extent, 3 * unit, 3 * unit + 1) {
    karat_case vector = strided(dtype, KARAT_LIST(extent));
    params_of(&vector)->alignment = alignment;
    KARAT_EACH(begin, 0, 1, unit / 2, unit, -unit) {
      KARAT_EACH(end, unit + 1, 2 * unit, 9 * unit) emit_vector(sink, vector, begin, end, 1);
      emit_vector(sink, vector, begin, 3 * unit, 2);
    }
  }
  KARAT_EACH(width, 1, unit / 2, unit, unit + 1) {
    karat_case matrix = strided(dtype, KARAT_LIST(5, width));
    params_of(&matrix)->alignment = alignment;
    KARAT_EACH(row, 0, 1, 2) {
      KARAT_EACH(stride, 1, 2) emit_vector(sink, matrix, row, 4, stride);
      emit_vector(sink, matrix, row, -9, -1);
      karat_emit_strided_slice(sink, matrix, KARAT_LIST(row, -1), KARAT_LIST(4, -99),
                               KARAT_LIST(1, -1));
      karat_emit_strided_slice(sink, matrix, KARAT_LIST(row, 0), KARAT_LIST(5, 99),
                               KARAT_LIST(1, 1));
      karat_case shrunk = matrix;
      params_of(&shrunk)->shrink_axis_mask = 1;
      KARAT_EACH(stride, 1, 2) emit_vector(sink, shrunk, row, 0, stride);
    }
    // A dimension of extent 1 is whole when shrunk, and not when stepped over.
    matrix.call.inputs[0].shape = KARAT_LIST(3, 1, width);
    KARAT_EACH(masks, 0, 2) {
      params_of(&matrix)->shrink_axis_mask = masks;
      KARAT_EACH(stride, 1, 2)
      karat_emit_strided_slice(sink, matrix, KARAT_LIST(0, 0), KARAT_LIST(3, 1),
                               KARAT_LIST(1, stride));
    }
  }
}

// K2 and K4: rows of every length at each small stride, ending on the first or the last byte.
static void list_row_lengths(karat_sink *sink, int64_t dtype) {
  KARAT_EACH(stride, -1, 2, -2, 3) {
    for (int64_t count = 1; count <= (dtype == KARAT_U8 ? 66 : 34); count++) {
      karat_case matrix = strided(dtype, KARAT_LIST(3, (count - 1) * ABS(stride) + 1));
      params_of(&matrix)->begin_mask = params_of(&matrix)->end_mask = 3;
      karat_emit_strided_slice(sink, matrix, KARAT_LIST(0, 0), KARAT_LIST(0, 0),
                               KARAT_LIST(count % 2 ? 1 : -1, stride));
    }
  }
  // K11.
  karat_emit_strided_slice(sink, strided(dtype, KARAT_LIST(70001, 5)), KARAT_LIST(-1, 0),
                           KARAT_LIST(0, 5), KARAT_LIST(-1, 2));
  emit_vector(sink, strided(dtype, KARAT_LIST(700001)), -1, 0, -1);
  // K3.
  const int size = (int)karat_dtype_size((karat_dtype)dtype);
  karat_case matrix = strided(dtype, KARAT_LIST(4, 128 / size));
  KARAT_EACH(source, 0, size, 8, 16, 32) {
    KARAT_EACH(destination, 0, size, 8, 16, 32) {
      karat_case_offsets(&matrix, (int)source, (int)destination);
      emit_vector(sink, matrix, 0, 4, 2);
      karat_emit_strided_slice(sink, matrix, KARAT_LIST(1, -1), KARAT_LIST(3, -999),
                               KARAT_LIST(1, -1));
    }
  }
}

// K9: a different stride in each dimension, at every rank and in every type.
static void list_ranks(karat_sink *sink) {
  const int64_t extents[] = {5, 3, 4, 2, 3, 2, 4, 3}, steps[] = {-1, 2, 1, -2};
  for (int64_t dtype = 0; dtype < KARAT_DTYPE_COUNT; dtype++) {
    for (int64_t rank = 0; rank <= 8; rank++) {
      karat_list shape = {.length = rank}, strides = shape;
      for (int64_t dim = 0; dim < rank; dim++) {
        shape.at[dim] = extents[dim];
        strides.at[dim] = steps[(dim + dtype) % 4];
      }
      karat_case slice = strided(dtype, shape);
      params_of(&slice)->begin_mask = params_of(&slice)->end_mask = 255;
      karat_emit_strided_slice(sink, slice, karat_repeated(rank, 0), karat_repeated(rank, 0),
                               strides);
    }
  }
}

void karat_list_strided_slice_cases(karat_sink *sink) {
  if (!karat_sink_wants_op(sink, KARAT_STRIDED_SLICE)) return;
  KARAT_EACH(extent, 0, 1, 4) list_ranges(sink, extent, KARAT_QUICK);
  KARAT_EACH(extent, 2, 3, 5) list_ranges(sink, extent, KARAT_FULL);
  list_far_numbers(sink);
  list_roles(sink);
  list_errors(sink);
  KARAT_EACH(dtype, KARAT_SIZED_TYPES) {
    list_views(sink, dtype, 64);
    list_row_lengths(sink, dtype);
  }
  KARAT_EACH(alignment, 0, 16) list_views(sink, KARAT_F32, alignment);
  list_ranks(sink);
}
