// Cases for the Philox fills. The K numbers are the classes of faults in docs/cases.md.
#include "conformance/cases/family.h"
#include "conformance/cases/formats.h"
#include "reference/random/constants.h"
#include "reference/random/philox.h"

// How a fill's key and counter are chosen. What a recipe leaves alone stays random.
typedef struct recipe {
  bool has_key;
  uint64_t key;
  // The counter is 2^boundary + distance, with random bits above the boundary.
  int boundary;
  int64_t distance;
  // Or the counter is the one that gives `block` to group number `group`.
  bool has_block;
  karat_block block;
  int64_t group;
} recipe;

// The inverse of an odd number modulo 2^32. Each Newton step doubles the bits that are right.
static uint32_t inverse_of(uint32_t odd) {
  uint32_t inverse = odd;
  for (int step = 0; step < 4; step++) inverse *= 2 - odd * inverse;
  return inverse;
}

// RAND-1 backwards, which makes any block, however rare, a case.
static karat_block counter_of(uint64_t key, karat_block block) {
  for (uint32_t round = KARAT_PHILOX_ROUNDS; round-- > 0;) {
    const uint32_t key0 = (uint32_t)key + round * KARAT_PHILOX_KEY_STEP_0;
    const uint32_t key1 = (uint32_t)(key >> 32) + round * KARAT_PHILOX_KEY_STEP_1;
    const uint32_t c0 = block.word[3] * inverse_of(KARAT_PHILOX_MULTIPLIER_0);
    const uint32_t c2 = block.word[1] * inverse_of(KARAT_PHILOX_MULTIPLIER_1);
    const uint32_t p_high = (uint32_t)((uint64_t)c0 * KARAT_PHILOX_MULTIPLIER_0 >> 32);
    const uint32_t q_high = (uint32_t)((uint64_t)c2 * KARAT_PHILOX_MULTIPLIER_1 >> 32);
    block = (karat_block){{c0, block.word[0] ^ q_high ^ key0, c2, block.word[2] ^ p_high ^ key1}};
  }
  return block;
}

static int64_t group_size(const karat_case *fill) {
  return karat_group_size(fill->call.params.random.dtype);
}

static int64_t group_spacing(const karat_case *fill) { return karat_group_spacing(&fill->call); }

static void fill_state(const karat_case *self, karat_call *call, karat_rng *rng) {
  (void)rng;
  const recipe *how = self->recipe;
  uint64_t *key = call->inputs[0].data;
  if (how->has_key) *key = how->key;

  __extension__ unsigned __int128 counter, one = 1;
  memcpy(&counter, call->inputs[1].data, sizeof counter);
  if (how->has_block) {
    const karat_block words = counter_of(*key, how->block);
    memcpy(&counter, &words, sizeof counter);
    counter -= (uint64_t)(how->group * group_spacing(self));
  } else if (how->boundary > 0) {
    counter = how->boundary == 128 ? 0 : (counter >> how->boundary | 1) << how->boundary;
    counter += one * how->distance;
  }
  memcpy(call->inputs[1].data, &counter, sizeof counter);
}

static void emit_fill(karat_sink *sink, karat_case fill, karat_list shape, recipe how,
                      const char *state) {
  const karat_random_params *params = &fill.call.params.random;
  fill.call.params.random.shape = shape;
  fill.fill = fill_state;
  fill.recipe = &how;
  if (fill.call.op == KARAT_RANDOM_INT) {
    karat_emit(sink, &fill, "%s/%s/from%s/%s", karat_dtype_names[params->dtype], KARAT_DIMS(shape),
               karat_join(KARAT_LIST(params->minval, params->maxval), "to").text, state);
  } else {
    karat_emit(sink, &fill, "%s/%s/%s", karat_dtype_names[params->dtype], KARAT_DIMS(shape), state);
  }
}

static void emit_plain(karat_sink *sink, karat_case fill, karat_list shape) {
  emit_fill(sink, fill, shape, (recipe){0}, "any");
}

static void emit_block(karat_sink *sink, karat_case fill, karat_block block, int64_t group) {
  char state[64];
  g_snprintf(state, sizeof state, "block%" PRId64 "is%x_%x_%x_%x", group, block.word[0],
             block.word[1], block.word[2], block.word[3]);
  const int64_t count = group ? 4 * group * group_size(&fill) : group_size(&fill);
  emit_fill(sink, fill, KARAT_LIST(count),
            (recipe){.has_block = true, .block = block, .group = group}, state);
}

// K4 and K9: every tail, and shapes of every rank.
static void list_shapes(karat_sink *sink, karat_case fill) {
  for (int64_t count = 0; count <= 70; count++) emit_plain(sink, fill, KARAT_LIST(count));
  KARAT_EACH(power, 128, 256, 1024, 4096) {
    for (int64_t step = -1; step <= 1; step++) emit_plain(sink, fill, KARAT_LIST(power + step));
  }
  const karat_list extents = KARAT_LIST(3, 5, 2, 1, 3, 2, 1, 3);
  for (karat_list shape = {0}; shape.length <= extents.length; shape.length++) {
    memcpy(shape.at, extents.at, sizeof shape.at);
    emit_plain(sink, fill, shape);
  }
  emit_plain(sink, fill, KARAT_LIST(3, 0, 5));
  emit_plain(sink, fill, KARAT_LIST(0, (int64_t)1 << 40));

  // K11: more groups than a GPU has threads. 304 multiprocessors of 2,048 hold 622,592.
  emit_plain(sink, fill, KARAT_LIST(70001));
  emit_plain(sink, fill, KARAT_LIST(655363 * group_size(&fill) - 1));
  fill.depth = KARAT_FULL;
  emit_plain(sink, fill, KARAT_LIST(2000003 * group_size(&fill) + 1));
  for (int64_t count = 71; count <= 270; count++) emit_plain(sink, fill, KARAT_LIST(count));
}

static void emit_near_boundary(karat_sink *sink, karat_case fill, int64_t count, int64_t boundary,
                               int64_t distance) {
  char state[64];
  g_snprintf(state, sizeof state, "carry%" PRId64 "in%" PRId64, boundary, distance);
  karat_case_tests(&fill, "RAND-2");
  emit_fill(sink, fill, KARAT_LIST(count),
            (recipe){.boundary = (int)boundary, .distance = -distance}, state);
}

// K1: a carry out of each word of the counter, and into each sign bit, at every lane of a batch.
static void list_carries(karat_sink *sink, karat_case fill) {
  KARAT_EACH(boundary, 31, 32, 63, 64, 96, 128) {
    KARAT_EACH(groups, 1, 2, 3, 4, 5, 7, 8, 13, 16, 31, 33) {
      emit_near_boundary(sink, fill, 67 * group_size(&fill) + 1, boundary,
                         groups * group_spacing(&fill));
    }
    if (boundary % 32) continue;
    // In a later pass of a loop, where the counter moves by a stride.
    emit_near_boundary(sink, fill, 5000 * group_size(&fill), boundary, 4111 * group_spacing(&fill));
    // K10: in `output_counter` alone.
    for (int64_t step = -1; step <= 1; step++)
      emit_near_boundary(sink, fill, 5, boundary, INT64_C(5) * KARAT_RESERVED_PER_VALUE + step);
    // Inside the first group of a truncated normal. About one key in eight needs that second block.
    for (int64_t count = 1; count <= 32 && group_spacing(&fill) > 1; count++) {
      emit_near_boundary(sink, fill, group_size(&fill) + count - 1, boundary, 1);
    }
  }
  karat_case_tests(&fill, "RAND-2");
  KARAT_EACH(key, 0, -1, UINT32_MAX, -((int64_t)1 << 32), INT64_MIN) {
    char state[64];
    g_snprintf(state, sizeof state, "key%" PRIx64 "_counter0", key);
    emit_fill(sink, fill, KARAT_LIST(21),
              (recipe){.has_key = true, .key = (uint64_t)key, .boundary = 128}, state);
  }
}

// K3: every offset of the output, with lengths that leave no whole block, one, and many.
static void list_offsets(karat_sink *sink, karat_case fill) {
  const int size = (int)karat_dtype_size(fill.call.params.random.dtype);
  for (int offset = 0; offset < 64; offset += size) {
    karat_case_offsets(&fill, 0, offset);
    KARAT_EACH(count, 1, 6, 75) emit_plain(sink, fill, KARAT_LIST(count));
    if (offset < 16) emit_plain(sink, fill, KARAT_LIST(9001));
  }
}

// K8: the ends of every distribution, in the first group and in the middle of a batch.
static void list_extreme_words(karat_sink *sink, karat_case fill) {
  KARAT_EACH(word, 0, 1, 0x7f, 0x80, 0x3ff, 0x400, 0xfffff, 0x7fffff, 0x800000, 0x7fffffff,
             0x80000000, 0xffffffff) {
    const uint32_t w = (uint32_t)word;
    emit_block(sink, fill, (karat_block){{w, w, w, w}}, 0);
    emit_block(sink, fill, (karat_block){{w, ~w, ~w, w}}, 5);
  }
}

// K1 and K8: ranges of every width, on the words that a quick remainder gets wrong.
static void list_ranges(karat_sink *sink, karat_case fill) {
  karat_random_params *params = &fill.call.params.random;
  const bool wide = params->dtype == KARAT_I64;
  const int64_t lowest = wide ? INT64_MIN : INT32_MIN, highest = wide ? INT64_MAX : INT32_MAX;
  for (int bits = 0; bits <= (wide ? 64 : 32); bits++) {
    if (bits > 3 && bits % 8 > 1 && bits % 8 < 7) continue;
    for (int step = -1; step <= 1; step++) {
      const uint64_t range = (bits == 64 ? 0 : (uint64_t)1 << bits) + (uint64_t)step;
      if (range == 0 || range > (uint64_t)highest - (uint64_t)lowest) continue;
      KARAT_EACH(from_top, false, true) {
        params->minval = from_top ? (int64_t)((uint64_t)highest - range) : lowest;
        params->maxval = (int64_t)((uint64_t)params->minval + range);
        emit_plain(sink, fill, KARAT_LIST(37));
      }
      // The largest multiple of the range, its neighbours, and the largest word.
      const uint64_t top = wide ? UINT64_MAX : UINT32_MAX, multiple = top - top % range;
      const uint32_t low = (uint32_t)multiple, high = (uint32_t)(multiple >> 32);
      const uint64_t below = multiple - 1;
      emit_block(sink, fill,
                 wide ? (karat_block){{low, high, (uint32_t)below, (uint32_t)(below >> 32)}}
                      : (karat_block){{low, low - 1, low + 1, UINT32_MAX}},
                 0);
      emit_block(sink, fill, (karat_block){{UINT32_MAX, UINT32_MAX, 0, 0}}, 0);
    }
  }
  // K13.
  KARAT_EACH(minval, INT64_MIN, INT32_MIN - INT64_C(1), INT32_MIN, 0, 7, INT32_MAX, INT64_MAX) {
    KARAT_EACH(maxval, INT64_MIN, INT32_MIN, 0, 7, INT32_MAX + INT64_C(1), INT64_MAX) {
      params->minval = minval;
      params->maxval = maxval;
      karat_case_tests(&fill, "RAND-13");
      KARAT_EACH(count, 0, 3) emit_plain(sink, fill, KARAT_LIST(count));
    }
  }
}

// A block whose first pair of uniforms is (u, v) / 2^bits, as is any second pair.
static karat_block pair_block(const karat_case *fill, int64_t u, int64_t v) {
  if (group_size(fill) == 4)
    return (karat_block){{(uint32_t)u, (uint32_t)v, (uint32_t)u, (uint32_t)v}};
  return (karat_block){{(uint32_t)(u >> 32), (uint32_t)u, (uint32_t)(v >> 32), (uint32_t)v}};
}

// K8: the clamp, the seams of the logarithm, and the zeros and octants of sin and cos.
static void list_normal_edges(karat_sink *sink, karat_case fill) {
  const int bits = group_size(&fill) == 4 ? 23 : 52;
  const int64_t one = (int64_t)1 << bits, clamp = one / 10000000;
  const int64_t sqrt_half = INT64_C(0xb504f333f9de6) >> (52 - bits);
  KARAT_EACH(u, clamp, clamp + 1, clamp + 2, one / 2, sqrt_half / 2, sqrt_half / 2 + 1, sqrt_half,
             sqrt_half + 1, one - 1) {
    emit_block(sink, fill, pair_block(&fill, u, one / 100), 0);
  }
  for (int64_t octant = 0; octant < 8; octant++) {
    for (int64_t step = -1; step <= 1; step++) {
      emit_block(sink, fill, pair_block(&fill, one / 3, (octant * (one / 8) + step + one) % one),
                 0);
    }
  }
}

// K8: candidates on either side of the limit and on it, and every pattern of rejections.
static void list_truncation_edges(karat_sink *sink, karat_case fill) {
  const int bits = group_size(&fill) == 4 ? 23 : 52;
  const int64_t one = (int64_t)1 << bits;
  const int64_t radius_two = INT64_C(609495931154489) >> (52 - bits);  // exp(-2).
  // This far from a quarter turn, the sine is about one unit in the last place below 1.
  const int64_t nudge = bits == 23 ? 460 : 10700000;
  KARAT_EACH(turn, one / 4, one / 2) {
    for (int64_t step = -2; step <= 2; step++) {
      for (int64_t nudges = 0; nudges < 4; nudges++) {
        emit_block(sink, fill, pair_block(&fill, radius_two + step, turn + nudges * nudge), 0);
      }
    }
    // Clearly outside, clearly inside, and inside but rounding to 2 in 16 bits.
    KARAT_EACH(parts, -100000, -1000, 1000, 100000) {
      emit_block(sink, fill, pair_block(&fill, radius_two + radius_two / parts * 2, turn), 0);
    }
  }
  // A large radius rejects whichever of its pair is not near zero; a small one keeps both.
  const int64_t pairs[4][2] = {{one / 2, one / 8},
                               {one / 1000, one / 4 - one / 64},
                               {one / 1000, one / 64},
                               {one / 1000, one / 8}};
  for (int first = 0; first < 4; first++) {
    for (int second = 0; second < 4; second++) {
      karat_block block = pair_block(&fill, pairs[first][0], pairs[first][1]);
      if (bits == 23)
        memcpy(&block.word[2], pair_block(&fill, pairs[second][0], pairs[second][1]).word, 8);
      KARAT_EACH(group, 0, 3) emit_block(sink, fill, block, group);
    }
  }
}

// K13.
static void list_malformed(karat_sink *sink, karat_case fill) {
  emit_plain(sink, fill, KARAT_LIST(-1));
  emit_plain(sink, fill, KARAT_LIST(-2, -3));
  emit_plain(sink, fill, KARAT_LIST(0, -1));
  emit_plain(sink, fill, KARAT_LIST((int64_t)1 << 32, (int64_t)1 << 32));
  emit_plain(sink, fill, KARAT_LIST((int64_t)1 << 62));
  for (int input = 0; input < 2; input++) {
    karat_case bad = fill;
    bad.call.inputs[input].shape.at[0] = 2 - input;
    emit_fill(sink, bad, KARAT_LIST(4), (recipe){0}, input ? "short_counter" : "long_key");
    bad = fill;
    bad.call.inputs[input].dtype = KARAT_U32;
    emit_fill(sink, bad, KARAT_LIST(4), (recipe){0}, input ? "u32_counter" : "u32_key");
  }
}

static void list_fills(karat_sink *sink, karat_op op, karat_dtype dtype) {
  karat_case fill;
  karat_case_init(&fill, op);
  karat_case_input(&fill, 0, KARAT_U64, KARAT_LIST(1));
  karat_case_input(&fill, 1, KARAT_U64, KARAT_LIST(2));
  karat_random_params *params = &fill.call.params.random;
  params->dtype = dtype;
  if (op == KARAT_RANDOM_INT) {
    params->minval = -1000003;
    params->maxval = dtype == KARAT_I64 ? 6000000007 : 1000000007;
  }
  const bool normal = op == KARAT_RANDOM_NORMAL || op == KARAT_RANDOM_TRUNCATED_NORMAL;
  karat_case_tests(&fill, normal ? "RAND-1 RAND-7 RAND-8 RAND-9 GEN-1" : "RAND-1");

  karat_call planned = fill.call;
  if (karat_plan(&planned) != KARAT_OK) {  // Not one of the operation's types.
    emit_plain(sink, fill, KARAT_LIST(4));
    return;
  }
  list_shapes(sink, fill);
  list_carries(sink, fill);
  list_offsets(sink, fill);
  list_extreme_words(sink, fill);
  if (op == KARAT_RANDOM_INT) list_ranges(sink, fill);
  if (normal) list_normal_edges(sink, fill);
  if (op == KARAT_RANDOM_TRUNCATED_NORMAL) list_truncation_edges(sink, fill);
  list_malformed(sink, fill);
}

void karat_list_fill_cases(karat_sink *sink) {
  for (karat_op op = KARAT_RANDOM_BITS; op <= KARAT_RANDOM_TRUNCATED_NORMAL; op++) {
    for (karat_dtype dtype = KARAT_F32; dtype <= KARAT_U64; dtype++) list_fills(sink, op, dtype);
  }
}
