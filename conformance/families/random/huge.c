// Fills near 2^31 and 2^32. A piece is a shorter fill from further on in the stream.
#include "conformance/cases/huge.h"

#include "conformance/families/random/recipe.h"

static void set_counter(void *counter, karat_stream stream) {
  ((uint64_t *)counter)[0] = stream.low;
  ((uint64_t *)counter)[1] = stream.high;
}

static void skip_ahead(karat_call *piece, int64_t start, int64_t length) {
  piece->params.random.shape = KARAT_LIST(length);
  const int64_t groups = start / karat_group_size(piece->params.random.dtype);
  set_counter(piece->inputs[1].data, karat_stream_skip(karat_stream_of(piece), (uint64_t)groups,
                                                       karat_group_spacing(piece)));
}

// RAND-11.
static void write_counter(karat_call *whole) {
  const uint64_t count = (uint64_t)karat_element_count(&whole->outputs[0]);
  set_counter(whole->outputs[1].data,
              karat_stream_skip(karat_stream_of(whole), count, KARAT_RESERVED_PER_VALUE));
}

// Each takes the reference up to a minute. So uniforms have every size limit, and the rest only the
// last: over it, and in 32-bit integers under it too. Normals are the slowest, and have no 16-bit
// case.
static bool is_worth_its_time(const karat_case *fill, karat_size_limit limit) {
  const karat_dtype dtype = fill->call.params.random.dtype;
  const size_t size = karat_dtype_size(dtype);
  const bool normal = fill->call.op >= KARAT_RANDOM_NORMAL;
  if (fill->call.op == KARAT_RANDOM_UNIFORM && dtype != KARAT_BF16) return true;
  if (limit.limit != INT64_C(1) << (size == 8 ? 29 : 31) || (normal && size == 2)) return false;
  return limit.over || (size == 4 && !normal);
}

static void list_fills(karat_sink *sink, karat_case fill) {
  static const karat_huge_layout scale = {
      .outputs = {{.step = 1 << 20}}, .adjust = skip_ahead, .finish = write_counter};
  karat_size_limit limits[8];
  for (int i = 0, count = karat_size_limits_of(fill.call.params.random.dtype, limits); i < count;
       i++) {
    // Over the limit by more than a block of threads takes at once.
    fill.call.params.random.shape = KARAT_LIST(limits[i].limit + (limits[i].over ? 70001 : -2));
    if (is_worth_its_time(&fill, limits[i]) && karat_case_make_huge(&fill, &scale))
      karat_emit_fill(sink, fill, fill.call.params.random.shape, (karat_fill_state){0}, "any");
  }
}

void karat_list_huge_random(karat_sink *sink) {
  static const karat_huge_layout rows = {.inputs = {{.step = 65521}, {.step = 65521}},
                                         .outputs = {{.step = 65521}}};
  karat_size_limit limits[8];
  for (int i = 0, count = karat_size_limits_of(KARAT_U32, limits); i < count; i++) {
    karat_case blocks = karat_blocks_case(karat_rows_at(limits[i], 4));
    if (karat_case_make_huge(&blocks, &rows))
      karat_emit(sink, &blocks, "u32/%" PRId64 "/any", karat_rows_at(limits[i], 4));
  }
  karat_for_each_fill(sink, list_fills);
}
