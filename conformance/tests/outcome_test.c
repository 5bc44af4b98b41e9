// The status of a case, from generated sequences of what its placements showed.
#include "conformance/driver/outcome.h"

#define SEQUENCES 20000
#define LONGEST 12

static karat_verdict random_verdict(GRand *numbers) {
  static const char *const rules[] = {NULL, "POOL-4", "POOL-5", "GEN-3"};
  karat_verdict verdict =
      karat_verdict_new((karat_grade)g_rand_int_range(numbers, 0, KARAT_GRADE_TIMEOUT + 1));
  if (verdict.grade > KARAT_GRADE_EXACT) verdict.rule = rules[g_rand_int_range(numbers, 0, 4)];
  verdict.nothing_judged = verdict.grade == KARAT_GRADE_BOUNDED && g_rand_boolean(numbers);
  if (verdict.grade == KARAT_GRADE_FAIL && g_rand_boolean(numbers))
    verdict.excuses = (karat_excuses){1, {1}};
  return verdict;
}

// Each placement is known by its poison.
static void check_sequence(GRand *numbers) {
  g_auto(karat_outcome) outcome = {0};
  karat_verdict seen[LONGEST];
  karat_grade worst = KARAT_GRADE_UNSUPPORTED;
  guint short_of_exact = 0;
  bool unexplained = false, judged = false;
  for (int i = 0, length = g_rand_int_range(numbers, 1, LONGEST + 1); i < length; i++) {
    seen[i] = random_verdict(numbers);
    worst = MAX(worst, seen[i].grade);
    short_of_exact += seen[i].grade > KARAT_GRADE_EXACT;
    unexplained |= seen[i].grade == KARAT_GRADE_FAIL && seen[i].excuses.count == 0;
    judged |= seen[i].grade == KARAT_GRADE_BOUNDED && !seen[i].nothing_judged;
    karat_outcome_observe(&outcome, seen[i], &(karat_placement){.poison = (uint8_t)i}, NULL);

    g_assert_cmpint(outcome.verdict.grade, ==, worst);
    g_assert_true(outcome.verdict.detail == seen[outcome.where.poison].detail);
    g_assert_cmpuint(karat_outcome_count(&outcome), ==, MAX(short_of_exact, 1));
    if (worst == KARAT_GRADE_FAIL) g_assert_true(unexplained == !outcome.verdict.excuses.count);
    if (worst == KARAT_GRADE_BOUNDED) g_assert_true(judged == !outcome.verdict.nothing_judged);
    for (guint j = 1; j < karat_outcome_count(&outcome); j++)
      g_assert_cmpint(karat_outcome_verdict(&outcome, j)->grade, <=,
                      karat_outcome_verdict(&outcome, j - 1)->grade);
  }
}

static void nothing_lowers_or_loses_a_failure(void) {
  g_autoptr(GRand) numbers = g_rand_new_with_seed(1);
  for (int i = 0; i < SEQUENCES; i++) check_sequence(numbers);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/outcome/sequences", nothing_lowers_or_loses_a_failure);
  return g_test_run();
}
