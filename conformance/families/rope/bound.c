// The bound of docs/spec/bounds.md on a rotation.
#include "conformance/families/rope/rope.h"
#include "conformance/judge/narrowing.h"
#include "reference/element.h"

typedef struct judge {
  karat_comparison *comparison;
  double share;     // That each of the two products may lose.
  double smallest;  // A factor below this may count as 0.
  double step;      // What underflow can take.
} judge;

// One output, which is x * cosine + y * sine.
static void judge_sum(const judge *work, int64_t index, double x, double cosine, double y,
                      double sine) {
  karat_comparison *comparison = work->comparison;
  if (!karat_needs_judging(comparison, 0, index)) return;
  const double first = x * cosine, second = y * sine, size = fabs(first) + fabs(second),
               lost = (fabs(x) < work->smallest ? fabs(first) : 0) +
                      (fabs(y) < work->smallest ? fabs(second) : 0),
               largest = karat_format_of(work->share > 0x1p-22 ? comparison->got->dtype : KARAT_F32)
                             ->largest /
                         (1 + work->share);
  double error = 0;
  if (isfinite(size)) error = work->share * size + lost + 3 * work->step;
  // A product may overflow although the sum does not, or a narrow table have 0 beside an infinity.
  if ((isfinite(first) && fabs(first) > largest) || (isfinite(second) && fabs(second) > largest) ||
      (isinf(size) && (comparison->narrowing.operand_bits || comparison->flushes)))
    error = INFINITY;
  // Tables in f16 have subnormals.
  if (comparison->narrowing.operand_bits && isfinite(size)) error += (fabs(x) + fabs(y)) * 0x1p-25;
  karat_require_true(comparison, index, first + second, error);
}

static void judge_head(const judge *work, int64_t start, int64_t position, unsigned reading) {
  karat_comparison *comparison = work->comparison;
  const karat_call *call = comparison->call;
  const int64_t pairs = call->inputs[KARAT_COS].shape.at[1];
  const bool interleaved = call->params.rope.interleaved != !!(reading & KARAT_OTHER_PAIRING);
  for (int64_t i = 0; i < pairs; i++) {
    const int64_t first = start + (interleaved ? 2 * i : i),
                  second = first + (interleaved ? 1 : pairs);
    const double x = karat_load(call->inputs, first), y = karat_load(call->inputs, second),
                 cosine = karat_load(&call->inputs[KARAT_COS], position * pairs + i),
                 sine = karat_load(&call->inputs[KARAT_SIN], position * pairs + i) *
                        (reading & KARAT_BACKWARDS ? -1.0 : 1.0);
    judge_sum(work, first, x, cosine, y, -sine);
    judge_sum(work, second, y, cosine, x, sine);
  }
}

// A kernel may turn these by an angle of 0, which changes only the sign of a zero.
static void judge_rest(const judge *work, int64_t first, int64_t end) {
  for (int64_t i = first; i < end; i++) {
    if (karat_needs_judging(work->comparison, 0, i))
      karat_require_true(work->comparison, i, karat_load(work->comparison->call->inputs, i), 0);
  }
}

void karat_judge_rope(karat_comparison *comparison, unsigned reading) {
  const karat_call *call = comparison->call;
  const karat_format *format = karat_format_of(comparison->got->dtype);
  const double v = karat_sum_roundoff(comparison->narrowing);
  const judge work = {
      comparison, v + 0x1p-23 + karat_operand_share(comparison->narrowing),
      comparison->flushes ? format->smallest_normal : 0,
      (v > 0x1p-24 ? format->smallest_normal : FLT_MIN) * (comparison->flushes ? 1 : v)};
  const int64_t *extents = call->inputs[0].shape.at, tokens = extents[2], size = extents[3],
                *table = call->inputs[KARAT_COS].shape.at,
                count = karat_element_count(call->inputs);
  const int32_t *positions = call->inputs[KARAT_POSITIONS].data;
  bool only_rest = true;
  for (int64_t row = 0; row * size < count && karat_goes_on(comparison); row++) {
    const int64_t sequence = reading & KARAT_FIRST_SEQUENCE ? 0 : row / tokens / extents[1],
                  position = (reading & KARAT_POSITIONS_IGNORED
                                  ? row % tokens
                                  : positions[sequence * tokens + row % tokens]) +
                             !!(reading & KARAT_NEXT_POSITION),
                  wrong = comparison->wrong[0];
    if (position < table[0]) judge_head(&work, row * size, position, reading);
    only_rest = only_rest && comparison->wrong[0] == wrong;
    judge_rest(&work, row * size + 2 * table[1], (row + 1) * size);
  }
  if (only_rest) comparison->rule = "ROPE-4";
}

bool karat_rope_bound(karat_comparison *comparison) {
  karat_judge_rope(comparison, 0);
  return true;
}
