// Cases for slice. The K numbers are the classes of faults in docs/cases.md.
#include "conformance/families/slice/recipe.h"

static karat_case slice_of(int64_t dtype, karat_list shape) {
  return karat_slice_case(KARAT_SLICE, dtype, shape);
}

static void emit(karat_sink *sink, karat_case slice, karat_list begin, karat_list size) {
  karat_emit_slice(sink, slice, begin, size, 64);
}

// K5 and K13: every begin and size around a short dimension, alone and behind another.
static void list_bounds(karat_sink *sink) {
  KARAT_EACH(extent, 0, 1, 2, 5) {
    const karat_case vector = slice_of(KARAT_F32, KARAT_LIST(extent));
    for (int64_t begin = -2; begin <= extent + 2; begin++) {
      for (int64_t size = -3; size <= extent + 2; size++) {
        emit(sink, vector, KARAT_LIST(begin), KARAT_LIST(size));
        if (extent < 5)
          emit(sink, slice_of(KARAT_F32, KARAT_LIST(3, extent)), KARAT_LIST(1, begin),
               KARAT_LIST(2, size));
      }
      KARAT_EACH(far, KARAT_FAR_NUMBERS) {
        emit(sink, vector, KARAT_LIST(begin), KARAT_LIST(far));
        emit(sink, vector, KARAT_LIST(far), KARAT_LIST(begin));
      }
    }
  }
  // Which error wins: each dimension is good, or has a bad begin, or a bad size.
  for (int64_t faults = 0; faults < 27; faults++) {
    karat_list begin = karat_repeated(3, 1), size = karat_repeated(3, 1);
    for (int64_t dim = 0, rest = faults; dim < 3; dim++, rest /= 3) {
      if (rest % 3 == 1) begin.at[dim] = 5;
      if (rest % 3 == 2) size.at[dim] = 4;
    }
    emit(sink, slice_of(KARAT_F32, KARAT_LIST(2, 3, 4)), begin, size);
    emit(sink, slice_of(KARAT_F32, KARAT_LIST(2, 0, 4)), begin, size);
  }
  for (int64_t lengths = 0; lengths < 16; lengths++) {
    emit(sink, slice_of(KARAT_F32, KARAT_LIST(3, 4)), karat_repeated(lengths / 4, 0),
         karat_repeated(lengths % 4, 1));
  }
  emit(sink, slice_of(KARAT_F32, karat_repeated(9, 1)), karat_repeated(9, 0), karat_repeated(9, 1));
  emit(sink, slice_of(KARAT_F32, KARAT_LIST(0, (int64_t)1 << 40)), KARAT_LIST(0, (int64_t)1 << 33),
       KARAT_LIST(0, -1));
  karat_emit_slice(sink, slice_of(KARAT_F32, KARAT_LIST(4)), KARAT_LIST(0), KARAT_LIST(2), -64);
}

// K1 and K13: the largest inputs that GEN-7 allows, which only an extent of 0 lets exist; and the
// smallest alignments, against a bad rank and a bad begin.
static void list_limits(karat_sink *sink) {
  KARAT_EACH(dtype, KARAT_SIZED_TYPES) {
    const int64_t most = INT64_MAX / (int64_t)karat_dtype_size((karat_dtype)dtype);
    KARAT_EACH(begin, 0, 1, most) {
      KARAT_EACH(size, -1, 1, most) {
        emit(sink, slice_of(dtype, KARAT_LIST(0, most)), KARAT_LIST(0, begin), KARAT_LIST(0, size));
        emit(sink, slice_of(dtype, KARAT_LIST(most, 0)), KARAT_LIST(begin, 0), KARAT_LIST(size, 0));
      }
    }
  }
  KARAT_EACH(alignment, INT64_MIN, -1, 0, 1, 2, 3, INT64_MAX) {
    KARAT_EACH(rank, 0, 1, 2, 9) {
      KARAT_EACH(begin, 1, 4) {
        karat_emit_slice(sink, slice_of(KARAT_U8, karat_repeated(rank, rank > 2 ? 1 : 3)),
                         (karat_list){rank, {begin}}, karat_repeated(rank, -1), alignment);
      }
    }
  }
}

// K12: whole rows are a view at every rank, and so is the smallest result.
static void list_view_ranks(karat_sink *sink, int64_t dtype) {
  for (int64_t rank = 1; rank <= 8; rank++) {
    KARAT_EACH(inner, 1, 2) {
      karat_list shape = karat_repeated(rank, inner), size = shape;
      shape.at[0] = 3;
      size.at[0] = 1;
      KARAT_EACH(alignment, 0, 8)
      karat_emit_slice(sink, slice_of(dtype, shape), (karat_list){rank, {2}}, size, alignment);
    }
  }
}

// K3 and K12: both sides of each condition for a view, in one dimension and in two.
static void list_views(karat_sink *sink, int64_t dtype, int64_t alignment) {
  const int64_t unit = MAX(alignment, 16) / (int64_t)karat_dtype_size((karat_dtype)dtype);
  KARAT_EACH(begin, 0, 1, unit / 2, unit - 1, unit, unit + 1, 2 * unit) {
    KARAT_EACH(size, 1, unit / 2, unit, unit + 1, -1) {
      karat_emit_slice(sink, slice_of(dtype, KARAT_LIST(4 * unit + 1)), KARAT_LIST(begin),
                       KARAT_LIST(size), alignment);
    }
    karat_emit_slice(sink, slice_of(dtype, KARAT_LIST(4 * unit)), KARAT_LIST(begin), KARAT_LIST(-1),
                     alignment);
  }
  KARAT_EACH(width, 1, unit / 2, unit, unit + 1, 2 * unit) {
    const karat_case matrix = slice_of(dtype, KARAT_LIST(5, width));
    KARAT_EACH(row, 0, 1, 2) {
      KARAT_EACH(rows, 1, 2, -1)
      karat_emit_slice(sink, matrix, KARAT_LIST(row, 0), KARAT_LIST(rows, -1), alignment);
      // Aligned, and with one row contiguous, but cut in an inner dimension.
      KARAT_EACH(rows, 1, 2)
      karat_emit_slice(sink, matrix, KARAT_LIST(row, 0), KARAT_LIST(rows, width / 2), alignment);
    }
    karat_emit_slice(sink, slice_of(dtype, KARAT_LIST(3, 2, width)), KARAT_LIST(1, 0, 0),
                     KARAT_LIST(2, 2, width), alignment);
    karat_emit_slice(sink, slice_of(dtype, KARAT_LIST(1, 3, width)), KARAT_LIST(0, 1, 0),
                     KARAT_LIST(1, 2, width), alignment);
  }
}

// K4: rows of every length to past two 64-byte vectors, from an odd pitch. K2: up to the last byte.
static void list_row_lengths(karat_sink *sink, int64_t dtype) {
  const int64_t longest = MAX(34, 134 / (int64_t)karat_dtype_size((karat_dtype)dtype));
  for (int64_t length = 1; length <= longest; length++) {
    const karat_case matrix = slice_of(dtype, KARAT_LIST(3, length + 3));
    emit(sink, matrix, KARAT_LIST(0, 0), KARAT_LIST(3, length));
    emit(sink, matrix, KARAT_LIST(1, 3), KARAT_LIST(2, length));
  }
  // K11: more rows, and more elements, than one launch covers.
  emit(sink, slice_of(dtype, KARAT_LIST(70001, 4)), KARAT_LIST(1, 1), KARAT_LIST(-1, 3));
  emit(sink, slice_of(dtype, KARAT_LIST(3, 350003)), KARAT_LIST(1, 1), KARAT_LIST(2, -1));
  KARAT_EACH(length, 255, 256, 257, 4095, 4096, 4097) {
    emit(sink, slice_of(dtype, KARAT_LIST(3, length + 16)), KARAT_LIST(0, 16),
         KARAT_LIST(3, length));
  }
}

// K3: source and destination offsets, each against each, on rows that a wide copy would suit.
static void list_offsets(karat_sink *sink, int64_t dtype) {
  const int size = (int)karat_dtype_size((karat_dtype)dtype);
  karat_case matrix = slice_of(dtype, KARAT_LIST(3, 192 / size));
  for (int source = 0; source < 64; source += size) {
    for (int destination = 0; destination < 64; destination += size) {
      const bool coarse = source % 4 == 0 && destination % 4 == 0;
      matrix.depth = coarse || (source < 8 && destination < 8) || !source || !destination
                         ? KARAT_QUICK
                         : KARAT_FULL;
      karat_case_offsets(&matrix, source, destination);
      emit(sink, matrix, KARAT_LIST(1, 64 / size), KARAT_LIST(2, 128 / size));
    }
  }
}

// K9: every set of cut dimensions, since kernels merge the whole ones. Channels straddle packs.
static void list_ranks(karat_sink *sink) {
  static const karat_dtype types[] = {KARAT_SIZED_TYPES};
  const int64_t extents[] = {3, 4, 2, 5, 2, 3, 2, 3};
  for (int64_t rank = 0; rank <= 8; rank++) {
    for (int64_t cuts = 0; cuts < 1 << rank; cuts++) {
      karat_list shape = {.length = rank}, begin = shape, size = shape;
      for (int64_t dim = 0; dim < rank; dim++) {
        shape.at[dim] = extents[dim];
        size.at[dim] = extents[dim] - (cuts >> dim & 1);
        begin.at[dim] = cuts >> dim & 1 & (dim + rank + 1);
      }
      emit(sink, slice_of(types[(cuts + cuts / 4 + cuts / 16) % 4], shape), begin, size);
    }
  }
  for (int64_t first = 0; first < 11; first++) {
    for (int64_t count = 1; first + count <= 11; count++) {
      emit(sink, slice_of(KARAT_F32, KARAT_LIST(2, 11, 3, 5)), KARAT_LIST(0, first, 0, 0),
           KARAT_LIST(2, count, 3, 5));
      emit(sink, slice_of(KARAT_F16, KARAT_LIST(2, 3, 5, 11)), KARAT_LIST(0, 0, 0, first),
           KARAT_LIST(2, 3, 5, count));
    }
  }
}

void karat_list_slice_cases(karat_sink *sink) {
  if (!karat_sink_wants_op(sink, KARAT_SLICE)) return;
  list_bounds(sink);
  list_limits(sink);
  KARAT_EACH(dtype, KARAT_SIZED_TYPES) {
    KARAT_EACH(alignment, 64, 16) list_views(sink, dtype, alignment);
    list_view_ranks(sink, dtype);
    list_row_lengths(sink, dtype);
    list_offsets(sink, dtype);
  }
  KARAT_EACH(alignment, 0, 24, 128) list_views(sink, KARAT_F32, alignment);
  list_ranks(sink);
  // K6: enough random bits to hold each type's NaNs.
  for (int64_t dtype = 0; dtype < KARAT_DTYPE_COUNT; dtype++) {
    emit(sink, slice_of(dtype, KARAT_LIST(130, 131)), KARAT_LIST(1, 2), KARAT_LIST(128, 127));
  }
}
