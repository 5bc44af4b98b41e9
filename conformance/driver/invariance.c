#include "conformance/driver/invariance.h"

#include "conformance/judge/comparison.h"

const char *const karat_repetition_names[KARAT_REPETITION_COUNT] = {"again", "alone",
                                                                    "in other batches"};

static const karat_placement placement = {.poison = 0xff, .threads = 4};

typedef struct check {
  karat_session *session;
  const karat_call *call;
  unsigned batched_inputs;
  karat_outcome *outcome;
  karat_tensor whole;  // The port's output for all of the rows.
  GError **error;
} check;

static karat_tensor rows_of(karat_tensor tensor, int64_t first, int64_t count) {
  tensor.data =
      (char *)tensor.data + karat_byte_count(&tensor) / (size_t)tensor.shape.at[0] * (size_t)first;
  tensor.shape.at[0] = count;
  return tensor;
}

// The output has no data if the port declines these rows. If they are wrong, so is the case.
static bool run_rows(check *work, int64_t first, int64_t count, karat_tensor *output) {
  karat_call call = *work->call;
  for (int i = 0; i < karat_ops[call.op].input_count; i++) {
    if (work->batched_inputs >> i & 1)
      *karat_input(&call, i) = rows_of(*karat_input(&call, i), first, count);
  }
  g_auto(karat_outcome) part = {0};
  if (!karat_session_compute(work->session, &call, placement, &part, output, work->error))
    return false;
  if (part.verdict.grade < KARAT_GRADE_FAIL) return true;
  karat_verdict verdict = karat_verdict_new(KARAT_GRADE_EXACT);
  karat_verdict_add(&verdict, part.verdict.grade, part.verdict.rule,
                    "in a call of its own on the %" PRId64 " rows from %" PRId64 " on:\n%s", count,
                    first, g_strchomp(part.verdict.detail->str));
  karat_outcome_observe(work->outcome, verdict, &placement, NULL);
  g_clear_pointer(&output->data, g_free);
  return true;
}

static void compare(check *work, karat_repetition kind, int64_t first, const karat_tensor *part) {
  karat_call before = *work->call;
  before.outputs[0] = rows_of(work->whole, first, part->shape.at[0]);
  const karat_comparison comparison = {.call = &before, .got = part};
  const int64_t count = karat_element_count(part);
  int64_t changed = 0;
  for (int64_t i = 0; i < count; i++) changed += !karat_is_exact(&comparison, 0, i);
  karat_outcome *outcome = work->outcome;
  const bool is_news = changed > 0 && outcome->changed == 0;
  outcome->compared |= 1u << kind;
  outcome->changed |= (unsigned)(changed > 0) << kind;
  if (!is_news || (!outcome->kernel->batch_invariant && outcome->kernel->level != KARAT_EXACT))
    return;
  karat_verdict verdict = karat_verdict_new(KARAT_GRADE_EXACT);
  g_autofree char *how =
      kind == KARAT_AGAIN
          ? g_strdup("the call is repeated")
          : g_strdup_printf("the %" PRId64 " rows from %" PRId64
                            " on come without the other %" PRId64,
                            part->shape.at[0], first, work->whole.shape.at[0] - part->shape.at[0]);
  // A kernel that only claims to be exact is still legitimate.
  karat_verdict_add(
      &verdict, outcome->kernel->batch_invariant ? KARAT_GRADE_FAIL : KARAT_GRADE_BOUNDED, "GEN-12",
      "%" PRId64 " of %" PRId64 " outputs have other bits when %s", changed, count, how);
  karat_outcome_observe(outcome, verdict, &placement, NULL);
}

static bool try_rows(check *work, karat_repetition kind, int64_t first, int64_t count) {
  karat_tensor part = {0};
  const bool ran = run_rows(work, first, count, &part);
  if (part.data) compare(work, kind, first, &part);
  g_free(part.data);
  return ran;
}

bool karat_check_invariance(karat_session *session, const karat_trial *trial,
                            karat_outcome *outcome, GError **error) {
  // Both sides of the sizes at which libraries choose another kernel, or split their sums.
  static const int64_t sizes[] = {2, 3, 4, 5, 8, 9, 16, 17, 32, 33, 64, 65, 128, 129, 255, 256};
  check work = {session, karat_trial_expected(trial, &(karat_status){0}),
                karat_trial_case(trial)->batched_inputs, outcome, .error = error};
  const int64_t rows = work.call->inputs[0].shape.at[0];
  bool ran = run_rows(&work, 0, rows, &work.whole);
  if (!work.whole.data) return ran;
  ran = try_rows(&work, KARAT_AGAIN, 0, rows) && try_rows(&work, KARAT_ALONE, 0, 1) &&
        try_rows(&work, KARAT_ALONE, rows - 1, 1);
  // Each batch starts at another row, so that rows change their places in a tile too.
  for (size_t i = 0; ran && i < G_N_ELEMENTS(sizes) && sizes[i] < rows &&
                     outcome->verdict.grade < KARAT_GRADE_FAIL;
       i++)
    ran = try_rows(&work, KARAT_IN_OTHER_BATCHES, (int64_t)i % (rows - sizes[i] + 1), sizes[i]);
  g_free(work.whole.data);
  return ran;
}
