// The machinery of huge cases, on tensors small enough to try every way that it can end.
#include <string.h>

#include "conformance/cases/huge.h"
#include "conformance/diagnosis/known_faults.h"
#include "conformance/families/pool/recipe.h"
#include "conformance/families/sparse/recipe.h"

static karat_outcome outcome_of(karat_change_id change, karat_case tested,
                                const karat_huge_layout *layout) {
  g_autoptr(karat_session) session = karat_open_planted(&karat_changes[change]);
  tested.origin = KARAT_HUGE_CASE;
  tested.huge_layout = layout;
  karat_outcome outcome;
  g_autoptr(GError) error = NULL;
  karat_session_try(session, &tested, &outcome, &error);
  g_assert_no_error(error);
  return outcome;
}

// Three images of 47 rows, cut along the rows: so each window has three runs, and the last is
// short.
static karat_outcome average_with(karat_change_id change) {
  static const karat_huge_layout rows = {.inputs = {{1, 10, 1}}, .outputs = {{1, 5, 0}}};
  const karat_pooling call = {
      KARAT_AVG_POOL2D,       KARAT_F32, KARAT_NHWC, 3, 4, .y = {47, 3, 2, 1, 0, 0},
      .x = {9, 3, 2, 1, 0, 0}};
  return outcome_of(change, karat_pool_case(&call), &rows);
}

static void each_piece_gets_an_ordinary_verdict(void) {
  g_auto(karat_outcome) right = average_with(KARAT_UNCHANGED);
  g_assert_cmpint(right.verdict.grade, ==, KARAT_GRADE_EXACT);
  g_auto(karat_outcome) different = average_with(KARAT_CHANGE_multiplies_by_reciprocal);
  g_assert_cmpint(different.verdict.grade, ==, KARAT_GRADE_BOUNDED);
  g_auto(karat_outcome) stray = average_with(KARAT_CHANGE_uses_input_as_workspace);
  g_assert_cmpstr(stray.verdict.rule, ==, "GEN-4");
}

static void one_wrong_element_is_found_and_placed_in_the_whole(void) {
  g_auto(karat_outcome) wrong = average_with(KARAT_CHANGE_skips_last_element);
  g_assert_cmpint(wrong.verdict.grade, ==, KARAT_GRADE_FAIL);
  g_assert_nonnull(strstr(wrong.verdict.detail->str, "from 20 to 22 on axis 1"));
  g_assert_nonnull(strstr(wrong.verdict.detail->str, "output[2,22,3,3]"));
}

static void count_places(karat_call *whole) {
  for (int64_t i = 0; i < karat_element_count(&whole->outputs[1]); i++)
    ((int64_t *)whole->outputs[1].data)[i] = i;
}

// With a window of one element, each index is the output's own.
static void an_output_that_is_not_cut_may_have_any_size(void) {
  static const karat_huge_layout rows = {
      .inputs = {{2, 10, 0}}, .outputs = {{2, 10, 0}}, .finish = count_places};
  const karat_pooling call = {
      KARAT_MAX_POOL2D,       KARAT_F32, KARAT_NCHW, 1, 1, .y = {500, 1, 1, 1, 0, 0},
      .x = {9, 1, 1, 1, 0, 0}};
  g_auto(karat_outcome) right = outcome_of(KARAT_UNCHANGED, karat_pool_case(&call), &rows);
  g_assert_cmpint(right.verdict.grade, ==, KARAT_GRADE_EXACT);
}

static void count_up(const karat_case *self, karat_call *call, karat_rng *rng) {
  (void)self, (void)rng;
  for (int64_t i = 0; i < karat_element_count(&call->inputs[0]); i++)
    ((int64_t *)call->inputs[0].data)[i] = i / 2;
}

static void a_bad_row_is_counted_through_the_pieces(void) {
  karat_huge_layout layout = {.inputs = {{0, 101, 1}}, .rise = 101};
  karat_case entries =
      karat_with_rows(karat_sparse_case(KARAT_SPARSE_VALIDATE, 0, KARAT_LIST(70001, 101)), 70001);
  entries.fill = count_up;
  g_auto(karat_outcome) valid = outcome_of(KARAT_CHANGE_row_number_in_16_bits, entries, &layout);
  g_assert_cmpint(valid.verdict.grade, ==, KARAT_GRADE_EXACT);
  layout.has_last = true;
  layout.last = -1;
  g_auto(karat_outcome) wrong = outcome_of(KARAT_CHANGE_row_number_in_16_bits, entries, &layout);
  g_assert_nonnull(strstr(wrong.verdict.detail->str, "expected out_of_bounds at row 70000"));
  g_assert_nonnull(strstr(wrong.verdict.detail->str, "got      out_of_bounds at row 4464"));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/pieces/verdicts", each_piece_gets_an_ordinary_verdict);
  g_test_add_func("/pieces/position", one_wrong_element_is_found_and_placed_in_the_whole);
  g_test_add_func("/pieces/uncut", an_output_that_is_not_cut_may_have_any_size);
  g_test_add_func("/pieces/rows", a_bad_row_is_counted_through_the_pieces);
  return g_test_run();
}
