#include "conformance/driver/trial.h"

#include <string.h>

#include "conformance/base/interrupt.h"
#include "conformance/driver/pieces.h"
#include "conformance/driver/placements.h"
#include "conformance/suite/conventions.h"
#include "conformance/suite/goldens.h"

// Larger cases have a call before them only if they ask for it, since it costs a third more.
#define MAX_BYTES_WITH_EARLIER_CALL 16384

// For a larger case the reference gets a thread, so that the worker is served meanwhile.
#define MAX_BYTES_IN_PLACE 32768

struct karat_trial {
  karat_case tested;
  karat_call planned;
  bool sound, has_earlier;
  karat_request request, earlier_call;
  size_t bytes, frame_limit;
  // What is expected: of a cut case, its pieces; of any other, this call and status.
  karat_pieces *pieces;
  karat_call *expected, thin;
  karat_status status;
  GThread *expecting;  // It owns the outputs of `expected`, the status and the error.
  GError *error;
  bool likely_exact;  // Its first result is likely to match the golden.
  bool put_off;       // So the reference has not run.

  karat_connection *worker;
  int first;         // The placement that the worker starts with.
  int index;         // That whose answer comes next.
  karat_grade last;  // Of the last observation, which a result that is not sent again repeats.
  bool spoilt;       // The worker's memory can no longer be trusted.
  bool cut_short;    // It has not gone on to the later placements.
  karat_grade best;
  karat_outcome *outcome;
};

static const karat_placement *placement_of(const karat_trial *work) {
  return &work->request.placements.at[work->index];
}

static void observe(karat_trial *work, karat_verdict verdict, const karat_result *result) {
  karat_outcome *outcome = work->outcome;
  if (verdict.grade == KARAT_GRADE_UNSUPPORTED && !outcome->declined_for)
    outcome->declined_for = g_strchomp(g_strdup(verdict.detail->str));
  // These placements come last. Where the others have passed, it is their own rule that is broken.
  const char *rule = karat_rule_of_placement(placement_of(work));
  if (rule && verdict.grade >= KARAT_GRADE_FAIL && outcome->verdict.grade < KARAT_GRADE_FAIL) {
    verdict.rule = rule;
    verdict.more_rules[0] = NULL;
  }
  work->last = verdict.grade;
  karat_outcome_observe(outcome, verdict, placement_of(work), result);
}

static void count_placement(karat_trial *work) {
  karat_outcome *outcome = work->outcome;
  const bool declined = work->last == KARAT_GRADE_UNSUPPORTED;
  if (!declined) work->best = MIN(work->best, work->last);
  if (!work->sound) return;
  const unsigned aspects = karat_aspects_of(placement_of(work), &work->planned, outcome->kernel);
  const unsigned missed =
      declined ? aspects : aspects & (unsigned)work->worker->one_thread << KARAT_SEVERAL_THREADS;
  outcome->declined |= missed;
  outcome->accepted |= aspects & ~missed;
}

static karat_allowances allowances_of(const karat_trial *work) {
  karat_allowances allowances =
      karat_allowances_for(work->outcome->kernel, placement_of(work)->poison);
  allowances.even_data = work->tested.even_data;
  return allowances;
}

// In the words of the C library, C++, Python and the GPU runtimes.
static bool is_out_of_memory(const karat_result *result) {
  return result->status == KARAT_FAILED &&
         g_regex_match_simple(
             "out.?of.?(\\w+.)?memory|(no|not enough|insufficient) memory|memory ?error|bad_alloc|"
             "(not|n't|unable to|failed to) allocate|alloc(ation)?.fail|\\b(oom|enomem)\\b|"
             "resource.?exhausted|array is too big",
             result->note, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static void *expect(void *context) {
  karat_trial *work = context;
  (void)karat_expect_golden(&work->tested, work->expected, &work->status, &work->error);
  return NULL;
}

// `result` is the first, or NULL if there is none.
static void settle_expected(karat_trial *work, const karat_result *result) {
  if (!work->put_off) return;
  work->put_off = false;
  if (!result || !karat_adopt_result(&work->tested, work->expected, result)) expect(work);
}

static void consider(karat_trial *work, const karat_result *result) {
  work->outcome->gave_up |= result->status == KARAT_FAILED;
  work->cut_short = result->status == KARAT_FAILED;
  if (work->tested.long_loop && is_out_of_memory(result)) {
    observe(work, karat_verdict_unsupported(KARAT_WHY_TOO_LARGE, KARAT_LOOP_TOO_LONG), NULL);
    return;
  }
  settle_expected(work, result);
  if (work->error) return;
  const karat_verdict verdict =
      work->pieces ? karat_pieces_judge_result(work->pieces, result, allowances_of(work))
                   : karat_judge(work->expected, work->status, result, allowances_of(work));
  work->outcome->computed |=
      result->status == KARAT_OK && work->sound && karat_has_elements(&work->planned);
  observe(work, verdict, result);
}

static karat_verdict verdict_on(const karat_sighting *seen, karat_grade grade) {
  static const char *const rules[] = {[KARAT_STRAY_ACCESS] = "GEN-3",
                                      [KARAT_CHANGED_INPUT] = "GEN-4",
                                      [KARAT_CHANGED_MODE] = "GEN-9"};
  karat_verdict verdict = karat_verdict_new(KARAT_GRADE_EXACT);
  karat_verdict_add(&verdict, grade, rules[seen->breach], "%s", seen->detail);
  verdict.witnessed = true;
  return verdict;
}

static void note_pass(karat_trial *work, const karat_placement_report *report) {
  GPtrArray *paths = work->outcome->paths;
  if (report->path[0] && !g_ptr_array_find_with_equal_func(paths, report->path, g_str_equal, NULL))
    g_ptr_array_add(paths, g_strdup(report->path));
  for (int i = 0; i < KARAT_BREACH_KINDS && report->seen[i].breach != KARAT_NO_BREACH; i++) {
    observe(work, verdict_on(&report->seen[i], KARAT_GRADE_FAIL), NULL);
    work->cut_short = true;
    // The worker puts the mode back, but a stray write may have gone anywhere else too.
    work->spoilt |= report->seen[i].breach != KARAT_CHANGED_MODE || !report->last;
  }
  count_placement(work);
}

// Reads answers until the last one. `fault` gets what the worker said, if anything, before dying.
static karat_transfer collect(karat_trial *work, double timeout, karat_placement_report *fault) {
  karat_bytes *frame = &work->worker->frame;
  for (bool answered = false;;) {
    int64_t type = 0;
    karat_process_allow(&work->worker->process, timeout);
    const karat_transfer transfer =
        karat_process_receive(&work->worker->process, work->frame_limit, &type, frame);
    if (transfer != KARAT_TRANSFERRED) return transfer;
    if (type == KARAT_FRAME_FAULT) {
      const bool sound = karat_get_placement_report(frame, fault);
      fault->last = true;
      return sound ? KARAT_CLOSED : KARAT_GARBLED;
    }

    // At most one result for each placement, and one for the first.
    if (type == KARAT_FRAME_RESULT && !answered) {
      karat_result result;
      if (!karat_get_result(frame, &result)) return KARAT_GARBLED;
      consider(work, &result);
      answered = true;
    } else {
      karat_placement_report report;
      if (type != KARAT_FRAME_PLACEMENT_REPORT || !karat_get_placement_report(frame, &report) ||
          (work->index == work->first && !answered))
        return KARAT_GARBLED;
      note_pass(work, &report);
      if (report.last || work->spoilt) return KARAT_TRANSFERRED;
      if (work->index + 1 == work->request.placements.count) return KARAT_GARBLED;
      work->index++;
      answered = false;
    }
  }
}

// A worker that is killed as it sends a frame leaves the watcher's FAULT inside that one.
static bool ends_in_fault(const karat_bytes *unfinished) {
  karat_bytes fault = {0};
  karat_put_placement_report(&fault, KARAT_FRAME_FAULT, &(karat_placement_report){0});
  const bool ends =
      unfinished->size >= fault.size &&
      memcmp(unfinished->data + unfinished->size - fault.size, fault.data, fault.size) == 0;
  karat_bytes_free(&fault);
  return ends;
}

// Had the worker ended in any way, the process that watches it would have said so. A container
// that is killed for its memory takes that process with it, and has a status of its own.
static bool is_link_lost(const karat_trial *work, karat_transfer transfer,
                         const karat_placement_report *fault, const char *ending) {
  return transfer == KARAT_CLOSED && !fault->last && work->worker->watched &&
         !ends_in_fault(&work->worker->frame) && strcmp(ending, "exited with status 137") != 0;
}

static karat_ending consider_loss(karat_trial *work, karat_patience patience,
                                  karat_transfer transfer, const karat_placement_report *fault) {
  g_autofree char *ending = karat_connection_stop(work->worker, transfer);
  if (patience.with_link && is_link_lost(work, transfer, fault, ending)) return KARAT_LINK_LOST;
  karat_verdict verdict = fault->seen[0].breach != KARAT_NO_BREACH
                              ? verdict_on(fault->seen, KARAT_GRADE_CRASH)
                              : karat_verdict_new(KARAT_GRADE_EXACT);
  if (transfer != KARAT_LATE) {
    karat_verdict_add(&verdict, KARAT_GRADE_CRASH, NULL, "the worker %s",
                      fault->path[0] && transfer == KARAT_CLOSED ? fault->path : ending);
  } else if (work->tested.long_loop) {
    karat_verdict_clear(&verdict);
    verdict = karat_verdict_unsupported(KARAT_WHY_TOO_LARGE, KARAT_LOOP_TOO_LONG);
  } else {
    karat_verdict_add(&verdict, KARAT_GRADE_TIMEOUT, NULL, "no answer within %g s (see --timeout)",
                      patience.timeout);
  }
  observe(work, verdict, NULL);
  count_placement(work);
  work->cut_short = true;
  return transfer == KARAT_LATE ? KARAT_TIMED_OUT : KARAT_ANSWERED;
}

bool karat_trial_await(karat_trial *work, GError **error) {
  if (work->expecting) g_thread_join(g_steal_pointer(&work->expecting));
  if (work->error) g_propagate_error(error, g_error_copy(work->error));
  return !work->error;
}

bool karat_trial_expect(karat_trial *work, GError **error) {
  const karat_case *tested = &work->tested;
  if (work->pieces) {
    while (!karat_process_has_spoken(&work->worker->process) && !karat_is_interrupted() &&
           karat_pieces_prepare(work->pieces))
      continue;
    return karat_check_reference(tested->call.op, error);
  }
  if (work->expected) return true;
  work->expected = tested->huge_layout ? &work->thin : &work->request.call;
  if (tested->huge_layout &&
      !karat_piece_build(tested->huge_layout, &work->request, 0, &work->thin))
    return KARAT_FAIL(error, "the driver ran out of memory on %s; see --memory", tested->id);
  work->put_off = work->likely_exact;
  if (work->put_off) return true;
  if (tested->huge_layout || work->bytes <= MAX_BYTES_IN_PLACE) {
    expect(work);
    return karat_trial_await(work, error);
  }
  work->expecting = g_thread_new("reference", expect, work);
  return true;
}

static void describe_run(const karat_trial *work, karat_grade grade, const karat_placement *where,
                         char **placement, char **threads) {
  if (grade <= KARAT_GRADE_EXACT || !work->sound || *placement) return;
  *placement = karat_describe_placement(where, &work->planned, work->outcome->kernel);
  if (work->best < grade && where->threads) *threads = karat_describe_threads(where);
}

static void describe(const karat_trial *work) {
  karat_outcome *outcome = work->outcome;
  describe_run(work, outcome->verdict.grade, &outcome->where, &outcome->placement,
               &outcome->threads);
  for (guint i = 1; i < karat_outcome_count(outcome); i++) {
    karat_observation *other = &g_array_index(outcome->others, karat_observation, i - 1);
    describe_run(work, other->verdict.grade, &other->where, &other->placement, &other->threads);
  }
  karat_process *process = &work->worker->process;
  karat_process_drain(process);
  g_autofree char *printed = karat_printing_take(&process->printed);
  if (!outcome->printed) outcome->printed = g_steal_pointer(&printed);
}

karat_trial *karat_trial_new(const karat_case *tested, const karat_kernel *kernel,
                             bool no_guard_pages) {
  karat_trial *work = g_new0(karat_trial, 1);
  work->tested = *tested;
  if (!kernel) return work;
  if (tested->huge_layout) {
    karat_huge_build(tested, &work->request);
  } else {
    karat_case_build(tested, &work->request.call);
  }
  karat_call *planned = &work->planned;
  *planned = tested->call;
  work->sound = karat_plan(planned) == KARAT_OK;
  work->request.placements =
      karat_placements_for(tested, work->sound ? planned : NULL, kernel, no_guard_pages);
  karat_add_rules_of_placements(&work->tested, &work->request.placements);
  if (tested->batched_inputs && (kernel->batch_invariant || kernel->level == KARAT_EXACT))
    karat_case_tests(&work->tested, "GEN-12");

  const karat_op_info *op = &karat_ops[planned->op];
  work->likely_exact =
      kernel->level == KARAT_EXACT && work->sound && karat_has_golden(tested) &&
      (op->required_outputs == op->output_count || work->request.placements.at[0].optional_outputs);

  size_t output_bytes = 0;
  for (int i = 0; work->sound && i < karat_ops[planned->op].output_count; i++)
    output_bytes += work->request.held[i] ? 0 : karat_byte_count(&planned->outputs[i]);
  work->bytes = work->sound ? karat_input_bytes(planned) + output_bytes : 0;
  work->frame_limit = KARAT_FRAME_ALLOWANCE + output_bytes;

  // GEN-8: whatever a port keeps from that call is wrong for this one.
  work->has_earlier =
      tested->earlier || tested->changed_inputs ||
      (work->sound && !tested->huge_layout && work->bytes <= MAX_BYTES_WITH_EARLIER_CALL);
  if (work->has_earlier) karat_case_build_earlier(tested, &work->earlier_call.call);
  return work;
}

void karat_trial_free(karat_trial *work) {
  (void)karat_trial_await(work, NULL);
  g_clear_error(&work->error);
  g_clear_pointer(&work->pieces, karat_pieces_free);
  karat_request_release(&work->request);
  karat_request_release(&work->earlier_call);
  karat_call_release(&work->thin);
  g_free(work);
}

const karat_case *karat_trial_case(const karat_trial *work) { return &work->tested; }

size_t karat_trial_bytes(const karat_trial *work) { return work->bytes; }

const karat_call *karat_trial_expected(const karat_trial *work, karat_status *status) {
  *status = work->status;
  return work->tested.huge_layout ? NULL : work->expected;
}

const karat_call *karat_trial_earlier(const karat_trial *work) {
  return work->has_earlier ? &work->earlier_call.call : NULL;
}

karat_setup karat_trial_setup(const karat_trial *work) {
  return (karat_setup){work->request.placements, work->has_earlier};
}

void karat_trial_set_up(karat_trial *work, const karat_setup *setup) {
  work->request.placements = setup->placements;
  work->has_earlier = setup->has_earlier;
}

static void send(karat_connection *worker, int64_t frame, const karat_request *request) {
  karat_put_request(&worker->frame, frame, request);
  karat_connection_send(worker, worker->timeout);
}

void karat_trial_send(karat_trial *work, karat_connection *worker) {
  const karat_huge_layout *layout = work->tested.huge_layout;
  work->worker = worker;
  work->first = 0;
  work->best = KARAT_GRADE_COUNT;
  g_clear_pointer(&work->pieces, karat_pieces_free);
  if (layout && !layout->touch) work->pieces = karat_pieces_new(layout, &work->request);
  work->earlier_call.placements = (karat_placements){1, {work->request.placements.at[0]}};
  if (work->has_earlier) send(worker, KARAT_FRAME_EARLIER_CALL, &work->earlier_call);
  send(worker, KARAT_FRAME_CALL, &work->request);
}

bool karat_trial_was_cut_short(const karat_trial *work) {
  return work->cut_short && work->index + 1 < work->request.placements.count;
}

void karat_trial_send_rest(karat_trial *work, karat_connection *worker) {
  const karat_placements all = work->request.placements;
  karat_placements *rest = &work->request.placements;
  work->first = work->index + 1;
  rest->count -= work->first;
  memcpy(rest->at, all.at + work->first, (size_t)rest->count * sizeof *all.at);
  send(worker, KARAT_FRAME_CALL, &work->request);
  *rest = all;
}

void karat_trial_stage(karat_trial *work, karat_connection *worker) {
  send(worker, KARAT_FRAME_STAGE, &work->request);
}

karat_ending karat_trial_finish(karat_trial *work, karat_patience patience,
                                karat_outcome *outcome) {
  g_assert(!work->expecting);
  work->outcome = outcome;
  work->index = work->first;
  work->spoilt = work->cut_short = false;
  karat_placement_report fault = {0};
  karat_transfer transfer = collect(work, patience.timeout, &fault);
  if (transfer == KARAT_TRANSFERRED && work->pieces) {
    karat_verdict held = karat_verdict_new(KARAT_GRADE_UNSUPPORTED);
    transfer = karat_pieces_judge_held(work->pieces, work->worker, allowances_of(work), &held);
    karat_outcome_observe(outcome, held, placement_of(work), NULL);
  }
  const karat_ending ending = transfer == KARAT_TRANSFERRED
                                  ? KARAT_ANSWERED
                                  : consider_loss(work, patience, transfer, &fault);
  if (work->spoilt && work->worker->process.pid)
    g_free(karat_connection_stop(work->worker, KARAT_LATE));
  settle_expected(work, NULL);
  if (!work->error) describe(work);
  return ending;
}
