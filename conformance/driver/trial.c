#include "conformance/driver/trial.h"

#include "conformance/driver/goldens.h"
#include "conformance/driver/interrupt.h"
#include "conformance/driver/pieces.h"
#include "conformance/driver/placements.h"

// Larger cases have no call before them, which would cost a third more.
#define MAX_BYTES_WITH_PRELUDE 16384

struct karat_trial {
  karat_case tested;
  karat_call planned;
  bool sound, has_prelude;
  karat_order order, prelude;
  size_t bytes, frame_limit;
  // What is expected: of a cut case, its pieces; of any other, this call and status.
  karat_pieces *pieces;
  karat_call *expected, thin;
  karat_status status;

  karat_connection *worker;
  double timeout;
  int index;  // Of the placement whose answer is due.
  int worst;  // Of the placement that the verdict is about.
  karat_grade best;
  karat_outcome *outcome;
};

void karat_outcome_clear(karat_outcome *outcome) {
  karat_verdict_clear(&outcome->verdict);
  g_clear_pointer(&outcome->result, karat_result_free);
  g_clear_pointer(&outcome->placement, g_free);
  g_clear_pointer(&outcome->threads, g_free);
  g_clear_pointer(&outcome->paths, g_ptr_array_unref);
  g_clear_pointer(&outcome->printed, g_free);
}

// Makes this the case's verdict, and takes it over. `result` may be NULL.
static void adopt(karat_trial *work, karat_verdict verdict, const karat_result *result) {
  karat_outcome *outcome = work->outcome;
  karat_verdict_clear(&outcome->verdict);
  g_clear_pointer(&outcome->result, karat_result_free);
  outcome->verdict = verdict;
  if (result && verdict.grade > KARAT_GRADE_EXACT) outcome->result = karat_result_copy(result);
  work->worst = work->index;
}

static karat_allowances allowances_of(const karat_trial *work) {
  return (karat_allowances){.flushes = work->outcome->kernel->flushes_subnormals,
                            .poison = work->order.placements.at[work->index].poison};
}

// Keeps the worst verdict of the placements, and of equals the first.
static void consider(karat_trial *work, const karat_result *result) {
  karat_verdict verdict =
      work->pieces ? karat_pieces_judge_result(work->pieces, result, allowances_of(work))
                   : karat_judge(work->expected, work->status, result, allowances_of(work));
  work->outcome->gave_up |= result->status == KARAT_FAILED;
  work->outcome->computed |=
      result->status == KARAT_OK && result->view < 0 &&
      (result->output_count == 0 ||
       (result->outputs[0].data && karat_element_count(result->outputs) > 0));
  if (verdict.grade != KARAT_GRADE_UNSUPPORTED) work->best = MIN(work->best, verdict.grade);
  karat_verdict *kept = &work->outcome->verdict;
  // A convention must explain every placement that fails. One that none explains is the one to
  // show.
  const bool equal = work->index > 0 && verdict.grade == kept->grade;
  const bool stranger = equal && kept->matches && !verdict.matches;
  if (equal) kept->matches &= verdict.matches;
  if (work->index == 0 || verdict.grade > kept->grade || stranger) {
    adopt(work, verdict, result);
  } else {
    karat_verdict_clear(&verdict);
  }
}

static karat_verdict verdict_on(const karat_pass *pass, karat_grade grade) {
  static const char *const rules[] = {[KARAT_STRAY_ACCESS] = "GEN-3",
                                      [KARAT_CHANGED_INPUT] = "GEN-4",
                                      [KARAT_CHANGED_MODE] = "GEN-9"};
  karat_verdict verdict = karat_verdict_new(KARAT_GRADE_EXACT);
  karat_verdict_add(&verdict, grade, rules[pass->breach], "%s", pass->detail);
  return verdict;
}

static void note_pass(karat_trial *work, const karat_pass *pass) {
  GPtrArray *paths = work->outcome->paths;
  if (pass->path[0] && !g_ptr_array_find_with_equal_func(paths, pass->path, g_str_equal, NULL))
    g_ptr_array_add(paths, g_strdup(pass->path));
  if (pass->breach == KARAT_NO_BREACH) return;
  adopt(work, verdict_on(pass, KARAT_GRADE_FAIL), NULL);  // It explains any wrong value.
  if (work->index == 0) work->best = KARAT_GRADE_FAIL;
  // The worker puts the mode back, but a stray write may have gone anywhere else too.
  if (pass->breach != KARAT_CHANGED_MODE || !pass->last)
    g_free(karat_connection_stop(work->worker, KARAT_LATE));
}

// Reads answers until the last one. `fault` gets what the worker said, if anything, before dying.
static karat_transfer collect(karat_trial *work, karat_pass *fault) {
  karat_bytes *frame = &work->worker->frame;
  for (bool answered = false;;) {
    int64_t type = 0;
    karat_process_allow(&work->worker->process, work->timeout);
    const karat_transfer transfer =
        karat_process_receive(&work->worker->process, work->frame_limit, &type, frame);
    if (transfer != KARAT_TRANSFERRED) return transfer;
    if (type == KARAT_FRAME_FAULT) {
      const bool sound = karat_get_pass(frame, fault);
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
      karat_pass pass;
      if (type != KARAT_FRAME_PASS || !karat_get_pass(frame, &pass) ||
          (work->index == 0 && !answered))
        return KARAT_GARBLED;
      note_pass(work, &pass);
      if (pass.last || pass.breach != KARAT_NO_BREACH) return KARAT_TRANSFERRED;
      if (work->index + 1 == work->order.placements.count) return KARAT_GARBLED;
      work->index++;
      answered = false;
    }
  }
}

// Nothing that came before it is as bad as losing the worker, so this replaces any verdict so far.
static void consider_loss(karat_trial *work, karat_transfer transfer, const karat_pass *fault) {
  g_autofree char *ending = karat_connection_stop(work->worker, transfer);
  karat_verdict verdict = fault->breach != KARAT_NO_BREACH ? verdict_on(fault, KARAT_GRADE_CRASH)
                                                           : karat_verdict_new(KARAT_GRADE_EXACT);
  if (transfer == KARAT_LATE) {
    karat_verdict_add(&verdict, KARAT_GRADE_TIMEOUT, NULL, "no answer within %g s (see --timeout)",
                      work->timeout);
  } else {
    karat_verdict_add(&verdict, KARAT_GRADE_CRASH, NULL, "the worker %s",
                      fault->path[0] && transfer == KARAT_CLOSED ? fault->path : ending);
  }
  work->outcome->vanished = transfer == KARAT_CLOSED && !fault->last;
  adopt(work, verdict, NULL);
}

bool karat_trial_expect(karat_trial *work, GError **error) {
  const karat_case *tested = &work->tested;
  if (work->pieces) {
    while (!karat_process_has_spoken(&work->worker->process) && !karat_is_interrupted() &&
           karat_pieces_prepare(work->pieces))
      continue;
    return karat_vouch_for(tested->call.op, error);
  }
  if (work->expected) return true;
  work->expected = tested->scale ? &work->thin : &work->order.call;
  if (tested->scale && !karat_piece_build(tested->scale, &work->order, 0, &work->thin))
    return KARAT_FAIL(error, "the driver ran out of memory on %s; see --memory", tested->id);
  return karat_expect_golden(tested, work->expected, &work->status, error);
}

static void describe(const karat_trial *work, const karat_call *planned) {
  karat_outcome *outcome = work->outcome;
  const karat_placement *placement = &work->order.placements.at[work->worst];
  outcome->where = *placement;
  if (outcome->verdict.grade > KARAT_GRADE_EXACT && planned) {
    outcome->placement = karat_describe_placement(placement, planned, outcome->kernel);
    if (work->best < outcome->verdict.grade && placement->threads)
      outcome->threads = karat_describe_threads(placement);
  }
  karat_process *process = &work->worker->process;
  karat_process_drain(process);
  outcome->printed = karat_printing_take(&process->printed);
}

karat_trial *karat_trial_new(const karat_case *tested, const karat_kernel *kernel,
                             bool no_guard_pages) {
  karat_trial *work = g_new0(karat_trial, 1);
  work->tested = *tested;
  if (!kernel) return work;
  if (tested->scale) {
    karat_huge_build(tested, &work->order);
  } else {
    karat_case_build(tested, &work->order.call);
  }
  karat_call *planned = &work->planned;
  *planned = tested->call;
  work->sound = karat_plan(planned) == KARAT_OK;
  work->order.placements =
      karat_placements_for(tested, work->sound ? planned : NULL, kernel, no_guard_pages);

  size_t input_bytes = 0, output_bytes = 0;
  for (int i = 0; work->sound && i < karat_ops[planned->op].input_count; i++)
    input_bytes += karat_byte_count(&planned->inputs[i]);
  for (int i = 0; work->sound && i < karat_ops[planned->op].output_count; i++)
    output_bytes += work->order.held[i] ? 0 : karat_byte_count(&planned->outputs[i]);
  work->bytes = input_bytes + output_bytes;
  work->frame_limit = KARAT_FRAME_ALLOWANCE + output_bytes;

  // GEN-8: whatever a port keeps from that call is wrong for this one.
  work->has_prelude =
      tested->earlier || (work->sound && !tested->scale && work->bytes <= MAX_BYTES_WITH_PRELUDE);
  if (work->has_prelude) karat_case_build_earlier(tested, &work->prelude.call);
  return work;
}

void karat_trial_free(karat_trial *work) {
  g_clear_pointer(&work->pieces, karat_pieces_free);
  karat_order_release(&work->order);
  karat_order_release(&work->prelude);
  karat_call_release(&work->thin);
  g_free(work);
}

const karat_case *karat_trial_case(const karat_trial *work) { return &work->tested; }

size_t karat_trial_bytes(const karat_trial *work) { return work->bytes; }

const karat_call *karat_trial_expected(const karat_trial *work, karat_status *status) {
  *status = work->status;
  return work->tested.scale ? NULL : work->expected;
}

const karat_call *karat_trial_earlier(const karat_trial *work) {
  return work->has_prelude ? &work->prelude.call : NULL;
}

karat_setup karat_trial_setup(const karat_trial *work) {
  return (karat_setup){work->order.placements, work->has_prelude};
}

void karat_trial_set_up(karat_trial *work, const karat_setup *setup) {
  work->order.placements = setup->placements;
  work->has_prelude = setup->has_earlier;
}

static void send(karat_connection *worker, int64_t frame, const karat_order *order,
                 double timeout) {
  karat_put_order(&worker->frame, frame, order);
  karat_connection_send(worker, timeout);
}

void karat_trial_send(karat_trial *work, karat_connection *worker, double timeout) {
  const karat_scale *scale = work->tested.scale;
  work->worker = worker;
  work->timeout = timeout;
  g_clear_pointer(&work->pieces, karat_pieces_free);
  if (scale && !scale->touch) work->pieces = karat_pieces_new(scale, &work->order);
  work->prelude.placements = (karat_placements){1, {work->order.placements.at[0]}};
  if (work->has_prelude) send(worker, KARAT_FRAME_PRELUDE, &work->prelude, timeout);
  send(worker, KARAT_FRAME_CALL, &work->order, timeout);
}

void karat_trial_stage(karat_trial *work, karat_connection *worker, double timeout) {
  send(worker, KARAT_FRAME_STAGE, &work->order, timeout);
}

void karat_trial_finish(karat_trial *work, karat_outcome *outcome) {
  work->outcome = outcome;
  work->index = work->worst = 0;
  work->best = KARAT_GRADE_COUNT;
  karat_pass fault = {0};
  karat_transfer transfer = collect(work, &fault);
  if (transfer == KARAT_TRANSFERRED && work->pieces)
    transfer =
        karat_pieces_judge_held(work->pieces, work->worker, allowances_of(work), &outcome->verdict);
  if (transfer != KARAT_TRANSFERRED) consider_loss(work, transfer, &fault);
  describe(work, work->sound ? &work->planned : NULL);
}
