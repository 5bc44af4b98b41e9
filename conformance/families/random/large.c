// K15: large fills, and the starts of a stream that they and a user's own calls get.
#include <string.h>

#include "conformance/cases/draw.h"
#include "conformance/families/random/recipe.h"
#include "conformance/generator/layers.h"

#define DRAWS 16

// Where the stream starts.
enum { ANY, SEEDED, CARRY_32, ZERO_BLOCK, CARRY_64, FULL_BLOCK, CARRY_128, MULTIPLES, STARTS };

// The largest multiple of the range and one of the others, and the numbers before them. Those are
// where a quotient that comes from a reciprocal is off by one.
static karat_block multiples_of(const karat_random_params *params, karat_rng *rng) {
  const bool wide = params->dtype == KARAT_I64;
  const uint64_t range = MAX((uint64_t)params->maxval - (uint64_t)params->minval, 1),
                 top = wide ? UINT64_MAX : UINT32_MAX;
  const uint64_t high = top - top % range, any = karat_rng_next(rng) & top,
                 other = any - any % range;
  if (!wide)
    return (karat_block){
        {(uint32_t)high, (uint32_t)high - 1, (uint32_t)other, (uint32_t)other - 1}};
  return (karat_block){{(uint32_t)other, (uint32_t)(other >> 32), (uint32_t)(high - 1),
                        (uint32_t)((high - 1) >> 32)}};
}

// What is special comes at some group past the first quarter, and so in a later thread's share.
static void emit(karat_sink *sink, karat_case fill, karat_list shape, int64_t start,
                 karat_rng *rng) {
  const karat_random_params *params = &fill.call.params.random;
  const int64_t groups =
      karat_element_count(&(karat_tensor){.shape = shape}) / karat_group_size(params->dtype);
  karat_fill_state how = {.group =
                              karat_draw_between(rng, groups / 4, MAX(groups - 1, groups / 4))};
  if (start == MULTIPLES && fill.call.op != KARAT_RANDOM_INT) start = ANY;
  char name[64];
  if (start == CARRY_32 || start == CARRY_64 || start == CARRY_128) {
    how.boundary = start == CARRY_32 ? 32 : (start == CARRY_64 ? 64 : 128);
    how.distance = -how.group * karat_group_spacing(&fill.call);
    karat_case_tests(&fill, "RAND-2");
    g_snprintf(name, sizeof name, "carry%din%" PRId64, how.boundary, -how.distance);
  } else if (start == ANY || start == SEEDED) {
    how = start == ANY ? (karat_fill_state){0} : (karat_fill_state){true, 42, .boundary = 128};
    g_strlcpy(name, start == ANY ? "any" : "seeded", sizeof name);
  } else {
    const uint32_t word = start == FULL_BLOCK ? UINT32_MAX : 0;
    how.has_block = true;
    how.block =
        start == MULTIPLES ? multiples_of(params, rng) : (karat_block){{word, word, word, word}};
    g_snprintf(name, sizeof name, "%s_in_block%" PRId64,
               start == MULTIPLES ? "multiples" : (word ? "ones" : "zeros"), how.group);
  }
  karat_emit_fill(sink, fill, shape, how, name);
}

// Rows as a generator has them: one key, or a key for each long run, and counters that ascend.
static void fill_streams(const karat_case *self, karat_call *call, karat_rng *rng) {
  const int64_t rows = call->inputs[0].shape.at[0], run = *(const int64_t *)self->recipe;
  uint32_t *keys = call->inputs[0].data, *counters = call->inputs[1].data;
  const uint32_t start = UINT32_MAX - (uint32_t)karat_rng_below(rng, rows + 1);
  for (int64_t row = 0; row < rows; row++) {
    const int64_t first = row / run * run;
    const uint64_t counter = start + (uint64_t)(row - first);
    memmove(&keys[2 * row], &keys[2 * first], 2 * sizeof *keys);
    memmove(&counters[4 * row + 2], &counters[4 * first + 2], 2 * sizeof *counters);
    memcpy(&counters[4 * row], &counter, sizeof counter);
  }
}

// With a run of 0 the keys and counters are any.
static void emit_blocks(karat_sink *sink, int64_t rows, int64_t run) {
  karat_case blocks = karat_blocks_case(rows);
  blocks.fill = run ? fill_streams : NULL;
  blocks.recipe = &run;
  if (run) {
    karat_emit(sink, &blocks, "u32/%" PRId64 "/runs_of%" PRId64, rows, run);
  } else {
    karat_emit(sink, &blocks, "u32/%" PRId64 "/any", rows);
  }
}

void karat_vary_random(karat_sink *sink, const karat_call *planned) {
  if (planned->op == KARAT_PHILOX_BLOCK) {
    const int64_t rows = planned->inputs[0].shape.at[0];
    KARAT_EACH(run, 0, MAX(rows, 1), rows / 3 + 1) emit_blocks(sink, rows, run);
    return;
  }
  karat_case fill = karat_fill_case(planned->op, planned->params.random.dtype);
  fill.call.params = planned->params;
  karat_rng rng = karat_rng_for(planned->op, 0, 0);
  for (int start = 0; start < STARTS; start++)
    emit(sink, fill, planned->params.random.shape, start, &rng);
}

// Classes, vocabularies, dice and round numbers: what programs ask for.
static void draw_range(karat_random_params *params, karat_rng *rng) {
  const int64_t small = karat_draw_between(rng, 2, 1000), any = karat_draw_size(rng, INT32_MAX / 2);
  int64_t range = KARAT_DRAW(rng, small, small, small, any, any, 10, 100, 1000, 10000, 1000000, 256,
                             1 << 20, 30522, 32000, 50257, 128256, 151936, 1000000000);
  if (params->dtype == KARAT_I64 && karat_one_in(rng, 4))
    range = KARAT_DRAW(rng, 3000000000, INT64_C(1) << 32, 1000000000000, any * 6000000007);
  params->minval = KARAT_DRAW(rng, 0, 0, 0, 1, -range / 2, -range, small);
  params->maxval = params->minval + range;
}

static void draw(karat_sink *sink, karat_case fill, int64_t elements, int64_t start,
                 karat_rng *rng) {
  if (fill.call.op == KARAT_RANDOM_INT) draw_range(&fill.call.params.random, rng);
  karat_list least = KARAT_LIST(1, 2, 4, 16);
  least.length = KARAT_DRAW(rng, 1, 2, 2, 3, 4);
  emit(sink, fill, karat_draw_large_shape(rng, least, elements), start, rng);
}

void karat_draw_large_random(karat_sink *sink, karat_op op, karat_rng *rng) {
  const int64_t elements = karat_draw_elements(rng, 15, 21);
  if (op == KARAT_PHILOX_BLOCK) {
    const int64_t rows = karat_draw_large_shape(rng, KARAT_LIST(1), elements / 4).at[0];
    emit_blocks(sink, rows, karat_one_in(rng, 2) ? 0 : karat_draw_size(rng, rows));
    return;
  }
  const int64_t type = op == KARAT_RANDOM_INT    ? KARAT_DRAW(rng, KARAT_I32, KARAT_I64)
                       : op == KARAT_RANDOM_BITS ? KARAT_I32 + karat_rng_below(rng, 4)
                                                 : karat_rng_below(rng, 4);
  draw(sink, karat_fill_case(op, (karat_dtype)type), elements, karat_rng_below(rng, STARTS), rng);
}

static void list_layers(karat_sink *sink, karat_case fill, karat_rng *rng) {
  size_t count;
  const karat_layer *layers = karat_layers_of(&karat_random_family, &count);
  karat_random_params *params = &fill.call.params.random;
  for (int64_t i = 0; i < (int64_t)count; i++) {
    const karat_random_params *model = &layers[i].call.params.random;
    const bool has_turn = params->dtype == model->dtype || (i + params->dtype) % 2;
    if (layers[i].call.op != fill.call.op) continue;
    params->minval = model->minval;
    params->maxval = model->maxval;
    karat_sink_names_layer(sink, layers[i].name);
    if (has_turn) emit(sink, fill, model->shape, SEEDED, rng);
    karat_list shape = model->shape;
    shape.at[0] = (shape.at[0] / 2) | 1;
    for (int64_t dim = 1; dim < shape.length; dim++) shape.at[dim] |= 1;
    g_autofree char *name = g_strconcat("near_", layers[i].name, NULL);
    karat_sink_names_layer(sink, name);
    if (!has_turn || params->dtype == model->dtype) emit(sink, fill, shape, MULTIPLES, rng);
  }
  karat_sink_names_layer(sink, NULL);
}

static void list_fills(karat_sink *sink, karat_case fill) {
  const karat_op op = fill.call.op;
  const karat_dtype dtype = fill.call.params.random.dtype;
  if (!karat_sink_wants_op(sink, op)) return;
  const int draws = op == KARAT_RANDOM_INT ? 4 * DRAWS : DRAWS;
  for (int number = 0; number < draws; number++) {
    karat_rng rng = karat_rng_for(op, dtype, number);
    draw(sink, fill, 1 << (14 + number % 3 + (number < STARTS && number % 2)),
         number < DRAWS ? number % STARTS : MULTIPLES, &rng);
  }
  karat_rng rng = karat_rng_for(op, dtype, -1);
  list_layers(sink, fill, &rng);
  // K3: an output of 2 MiB is written past the cache. This one ends inside a line, and in a group.
  karat_sink_streams(sink, true);
  emit(sink, fill, KARAT_LIST(40 / (int64_t)karat_dtype_size(dtype) * KARAT_EVEN_SHARES + 1),
       CARRY_32, &rng);
  karat_sink_streams(sink, false);
  // K1: more elements than f32 can count, and for which RAND-11 adds more than 2^32.
  if (op == KARAT_RANDOM_UNIFORM ? dtype == KARAT_F32
                                 : op == KARAT_RANDOM_NORMAL && dtype == KARAT_BF16)
    emit(sink, fill, KARAT_LIST(4097, 4099), ANY, &rng);
}

void karat_list_large_random(karat_sink *sink) {
  KARAT_EACH(rows, 4099, 16384, 65539) {
    KARAT_EACH(run, 0, rows, rows / 3 + 1, 1024) emit_blocks(sink, rows, run);
  }
  karat_sink_streams(sink, true);
  emit_blocks(sink, 5 * KARAT_EVEN_SHARES + 1, 0);
  karat_sink_streams(sink, false);
  karat_for_each_fill(sink, list_fills);
}
