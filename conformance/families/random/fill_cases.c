// Cases for the Philox fills. The K numbers are the classes of faults in docs/cases.md.
#include "conformance/cases/formats.h"
#include "conformance/families/random/recipe.h"

// For KARAT_EACH: both sides of each end of i32, the ends of i64, and two numbers between.
#define LIMITS \
  INT64_MIN, INT32_MIN - INT64_C(1), INT32_MIN, 0, 7, INT32_MAX, INT32_MAX + INT64_C(1), INT64_MAX

static int64_t group_size(const karat_case *fill) {
  return karat_group_size(fill->call.params.random.dtype);
}

static int64_t group_spacing(const karat_case *fill) { return karat_group_spacing(&fill->call); }

static void emit_plain(karat_sink *sink, karat_case fill, karat_list shape) {
  karat_emit_fill(sink, fill, shape, (karat_fill_state){0}, "any");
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

// K1: a carry out of each word of the counter, and into each sign bit, at every lane of a batch.
static void list_carries(karat_sink *sink, karat_case fill) {
  KARAT_EACH(boundary, 31, 32, 63, 64, 96, 128) {
    KARAT_EACH(groups, 1, 2, 3, 4, 5, 7, 8, 13, 16, 31, 33) {
      karat_emit_fill_near_carry(sink, fill, 67 * group_size(&fill) + 1, boundary,
                                 groups * group_spacing(&fill));
    }
    if (boundary % 32) continue;
    // In a later pass of a loop, where the counter moves by a stride.
    karat_emit_fill_near_carry(sink, fill, 5000 * group_size(&fill), boundary,
                               4111 * group_spacing(&fill));
    // K10: in `output_counter` alone.
    for (int64_t step = -1; step <= 1; step++)
      karat_emit_fill_near_carry(sink, fill, 5, boundary,
                                 INT64_C(5) * KARAT_RESERVED_PER_VALUE + step);
    // Inside the first group of a truncated normal. About one key in eight needs that second block.
    for (int64_t count = 1; count <= 32 && group_spacing(&fill) > 1; count++) {
      karat_emit_fill_near_carry(sink, fill, group_size(&fill) + count - 1, boundary, 1);
    }
  }
  karat_case_tests(&fill, "RAND-2");
  KARAT_EACH(key, 0, -1, UINT32_MAX, -((int64_t)1 << 32), INT64_MIN) {
    char state[64];
    g_snprintf(state, sizeof state, "key%" PRIx64 "_counter0", key);
    karat_emit_fill(sink, fill, KARAT_LIST(21),
                    (karat_fill_state){.has_key = true, .key = (uint64_t)key, .boundary = 128},
                    state);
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
    karat_emit_fill_with_block(sink, fill, (karat_block){{w, w, w, w}}, 0);
    karat_emit_fill_with_block(sink, fill, (karat_block){{w, ~w, ~w, w}}, 5);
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
      karat_emit_fill_with_block(
          sink, fill,
          wide ? (karat_block){{low, high, (uint32_t)below, (uint32_t)(below >> 32)}}
               : (karat_block){{low, low - 1, low + 1, UINT32_MAX}},
          0);
      karat_emit_fill_with_block(sink, fill, (karat_block){{UINT32_MAX, UINT32_MAX, 0, 0}}, 0);
    }
  }
  // K13.
  KARAT_EACH(minval, LIMITS) {
    KARAT_EACH(maxval, LIMITS) {
      params->minval = minval;
      params->maxval = maxval;
      karat_case_tests(&fill, "RAND-13");
      KARAT_EACH(count, 0, 3) emit_plain(sink, fill, KARAT_LIST(count));
    }
    // An empty range against the fewest elements, and against a bad shape, which comes first.
    params->maxval = minval;
    const karat_list shapes[] = {{0}, KARAT_LIST(1), KARAT_LIST(-1, -1), KARAT_LIST(INT64_MAX)};
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) emit_plain(sink, fill, shapes[i]);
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
    karat_emit_fill_with_block(sink, fill, pair_block(&fill, u, one / 100), 0);
    // With a cosine of 1, no product rounds an error of the radius away.
    karat_emit_fill_with_block(sink, fill, pair_block(&fill, u, 0), 0);
  }
  for (int64_t octant = 0; octant < 8; octant++) {
    for (int64_t step = -1; step <= 1; step++) {
      karat_emit_fill_with_block(
          sink, fill, pair_block(&fill, one / 3, (octant * (one / 8) + step + one) % one), 0);
    }
  }
}

// K7 and K8: uniforms that show an error of any size in a constant, where that is too rare for a
// long fill to find. //conformance/mutation:telling_pairs searches for them.
static void list_telling_pairs(karat_sink *sink, karat_case fill) {
  static const int64_t in_f32[][2] = {
      {0x58eba3, 0},        {0x5a7295, 0},        {0x420000, 0x2a3e29}, {0x420000, 0x75b5ce},
      {0x400000, 0x519e85}, {0x400000, 0x77f57f}, {0x579e31, 0},        {0x15e0ef, 0},
      {0x400000, 0x700000}, {0x400000, 0x7fffff}, {0x400000, 0x7c5b26}, {0x410000, 0x5da112},
      {0x410000, 0x3804dd}};
  static const int64_t in_f64[][2] = {{0xb4ef8382452b8, 0},
                                      {0xb0ed8ad4b41c3, 0},
                                      {0x8000000000000, 0x1ff73f0b61d18},
                                      {0x8000000000000, 0x1fff17f2e3f8a},
                                      {0x8000000000000, 0x1fe0c4f3c1063},
                                      {0x8000000000000, 0x1e65fd28dde1e}};
  const karat_dtype dtype = fill.call.params.random.dtype;
  for (size_t i = 0; dtype == KARAT_F32 && i < G_N_ELEMENTS(in_f32); i++)
    karat_emit_fill_with_block(sink, fill, pair_block(&fill, in_f32[i][0], in_f32[i][1]), 0);
  for (size_t i = 0; dtype == KARAT_F64 && i < G_N_ELEMENTS(in_f64); i++)
    karat_emit_fill_with_block(sink, fill, pair_block(&fill, in_f64[i][0], in_f64[i][1]), 0);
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
        karat_emit_fill_with_block(sink, fill,
                                   pair_block(&fill, radius_two + step, turn + nudges * nudge), 0);
      }
    }
    // Clearly outside, clearly inside, and inside but rounding to 2 in 16 bits.
    KARAT_EACH(parts, -100000, -1000, 1000, 100000) {
      karat_emit_fill_with_block(sink, fill,
                                 pair_block(&fill, radius_two + radius_two / parts * 2, turn), 0);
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
      KARAT_EACH(group, 0, 3) karat_emit_fill_with_block(sink, fill, block, group);
    }
  }
}

// K1 and K13: GEN-7's limits on rank and size from both sides. An extent of 0, wherever it stands,
// keeps the output empty and does not lift the limit.
static void list_limits(karat_sink *sink, karat_case fill) {
  karat_list shape = {.length = KARAT_MAX_RANK};
  for (int64_t dim = 0; dim < shape.length; dim++) shape.at[dim] = dim % 21 ? 1 : 2;
  emit_plain(sink, fill, shape);
  const int64_t most = INT64_MAX / (int64_t)karat_dtype_size(fill.call.params.random.dtype);
  KARAT_EACH(over, 0, 1) {
    emit_plain(sink, fill, KARAT_LIST(0, most + over));
    emit_plain(sink, fill, KARAT_LIST(most + over, 0));
    KARAT_EACH(factor, 2, 3)
    emit_plain(sink, fill, KARAT_LIST(factor, 0, most / factor + over));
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
    karat_emit_fill(sink, bad, KARAT_LIST(4), (karat_fill_state){0},
                    input ? "short_counter" : "long_key");
    bad = fill;
    bad.call.inputs[input].dtype = KARAT_U32;
    karat_emit_fill(sink, bad, KARAT_LIST(4), (karat_fill_state){0},
                    input ? "u32_counter" : "u32_key");
    const karat_list shapes[] = {{0}, KARAT_LIST(0), KARAT_LIST(3), KARAT_LIST(1 + input, 1)};
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
      bad = fill;
      bad.call.inputs[input].shape = shapes[i];
      g_autofree char *state =
          g_strconcat(karat_ops[fill.call.op].inputs[input], "_", KARAT_DIMS(shapes[i]), NULL);
      karat_emit_fill(sink, bad, KARAT_LIST(4), (karat_fill_state){0}, state);
    }
  }
}

static void list_fills(karat_sink *sink, karat_op op, karat_dtype dtype) {
  const karat_case fill = karat_fill_case(op, dtype);
  const bool normal = op == KARAT_RANDOM_NORMAL || op == KARAT_RANDOM_TRUNCATED_NORMAL;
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
  if (normal) list_telling_pairs(sink, fill);
  if (op == KARAT_RANDOM_TRUNCATED_NORMAL) list_truncation_edges(sink, fill);
  list_limits(sink, fill);
  list_malformed(sink, fill);
}

void karat_list_fill_cases(karat_sink *sink) {
  for (karat_op op = KARAT_RANDOM_BITS; op <= KARAT_RANDOM_TRUNCATED_NORMAL; op++) {
    for (karat_dtype dtype = KARAT_F32; dtype < KARAT_DTYPE_COUNT && karat_sink_wants_op(sink, op);
         dtype++)
      list_fills(sink, op, dtype);
  }
}
