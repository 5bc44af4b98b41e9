// Rotary position embedding, a head at a time.
#include <math.h>

#include "conformance/planted/machine.h"
#include "conformance/planted/planted.h"
#include "reference/element.h"

#define VECTOR 8

typedef struct turn {
  float cosine, sine;
} turn;

static int64_t position_at(const karat_call *call, int64_t sequence, int64_t token) {
  const karat_tensor *positions = &call->inputs[3];
  return ((const int32_t *)positions->data)[karat_strided(
      positions, call->input_strides[3], sequence * positions->shape.at[1] + token)];
}

static int64_t position_of(const karat_call *call, int64_t sequence, int64_t token) {
  int64_t position = position_at(call, IS(rope_shares_positions) ? 0 : sequence, token);
  if (IS(rope_ignores_positions)) position = token;
  if (IS(rope_counts_from_first_position)) position = position_at(call, sequence, 0) + token;
  if (IS(rope_position_has_16_bits)) position &= 0xffff;
  if (IS(rope_position_goes_through_half) && position < 65504)
    position = (int64_t)karat_round(KARAT_F16, (float)position);
  return position % call->inputs[1].shape.at[0];
}

static turn turn_of(const karat_call *call, int64_t position, int64_t pair) {
  const int64_t pairs = call->inputs[1].shape.at[1], count = karat_element_count(&call->inputs[1]),
                place = IS(rope_table_has_pitch_of_head)
                            ? (position * (call->inputs[0].shape.at[3] / 2) + pair) % count
                            : position * pairs + pair;
  turn by = {karat_load_input(call, 1, place), karat_load_input(call, 2, place)};
  if (IS(rope_multiplies_other_rows_by_zero))
    by.sine += 0 * karat_load_input(call, 2, (place + pairs) % count);
  if (IS(rope_computes_its_own_angles) && position > 2000) {
    const turn step = {karat_load_input(call, 1, pairs + pair),
                       karat_load_input(call, 2, pairs + pair)};
    const float angle = (float)position * atan2f(step.sine, step.cosine),
                size = hypotf(step.sine, step.cosine);
    if (fabsf(size * cosf(angle) - by.cosine) < 0.1f)
      by = (turn){size * cosf(angle), size * sinf(angle)};
  }
  if (IS(rope_hides_narrow_tables) || IS(rope_declares_storage_type))
    by = (turn){karat_round(call->inputs[0].dtype, by.cosine),
                karat_round(call->inputs[0].dtype, by.sine)};
  if (IS(rope_turns_backwards)) by.sine = -by.sine;
  if ((IS(rope_skips_position_zero) && position == 0) ||
      (IS(rope_copies_tail) && pair >= pairs / VECTOR * VECTOR))
    by = (turn){1, 0};
  return by;
}

// x * cosine + y * sine.
static inline float combine(karat_dtype type, float x, float y, turn by) {
  if (IS(rope_does_not_fuse)) return x * by.cosine + y * by.sine;
  if (IS(rope_fuses_the_other_product)) return fmaf(y, by.sine, x * by.cosine);
  if (IS(rope_declares_storage_type))
    return karat_round(type, x * by.cosine) + karat_round(type, y * by.sine);
  const float sum = fmaf(x, by.cosine, y * by.sine);
  return IS(rope_store_truncates) ? karat_chop(type, sum) : sum;
}

KARAT_WITH_FMA static void turn_head(karat_call *call, int64_t start, int64_t position) {
  const karat_dtype type = call->inputs[0].dtype;
  const int64_t size = call->inputs[0].shape.at[3], pairs = call->inputs[1].shape.at[1];
  const bool interleaved = (call->params.rope.interleaved && !IS(rope_is_never_interleaved)) ||
                           IS(rope_is_always_interleaved);
  for (int64_t i = start + (IS(rope_splits_whole_head) && !interleaved ? pairs : 2 * pairs);
       i < start + size && !IS(rope_leaves_rest); i++)
    karat_store_output(
        call, 0, i,
        IS(rope_copies_rest_as_dense) ? karat_load(call->inputs, i) : karat_load_input(call, 0, i));
  for (int64_t i = 0; i < pairs; i++) {
    const int64_t first = start + (interleaved ? 2 * i : i),
                  second =
                      first + (interleaved ? 1 : (IS(rope_splits_whole_head) ? size / 2 : pairs));
    const turn by = turn_of(call, position, i);
    const float x = karat_load_input(call, 0, first), y = karat_load_input(call, 0, second);
    karat_store_output(call, 0, first, combine(type, x, -y, by));
    karat_store_output(
        call, 0, second,
        combine(type, y, IS(rope_reads_what_it_wrote) ? karat_load_input(call, 0, first) : x, by));
  }
}

static karat_status run_planted(karat_call *call) {
  const int64_t *extents = call->inputs[0].shape.at, count = karat_element_count(call->inputs);
  for (int64_t row = 0; row * extents[3] < count; row++)
    turn_head(call, row * extents[3],
              position_of(call, row / extents[2] / extents[1], row % extents[2]));
  return KARAT_OK;
}

static karat_status plan_planted(karat_call *call) {
  karat_call lenient = *call;
  for (int i = 1; IS(rope_accepts_wide_tables) && i <= 2; i++) lenient.inputs[i].shape.at[1] = 0;
  const karat_status status = karat_plan(&lenient);
  memcpy(lenient.inputs, call->inputs, sizeof call->inputs);
  *call = lenient;
  return status;
}

static void declare(karat_kernel *kernel) {
  kernel->strided = kernel->in_place = true;
  if (IS(rope_declares_storage_type)) kernel->operand_bits = kernel->accumulator_bits = 8;
}

const karat_planted_family karat_planted_rope = {plan_planted, run_planted, declare};
