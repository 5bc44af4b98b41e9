// What only a wide or a threaded fill gets wrong. The K numbers are those of docs/cases.md.
#include <math.h>
#include <string.h>

#include "conformance/families/random/recipe.h"
#include "reference/numerics/elementary.h"

#define LONG_GROUPS 131  // Two passes of a loop that takes 64 at a time, and a tail.

#define RADIUS_TWO UINT64_C(609495931154489)  // exp(-2), in 52 bits.

// K8: a fill of one group never enters a vector loop, nor a tail of less than a group. So each such
// case is run inside a long fill, and as the first value of a last group.
static bool lengthen(const karat_case *listed, void *sink) {
  const karat_fill_state *how = listed->recipe;
  if (!karat_sink_wants_op(sink, listed->call.op) || !how || !how->has_block || how->group)
    return true;
  karat_rng rng = karat_rng_from(listed->id);
  karat_fill_state later = *how;
  later.group =
      16 + karat_rng_below(&rng, 48);  // Past any values that are peeled off for alignment.
  g_autofree char *state =
      g_strdup_printf("block%" PRId64 "%s", later.group, strstr(strrchr(listed->id, '/'), "is"));
  const int64_t size = karat_group_size(listed->call.params.random.dtype);
  karat_emit_fill(sink, *listed, KARAT_LIST(LONG_GROUPS * size), later, state);
  if (listed->call.op != KARAT_RANDOM_INT)
    karat_emit_fill(sink, *listed, KARAT_LIST(later.group * size + 1), later, state);
  return true;
}

// K1 and K11: a carry in every lane of the widest batch, in the last group, and in a thread's
// share.
static void list_carries(karat_sink *sink, karat_case fill) {
  const int64_t size = karat_group_size(fill.call.params.random.dtype),
                spacing = karat_group_spacing(&fill.call);
  KARAT_EACH(boundary, 32, 64, 96) {
    for (int64_t groups = boundary / 32; groups <= 67; groups += boundary == 32 ? 1 : 7)
      karat_emit_fill_near_carry(sink, fill, 67 * size + 1, boundary, groups * spacing);
    karat_emit_fill_near_carry(sink, fill, 67 * size + 1, boundary, 67 * spacing);
    karat_emit_fill_near_carry(sink, fill, 70003, boundary, 1009 * spacing);
  }
}

// K4: lengths that a tile divides, and their neighbours.
static void list_lengths(karat_sink *sink, karat_case fill) {
  KARAT_EACH(length, 96, 192, 384, 512, 768, 1000, 2048, 8192) {
    for (int64_t step = -1; step <= 1; step++)
      karat_emit_fill(sink, fill, KARAT_LIST(length + step), (karat_fill_state){0}, "any");
  }
  const karat_list shapes[] = {KARAT_LIST(16384), KARAT_LIST(65536), KARAT_LIST(33, 32),
                               KARAT_LIST(32, 33), KARAT_LIST(2, 3, 4, 5, 67)};
  for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++)
    karat_emit_fill(sink, fill, shapes[i], (karat_fill_state){0}, "any");
}

// How many of a block's candidates are below 2. The answer need not be the spec's to the last bit.
static int kept_of(karat_dtype type, const karat_block *block) {
  int kept = 0;
  for (int i = 0; i < karat_group_size(type); i += 2) {
    const double u = fmax(karat_uniform(type, block, i), 1e-7);
    double sine = 0, cosine = 0, radius = 0;
    if (u < 0.14) {  // Above exp(-2) both are kept.
      radius = sqrt(-2 * karat_log_f64(u));
      karat_sincos_f64(2 * G_PI * karat_uniform(type, block, i + 1), &sine, &cosine);
    }
    kept += (fabs(sine * radius) < 2) + (fabs(cosine * radius) < 2);
  }
  return kept;
}

// The chosen block is rejected whole. This tries keys until the two after it leave the group short.
static void fill_unlucky(const karat_case *self, karat_call *call, karat_rng *rng) {
  const karat_dtype type = call->params.random.dtype == KARAT_F64 ? KARAT_F64 : KARAT_F32;
  const karat_fill_state *how = self->recipe;
  for (int kept = 4; kept >= karat_group_size(type);) {
    *(uint64_t *)call->inputs[0].data = karat_rng_next(rng);
    karat_set_fill_state(how, call);
    karat_stream stream = karat_stream_skip(
        karat_stream_of(call), (uint64_t)how->group * karat_group_spacing(call) + 1, 1);
    kept = 0;
    for (int i = 0; i < 2 && kept < karat_group_size(type); i++) {
      const karat_block block = karat_stream_next(&stream);
      kept += kept_of(type, &block);
    }
  }
}

// K8: a group that needs a fourth block, which a loop with a limit on its retries does not take.
static void list_unlucky(karat_sink *sink, karat_case fill) {
  const karat_dtype dtype = fill.call.params.random.dtype;
  const karat_block rejected = dtype == KARAT_F64 ? (karat_block){{1, 0, 1 << 17, 0}}
                                                  : (karat_block){{9, 1 << 20, 9, 3 << 20}};
  fill.fill = fill_unlucky;
  KARAT_EACH(group, 0, 21) {
    const int64_t count = (group ? LONG_GROUPS : 1) * (int64_t)karat_group_size(dtype);
    fill.call.params.random.shape = KARAT_LIST(count);
    fill.recipe = &(karat_fill_state){.has_block = true, .block = rejected, .group = group};
    karat_emit(sink, &fill, "%s/%" PRId64 "/group%" PRId64 "_needs_four_blocks",
               karat_dtype_names[dtype], count, group);
  }
}

// K8: radii just above 2, each with every cosine from 1 down to where the product falls below 2. So
// some product is exactly 2, whichever log and cos a port has.
static void list_limit(karat_sink *sink, karat_case fill) {
  if (fill.call.params.random.dtype != KARAT_F32) return;
  const uint32_t radius_two = RADIUS_TWO >> 29;
  // The cosine of 461 is one unit in the last place below 1, and it falls with the square.
  for (uint32_t u = radius_two - 2; u <= radius_two; u++) {
    KARAT_EACH(v, 0, 461, 652, 798, 922, 1031, 1129, 1220, 1304) {
      KARAT_EACH(group, 0, 17)
      karat_emit_fill_with_block(
          sink, fill, (karat_block){{u, (uint32_t)v, u, (1 << 22) - (uint32_t)v}}, group);
    }
  }
}

// K7 and K8: candidates below 2 by each power of eight, for a test of the limit in a narrower type.
static void list_near_limit(karat_sink *sink, karat_case fill) {
  const bool wide = fill.call.params.random.dtype == KARAT_F64;
  const uint64_t radius_two = RADIUS_TWO >> (wide ? 0 : 29);
  for (uint64_t step = 8; step < radius_two / 8; step *= 8) {
    KARAT_EACH(side, -1, 1) {
      const uint64_t u = radius_two + (uint64_t)side * step;
      const uint32_t low = (uint32_t)u;
      karat_emit_fill_with_block(sink, fill,
                                 wide ? (karat_block){{(uint32_t)(u >> 32), low, 0, 0}}
                                      : (karat_block){{low, 0, low, 1 << 22}},
                                 17);
    }
  }
}

// K7: a quotient from a rounded reciprocal is off by one for some ranges only, and there only at
// some multiples. So each ordinary range is drawn from until it has met several.
static void list_ordinary_ranges(karat_sink *sink, karat_case fill) {
  karat_random_params *params = &fill.call.params.random;
  for (int64_t range = 3; range <= 200; range++) {
    params->minval = range % 5 == 1 ? 1 : (range % 5 == 2 ? -range / 2 : 0);
    params->maxval = params->minval + range;
    karat_emit_fill(sink, fill, KARAT_LIST(8 * range + 67), (karat_fill_state){0}, "any");
  }
}

static void list_for(karat_sink *sink, karat_case fill) {
  if (fill.call.op == KARAT_RANDOM_INT) list_ordinary_ranges(sink, fill);
  list_carries(sink, fill);
  list_lengths(sink, fill);
  if (fill.call.op != KARAT_RANDOM_TRUNCATED_NORMAL) return;
  list_unlucky(sink, fill);
  list_limit(sink, fill);
  list_near_limit(sink, fill);
}

void karat_list_random_sizes(karat_sink *sink) {
  karat_for_each_fill(sink, list_for);
  karat_walk_list(sink, karat_list_fill_cases, lengthen);
}
