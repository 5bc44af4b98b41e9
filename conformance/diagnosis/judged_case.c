#include "conformance/diagnosis/judged_case.h"

#include "conformance/base/text.h"
#include "conformance/cases/crop.h"
#include "conformance/driver/session.h"
#include "conformance/judge/comparison.h"
#include "conformance/suite/conventions.h"

#define HANDY_ELEMENTS 32768

static double elements_of(const karat_call *call, karat_status status) {
  const karat_op_info *op = &karat_ops[call->op];
  if (status != KARAT_OK) return karat_elements_of(call);
  double elements = 0;
  for (int i = 0; i < op->input_count; i++)
    elements += (double)karat_element_count(karat_input(call, i));
  for (int i = 0; i < op->required_outputs; i++)
    elements += (double)karat_element_count(&call->outputs[i]);
  return elements;
}

karat_judged_case *karat_judged_case_of_trial(karat_trial *trial, karat_outcome outcome) {
  karat_judged_case *judged = g_atomic_rc_box_new0(karat_judged_case);
  const karat_case *tested = karat_trial_case(trial);
  *judged = (karat_judged_case){.id = g_strdup(tested->id), .outcome = outcome, .trial = trial};
  if (outcome.kernel) judged->narrowing = karat_allowances_for(outcome.kernel, -1).narrowing;
  judged->call = karat_trial_expected(trial, &judged->status);
  if (!judged->call) {
    judged->call = judged->planned = g_memdup2(&tested->call, sizeof tested->call);
    judged->status = karat_plan(judged->planned);
    // Any elements that it has are those of a piece.
    for (guint i = 0; i < karat_outcome_count(&judged->outcome); i++)
      g_clear_pointer(&karat_outcome_verdict(&judged->outcome, i)->wrong, g_free);
  }
  judged->elements = elements_of(judged->call, judged->status);
  return judged;
}

karat_judged_case *karat_judged_case_of_file(const char *path, karat_case_file *file,
                                             karat_allowances declared) {
  // Parameters alone can ask for any size, so compute only outputs that the file itself has.
  karat_status status = karat_expect(&file->call, false);
  if (status == KARAT_OK && karat_shapes_agree(&file->call, &file->result))
    status = karat_expect(&file->call, true);
  if (status == KARAT_FAILED) return NULL;
  const karat_verdict verdict = karat_judge(&file->call, status, &file->result, declared);
  karat_judged_case *judged = g_atomic_rc_box_new0(karat_judged_case);
  *judged = (karat_judged_case){.id = g_strdup(path),
                                .status = status,
                                .elements = elements_of(&file->call, status),
                                .outcome = {.verdict = verdict},
                                .narrowing = declared.narrowing,
                                .file = g_memdup2(file, sizeof *file)};
  *file = (karat_case_file){0};
  judged->call = &judged->file->call;
  judged->outcome.where =
      (karat_placement){.threads = 1,
                        .optional_outputs = judged->file->result.output_count >
                                            karat_ops[judged->call->op].required_outputs};
  if (verdict.grade > KARAT_GRADE_EXACT)
    judged->outcome.result = karat_result_copy(&judged->file->result);
  return judged;
}

static void clear(void *pointer) {
  karat_judged_case *judged = pointer;
  g_free(judged->id);
  karat_outcome_clear(&judged->outcome);
  if (judged->trial) karat_trial_free(judged->trial);
  if (judged->file) karat_case_file_clear(judged->file);
  g_free(judged->file);
  g_free(judged->planned);
}

void karat_judged_case_unref(void *judged) {
  if (judged) g_atomic_rc_box_release_full(judged, clear);
}

bool karat_is_handy(const karat_judged_case *judged) {
  return judged->elements <= HANDY_ELEMENTS && !karat_is_huge(judged) &&
         !karat_has_long_loop(karat_family_of(judged->call->op), judged->call) &&
         judged->outcome.verdict.grade != KARAT_GRADE_TIMEOUT;
}

bool karat_judged_case_run(const karat_judged_case *judged, karat_session *session,
                           karat_placement placement, bool with_earlier, karat_outcome *outcome) {
  g_autoptr(karat_trial) made =
      judged->trial ? NULL : karat_session_prepare_call(session, judged->call);
  karat_trial *trial = made ? made : judged->trial;
  const karat_setup usual = karat_trial_setup(trial);
  karat_trial_set_up(trial,
                     &(karat_setup){{1, {placement}}, usual.has_earlier && with_earlier && !made});
  const bool ran = karat_session_run(session, trial, outcome, NULL);
  karat_trial_set_up(trial, &usual);
  return ran && outcome->verdict.grade != KARAT_GRADE_UNSUPPORTED;
}

karat_convention_set karat_conventions_of(karat_judged_case *failure) {
  karat_outcome *outcome = &failure->outcome;
  karat_excuses excuses = outcome->verdict.excuses;
  for (guint i = 1; i < karat_outcome_count(outcome); i++) {
    const karat_verdict *other = karat_outcome_verdict(outcome, i);
    if (other->excuses.count > 0) karat_excuses_join(&excuses, &other->excuses);
  }
  return karat_conventions_needed(KARAT_ALL_CONVENTIONS, &excuses);
}

const char *karat_exception_of(const karat_judged_case *failure) {
  const karat_result *result = failure->outcome.result;
  return result && result->status == KARAT_FAILED ? karat_gist_of(result->note) : NULL;
}

static bool same_elements(const karat_call *call, const karat_result *a, const karat_result *b,
                          int output) {
  const karat_tensor *ours = &a->outputs[output], *theirs = &b->outputs[output];
  if (ours->dtype != theirs->dtype || !karat_lists_equal(&ours->shape, &theirs->shape))
    return false;
  if (!ours->data || !theirs->data) return true;
  karat_call first = *call;
  first.outputs[output] = *ours;
  const karat_comparison comparison = {.call = &first, .got = b->outputs};
  const int64_t count = karat_element_count(ours);
  int64_t i = 0;
  while (i < count && karat_is_exact(&comparison, output, i)) i++;
  return i == count;
}

bool karat_same_results(const karat_call *call, const karat_outcome *a, const karat_outcome *b) {
  const karat_result *ours = a->result, *theirs = b->result;
  if (!ours || !theirs || ours->status != theirs->status) return false;
  if (ours->status != KARAT_OK)
    return !karat_statuses[ours->status].index_name || ours->error_index == theirs->error_index;
  bool same = ours->view == theirs->view || MIN(ours->view, theirs->view) == KARAT_VIEW_UNSTATED;
  for (int i = 0; same && i < MIN(ours->output_count, theirs->output_count); i++)
    same = same_elements(call, ours, theirs, i);
  return same;
}
