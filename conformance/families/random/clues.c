#include <math.h>

#include "conformance/families/random/family.h"
#include "reference/random/philox.h"

static bool is_fill(const karat_failure *failure) {
  return failure->call->op != KARAT_PHILOX_BLOCK;
}

static karat_stream stream_at(const karat_failure *failure, int64_t element) {
  const int64_t group = element / karat_group_size(failure->call->params.random.dtype);
  return karat_stream_skip(karat_stream_of(failure->call), (uint64_t)group,
                           karat_group_spacing(failure->call));
}

// Into the sign bit of the low word too, and within the next few blocks of a group that rejects.
static bool follows_carry(const karat_failure *failure, int64_t element) {
  const uint64_t ahead = failure->call->op == KARAT_RANDOM_TRUNCATED_NORMAL ? 4 : 0;
  return (stream_at(failure, element).low + ahead) >> 31 !=
         karat_stream_of(failure->call).low >> 31;
}

static bool loses_carry(const karat_failure *failure) {
  return is_fill(failure) && karat_wrong_share(failure, 1, follows_carry);
}

static bool is_unrelated(const karat_failure *failure, int64_t element) {
  const uint32_t given = (uint32_t)karat_bits_at(karat_got_output(failure), element);
  const uint64_t expected = karat_bits_at(karat_expected_output(failure), element);
  return given != (uint32_t)expected && given != expected >> 32;
}

static bool takes_other_blocks(const karat_failure *failure) {
  return failure->call->op == KARAT_RANDOM_BITS && karat_wrong_share(failure, 0.9, is_unrelated);
}

// The spec's pair and the port's, as complex numbers: the quotient of the second by the first.
typedef struct turn {
  double scale, angle, slack;
} turn;

static bool turn_of(const karat_failure *failure, int64_t element, turn *by) {
  const int64_t sine = element & ~INT64_C(1), cosine = sine + 1;
  if (failure->call->op != KARAT_RANDOM_NORMAL ||
      cosine >= karat_element_count(karat_got_output(failure)))
    return false;
  const double expected[] = {karat_expected_at(failure, sine), karat_expected_at(failure, cosine)},
               given[] = {karat_got_at(failure, sine), karat_got_at(failure, cosine)};
  const double radius = hypot(expected[0], expected[1]);
  *by = (turn){hypot(given[0], given[1]) / radius,
               atan2(expected[1] * given[0] - expected[0] * given[1],
                     expected[0] * given[0] + expected[1] * given[1]),
               8 * karat_format_of(karat_got_output(failure)->dtype)->roundoff};
  // A pair in the wrong order, or a clamp that is missed, is the formula's own fault.
  return radius < 5.5 && given[0] != expected[1];
}

static bool has_other_radius(const karat_failure *failure, int64_t element) {
  turn by;
  return turn_of(failure, element, &by) && fabs(by.angle) <= by.slack &&
         fabs(by.scale - 1) > by.slack;
}

static bool has_other_angle(const karat_failure *failure, int64_t element) {
  turn by;
  return turn_of(failure, element, &by) && fabs(by.scale - 1) <= by.slack &&
         fabs(by.angle) > by.slack;
}

static bool has_other_radii(const karat_failure *failure) {
  return karat_wrong_share(failure, 0.5, has_other_radius);
}

static bool has_other_angles(const karat_failure *failure) {
  return karat_wrong_share(failure, 0.5, has_other_angle);
}

const karat_clue karat_random_clues[] = {
    {"RAND-2", "values are wrong only after the counter has carried", loses_carry, 90},
    {"RAND-3", "the wrong words are not those of their group's block", takes_other_blocks, 70},
    {"RAND-8", "the wrong pairs have the right angle, and another radius", has_other_radii, 50},
    {"RAND-9", "the wrong pairs have the right radius, and another angle", has_other_angles, 50},
    {0},
};
