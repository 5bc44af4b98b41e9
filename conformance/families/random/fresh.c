// Fresh cases of the random family.
#include "conformance/cases/draw.h"
#include "conformance/families/random/recipe.h"

static void draw_blocks(karat_sink *sink, karat_rng *rng) {
  karat_case blocks = karat_blocks_case(karat_draw_extent(rng, &(int64_t){20000}));
  if (karat_one_in(rng, 12)) {
    karat_list *shape = &blocks.call.inputs[karat_rng_below(rng, 2)].shape;
    shape->at[karat_rng_below(rng, 2)]++;
  }
  karat_emit(sink, &blocks, "u32/keys%s/counters%s", KARAT_DIMS(blocks.call.inputs[0].shape),
             KARAT_DIMS(blocks.call.inputs[1].shape));
}

static karat_dtype draw_type(karat_op op, karat_rng *rng) {
  if (karat_one_in(rng, 40)) return (karat_dtype)karat_rng_below(rng, KARAT_BOOL + 2);
  if (op == KARAT_RANDOM_INT) return (karat_dtype)KARAT_DRAW(rng, KARAT_I32, KARAT_I64);
  return (karat_dtype)karat_rng_below(rng, 4) + (op == KARAT_RANDOM_BITS ? KARAT_I32 : KARAT_F32);
}

// Of any magnitude that the type holds.
static int64_t draw_limit(karat_dtype dtype, karat_rng *rng) {
  if (karat_one_in(rng, 10)) return karat_draw_far(rng);
  const int64_t shift = karat_draw_between(rng, dtype == KARAT_I32 ? 33 : 1, 63);
  const int64_t magnitude = (int64_t)(karat_rng_next(rng) >> shift);
  return karat_one_in(rng, 2) ? magnitude : -1 - magnitude;
}

static void draw_range(karat_random_params *params, karat_rng *rng) {
  const int64_t a = draw_limit(params->dtype, rng), b = draw_limit(params->dtype, rng);
  const bool ordered = !karat_one_in(rng, 12);
  params->minval = ordered ? MIN(a, b) : MAX(a, b);
  params->maxval = ordered ? MAX(a, b) : MIN(a, b);
}

// A run of ones or of zeros in the low bits, which is what the ends of the distributions are.
static uint32_t draw_word(karat_rng *rng) {
  const uint32_t word = (uint32_t)karat_rng_next(rng);
  const uint32_t low = UINT32_MAX >> KARAT_DRAW(rng, 0, 9, 10, 12, 22, 25, 31);
  const uint32_t nudge = (uint32_t)karat_rng_below(rng, 2);
  return (uint32_t)KARAT_DRAW(rng, word, (word | low) - nudge, (word & ~low) + nudge);
}

void karat_draw_random(karat_sink *sink, karat_op op, karat_rng *rng) {
  if (op == KARAT_PHILOX_BLOCK) {
    draw_blocks(sink, rng);
    return;
  }
  karat_case fill = karat_fill_case(op, draw_type(op, rng));
  karat_random_params *params = &fill.call.params.random;
  if (op == KARAT_RANDOM_INT) draw_range(params, rng);
  const int64_t rank = KARAT_DRAW(rng, 0, 1, 1, 1, 1, 2, 2, 3, 4, 6);
  karat_list shape = karat_draw_shape(rng, rank, karat_one_in(rng, 50) ? 1 << 20 : 1 << 14);
  const int64_t groups =
      karat_element_count(&(karat_tensor){.shape = shape}) / karat_group_size(params->dtype) + 1;
  if (rank > 0 && karat_one_in(rng, 25)) shape.at[karat_rng_below(rng, rank)] = -1;

  karat_fill_state how = {0};
  const int64_t kind = karat_rng_below(rng, 3);
  if (kind == 1) {
    how.boundary = (int)KARAT_DRAW(rng, 31, 32, 32, 63, 64, 64, 96, 128);
    how.distance = -karat_rng_below(rng, groups * karat_group_spacing(&fill.call) + 2);
    karat_case_tests(&fill, "RAND-2");
  } else if (kind == 2) {
    how.has_block = true;
    how.group = karat_rng_below(rng, groups);
    for (int i = 0; i < 4; i++) how.block.word[i] = draw_word(rng);
  }
  karat_emit_fill(sink, fill, shape, how, (const char *[]){"any", "carry", "block"}[kind]);
}
