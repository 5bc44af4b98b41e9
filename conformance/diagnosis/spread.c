#include "conformance/diagnosis/spread.h"

#include <math.h>
#include <string.h>

#include "conformance/judge/comparison.h"

#define LEAST_SURPRISE 10

// From the narrowest. The rest are what follows the last multiple of 2, 4, 8 and so on.
enum { LAST, FIRST, ENDS, TAIL_OF_2 };

static int64_t multiple_of(int place) { return (INT64_C(2) << place) >> TAIL_OF_2; }

static bool is_in(int place, int64_t index, int64_t extent) {
  if (place >= TAIL_OF_2) return index >= extent - extent % multiple_of(place);
  return (place != FIRST && index == extent - 1) || (place != LAST && index == 0);
}

// The elements are runs of `pitch` that have one index.
static karat_reach reach_of(const char *name, const bool *wrong, int64_t count, int64_t extent,
                            int64_t pitch) {
  karat_reach reach = {name, (1u << KARAT_PLACE_COUNT) - 1, .least = INT64_MAX};
  for (int64_t start = 0, index = 0; start < count; start += pitch) {
    if (memchr(wrong + start, true, (size_t)pitch)) {
      reach.least = MIN(reach.least, index);
      for (int place = 0; reach.places >> place; place++)
        reach.places &= ~((unsigned)!is_in(place, index, extent) << place);
    }
    if (++index == extent) index = 0;
  }
  for (int place = 0; place < KARAT_PLACE_COUNT; place++) {
    const int64_t size =
        place >= TAIL_OF_2 ? extent % multiple_of(place) : MIN(1 + (place == ENDS), extent);
    reach.surprise[place] = log2((double)extent / (double)MAX(size, 1));
  }
  return reach;
}

enum { NOT_A_NUMBER, INFINITE, ZERO, SUBNORMAL, NEGATIVE, KIND_COUNT };

static unsigned kinds_of(const karat_tensor *tensor, int64_t index) {
  const double value = karat_real_at(tensor, index);
  if (isnan(value)) return 1u << NOT_A_NUMBER;
  const bool tiny = fabs(value) < karat_format_of(tensor->dtype)->smallest_normal;
  return (unsigned)((isinf(value) != 0) << INFINITE | (value == 0) << ZERO |
                    (tiny && value != 0) << SUBNORMAL | (signbit(value) != 0) << NEGATIVE);
}

static karat_reach expected_of(const karat_tensor *expected, const bool *wrong) {
  const int64_t count = karat_is_real(expected->dtype) ? karat_element_count(expected) : 0;
  karat_reach reach = {.places = count ? (1u << KIND_COUNT) - 1 : 0};
  double members[KIND_COUNT] = {0};
  for (int64_t i = 0; i < count && reach.places; i++) {
    const unsigned kinds = kinds_of(expected, i);
    if (wrong[i]) reach.places &= kinds;
    for (int kind = 0; kind < KIND_COUNT; kind++) members[kind] += kinds >> kind & 1;
  }
  for (int kind = 0; reach.places && kind < KIND_COUNT; kind++)
    reach.surprise[kind] = log2((double)count / fmax(members[kind], 1));
  return reach;
}

static void combine(karat_reach *reach, const karat_reach *other) {
  reach->places &= other->places;
  reach->least = MIN(reach->least, other->least);
  for (int place = 0; place < KARAT_PLACE_COUNT; place++)
    reach->surprise[place] += other->surprise[place];
}

karat_spread karat_spread_of(const karat_judged_case *failure) {
  const karat_verdict *verdict = &failure->outcome.verdict;
  karat_spread spread = {.failures = 1};
  if (!verdict->wrong) return spread;
  const karat_list *shape = &karat_expected_of(failure)->shape;
  const int64_t count = karat_element_count(karat_expected_of(failure));
  spread.expected = expected_of(karat_expected_of(failure), verdict->wrong);
  const karat_axes axes = karat_output_axes(failure->call, verdict->wrong_output);
  for (const karat_axis *axis = axes.at; axis < axes.at + axes.count; axis++) {
    int64_t pitch = 1;
    for (int64_t dim = axis->dim + 1; dim < shape->length; dim++) pitch *= shape->at[dim];
    spread.along[spread.count++] = reach_of(axis->index, verdict->wrong, count,
                                            axis->dim < 0 ? 1 : shape->at[axis->dim], pitch);
  }
  spread.along[spread.count++] = reach_of("index of the last dimension", verdict->wrong, count,
                                          shape->length ? shape->at[shape->length - 1] : 1, 1);
  spread.along[spread.count++] = reach_of("element", verdict->wrong, count, count, 1);
  return spread;
}

void karat_spread_add(karat_spread *spread, const karat_spread *more) {
  if (spread->failures == 0 || more->failures == 0) {
    if (more->failures) *spread = *more;
    return;
  }
  spread->failures += more->failures;
  combine(&spread->expected, &more->expected);
  int kept = 0;
  for (int i = 0; i < spread->count; i++) {
    karat_reach reach = spread->along[i];
    for (const karat_reach *other = more->along; other < more->along + more->count; other++) {
      if (strcmp(other->index, reach.index) != 0) continue;
      combine(&reach, other);
      spread->along[kept++] = reach;
      break;
    }
  }
  spread->count = kept;
}

// KARAT_PLACE_COUNT if there is none.
static int narrowest_place(const karat_reach *reach) {
  int place = 0;
  while (place < KARAT_PLACE_COUNT &&
         (!(reach->places >> place & 1) || reach->surprise[place] < LEAST_SURPRISE))
    place++;
  return place;
}

// A few failures would have some least index by chance, but hardly a round one.
static bool starts_late(const karat_reach *reach, int64_t failures) {
  const int64_t least = reach->least;
  return failures >= 8 && least > 0 && ((least & (least - 1)) == 0 || (least & (least + 1)) == 0);
}

// Of the axes that say the same in other words, only the first is heard.
void karat_spread_describe(const karat_spread *spread, GPtrArray *lines) {
  static const char *const words[] = {"last", "first", "first and last"};
  static const char *const kinds[] = {"a NaN", "an infinity", "a zero", "a subnormal",
                                      "a negative number"};
  if (spread->count == 0) return;
  const int kind = narrowest_place(&spread->expected);
  if (kind < KIND_COUNT)
    g_ptr_array_add(lines, g_strdup_printf("only where %s is expected", kinds[kind]));
  const karat_reach *flat = &spread->along[spread->count - 1], *tail = NULL, *late = NULL;
  const bool one_element = narrowest_place(flat) <= FIRST;
  const guint before = lines->len;
  for (const karat_reach *reach = one_element ? flat : spread->along; reach <= flat; reach++) {
    const int place = narrowest_place(reach);
    if (place < TAIL_OF_2 && (reach < flat - 1 || lines->len == before))
      g_ptr_array_add(lines, g_strdup_printf("only the %s %s", words[place], reach->index));
    if (place < (tail ? narrowest_place(tail) : KARAT_PLACE_COUNT)) tail = reach;
    if (!late && starts_late(reach, spread->failures)) late = reach;
  }
  if (lines->len > before) return;
  if (tail) {
    g_ptr_array_add(lines,
                    g_strdup_printf("only the tail: each %s past the last multiple of %" PRId64,
                                    tail->index, multiple_of(narrowest_place(tail))));
  } else if (late) {
    g_ptr_array_add(lines,
                    g_strdup_printf("only from %s %" PRId64 " on", late->index, late->least));
  }
}
