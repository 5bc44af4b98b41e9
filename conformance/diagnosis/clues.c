#include "conformance/diagnosis/clues.h"

#include "conformance/judge/comparison.h"

#define MOST_EXAMINED 64  // Wrong elements of one failure.

const karat_clue *karat_clue_of(karat_op op, int number) {
  static const karat_clue *const families[KARAT_FAMILY_COUNT] = {
      karat_random_clues, karat_slice_clues, karat_sparse_clues, karat_pool_clues,
      karat_winograd_clues};
  g_assert(number < KARAT_MAX_CLUES);
  const karat_clue *const lists[] = {karat_general_clues, families[karat_ops[op].family]};
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
    for (const karat_clue *clue = lists[i]; clue->reason; clue++) {
      if (number-- == 0) return clue;
    }
  }
  return NULL;
}

uint32_t karat_clues_of(const karat_judged_case *failure) {
  uint32_t shown = 0;
  const karat_clue *clue;
  for (int i = 0; !karat_is_huge(failure) && (clue = karat_clue_of(failure->call->op, i)); i++)
    shown |= (uint32_t)clue->shows(failure) << i;
  return shown;
}

const char *karat_layout_rule(karat_op op) {
  static const char *const rules[KARAT_FAMILY_COUNT] = {[KARAT_FAMILY_RANDOM] = "RAND-3",
                                                        [KARAT_FAMILY_POOL] = "POOL-1",
                                                        [KARAT_FAMILY_WINOGRAD] = "WINO-3"};
  const char *rule = rules[karat_ops[op].family];
  return rule && op != KARAT_PHILOX_BLOCK && op != KARAT_WINOGRAD_FILTER
             ? rule
             : karat_rules_of(op)->outputs[0];
}

const karat_op *karat_parts_of(karat_op op) {
  static const karat_op none[] = {-1}, bits[] = {KARAT_PHILOX_BLOCK, -1},
                        converted[] = {KARAT_PHILOX_BLOCK, KARAT_RANDOM_BITS, -1},
                        truncated[] = {KARAT_PHILOX_BLOCK, KARAT_RANDOM_BITS, KARAT_RANDOM_NORMAL,
                                       -1},
                        stages[] = {KARAT_WINOGRAD_INPUT, KARAT_WINOGRAD_FILTER,
                                    KARAT_WINOGRAD_OUTPUT, -1};
  switch (op) {
    case KARAT_RANDOM_BITS:
      return bits;
    case KARAT_RANDOM_INT:
    case KARAT_RANDOM_UNIFORM:
    case KARAT_RANDOM_NORMAL:
      return converted;
    case KARAT_RANDOM_TRUNCATED_NORMAL:
      return truncated;
    case KARAT_WINOGRAD_CONV2D:
      return stages;
    default:
      return none;
  }
}

bool karat_wrong_share(const karat_judged_case *failure, double share,
                       bool (*test)(const karat_judged_case *failure, int64_t element)) {
  const karat_verdict *verdict = &failure->outcome.verdict;
  if (!verdict->wrong || verdict->wrong_output != 0) return false;
  const int64_t count = karat_element_count(karat_expected_of(failure));
  int64_t wrong = 0, seen = 0, examined = 0, passed = 0;
  for (int64_t i = 0; i < count; i++) wrong += verdict->wrong[i];
  const int64_t spacing = wrong / MOST_EXAMINED | 1;  // Odd, so that it meets every lane.
  for (int64_t i = 0; i < count; i++) {
    if (!verdict->wrong[i] || seen++ % spacing != 0) continue;
    examined++;
    passed += test(failure, i);
    if (share == 1 && passed < examined) return false;
  }
  return (double)passed >= share * (double)examined;
}

double karat_expected_at(const karat_judged_case *failure, int64_t element) {
  return karat_real_at(karat_expected_of(failure), element);
}

double karat_got_at(const karat_judged_case *failure, int64_t element) {
  return karat_real_at(karat_got_of(failure), element);
}

bool karat_is_expected_among(const karat_judged_case *failure, int64_t element, int64_t first,
                             int64_t step, int64_t count) {
  const uint64_t bits = karat_bits_at(karat_got_of(failure), element);
  for (int64_t i = 0; i < count; i++) {
    if (karat_bits_at(karat_expected_of(failure), first + i * step) == bits) return true;
  }
  return false;
}
