#include "conformance/driver/invariance.h"

#include "conformance/judge/comparison.h"
#include "conformance/suite/registry.h"

static const karat_placement placement = {.poison = 0xff, .threads = 4};

typedef struct check {
  karat_session *session;
  karat_outcome *outcome;
  karat_call whole;  // With the port's output, once it has one.
  GError **error;
} check;

static int64_t count_changes(const check *work, const karat_excerpt *part, karat_tensor output) {
  const int64_t width = karat_row_width(&output), rows = karat_element_count(&output) / width;
  const size_t size = (size_t)width * karat_dtype_size(output.dtype);
  karat_call before = work->whole;
  const karat_comparison comparison = {.call = &before, .got = &output};
  int64_t changed = 0;
  for (int64_t row = 0; row < rows; row++, output.data = (char *)output.data + size) {
    before.outputs[0].data = (char *)work->whole.outputs[0].data + (size_t)part->rows[row] * size;
    for (int64_t i = 0; i < width; i++) changed += !karat_is_exact(&comparison, 0, i);
  }
  return changed;
}

// `kernel` has computed the part, and may be another than the whole's.
static void compare(check *work, const karat_excerpt *part, const karat_kernel *kernel,
                    const karat_tensor *output) {
  const int64_t changed = count_changes(work, part, *output);
  karat_outcome *outcome = work->outcome;
  const bool promised = outcome->kernel->batch_invariant && kernel->batch_invariant,
             implied = outcome->kernel->level == KARAT_EXACT && kernel->level == KARAT_EXACT,
             is_news = changed > 0 && (promised || outcome->changed == 0);
  outcome->compared |= 1u << part->kind;
  outcome->changed |= (unsigned)(changed > 0) << part->kind;
  if (!is_news || !(promised || implied)) return;
  karat_verdict verdict = karat_verdict_new(KARAT_GRADE_EXACT);
  // A kernel that only claims to be exact is still legitimate.
  karat_verdict_add(&verdict, promised ? KARAT_GRADE_FAIL : KARAT_GRADE_BOUNDED, "GEN-12",
                    "%" PRId64 " of %" PRId64 " outputs have other bits when %s", changed,
                    karat_element_count(output), part->what);
  karat_outcome_observe(outcome, verdict, &placement, NULL);
}

// A part that the port declines is passed over. If it is wrong, so is the case. The first that is
// run is the whole call, which the others are compared with.
static bool try_part(check *work, const karat_excerpt *part) {
  g_auto(karat_outcome) own = {0};
  karat_tensor output;
  if (!karat_session_compute(work->session, &part->call, placement, &own, &output, work->error))
    return false;
  if (own.verdict.grade >= KARAT_GRADE_FAIL) {
    karat_verdict verdict = karat_verdict_new(KARAT_GRADE_EXACT);
    karat_verdict_add(&verdict, own.verdict.grade, own.verdict.rule, "when %s:\n%s", part->what,
                      g_strchomp(own.verdict.detail->str));
    karat_outcome_observe(work->outcome, verdict, &placement, NULL);
  } else if (!work->whole.outputs[0].data) {
    work->whole.outputs[0].data = g_steal_pointer(&output.data);
  } else if (output.data) {
    compare(work, part, own.kernel, &output);
  }
  g_free(output.data);
  return true;
}

bool karat_check_invariance(karat_session *session, const karat_trial *trial,
                            karat_outcome *outcome, GError **error) {
  const karat_call *call = karat_trial_expected(trial, &(karat_status){0});
  const karat_family_def *family = karat_family_of(call->op);
  check work = {session, outcome, *call, error};
  work.whole.outputs[0].data = NULL;
  bool ran = true;
  for (int turn = 0; ran && outcome->verdict.grade < KARAT_GRADE_FAIL &&
                     (turn == 0 || work.whole.outputs[0].data);
       turn++) {
    const int number = MAX(turn - 1, 0);
    g_auto(karat_excerpt) part = {0};
    if (!(family->excerpt ? family->excerpt(call, number, &part)
                          : karat_excerpt_of_batch(call, karat_trial_case(trial)->batched_inputs,
                                                   number, &part)))
      break;
    ran = try_part(&work, &part);
  }
  g_free(work.whole.outputs[0].data);
  return ran;
}
