#include "conformance/driver/session.h"

#include <math.h>
#include <string.h>

#include "conformance/base/interrupt.h"
#include "conformance/cases/huge.h"
#include "conformance/driver/invariance.h"
#include "conformance/driver/recovery.h"

// A huge case gets one more timeout for each so many bytes.
#define BYTES_A_TIMEOUT 256e6

// A long loop gets this share of a timeout, but at least a second.
#define LONG_LOOP_SHARE 0.05

#define MOST_TIMEOUTS_OF_A_CASE 2
#define MOST_BYTES_AHEAD (8 << 20)
#define MOST_SECONDS_AHEAD 2
#define RECONNECTIONS 3  // At once, after 1 s, and after 2 s more.

// A case that has no outcome yet.
typedef struct pending {
  karat_trial *trial;
  bool fed;  // The session owns it.
  bool sent, after_mark;
  gint64 since;  // When it was dealt with.
} pending;

struct karat_session {
  karat_settings settings;
  karat_connection worker;
  char *file;  // Of the port, if it is on this one.
  karat_port_info port;
  uint64_t warm[KARAT_MAX_OPS];  // The types in which the present worker has computed each.
  uint64_t used[KARAT_MAX_OPS];  // Those in which any worker has.
  bool compiles;                 // A first call has been slow.
  bool hangs;                    // The time for a first call has not helped, and nothing has since.
  bool too_slow[KARAT_MAX_OPS];  // For long loops.
  bool skipped[KARAT_MAX_OPS];
  int drops;
  karat_recovery recovery;

  GArray *queue;  // Of pending, oldest first.
  size_t bytes;   // Of their tensors.
  guint dealt;    // The first so many have been sent to the present worker, or are not to be.
  // How many that may be. A crash has all of them sent again, so it starts at 1 in each worker.
  guint window;
};

karat_session *karat_session_open(const karat_target *target, karat_settings settings,
                                  GError **error) {
  g_autoptr(karat_session) session = g_new0(karat_session, 1);
  karat_connection *worker = &session->worker;
  session->settings = settings;
  session->queue = g_array_new(false, false, sizeof(pending));
  session->window = 1;
  session->recovery.starts_slowly = karat_target_is_python(target);

  worker->timeout = settings.timeout;
  worker->has_launcher = target->launcher != NULL;
  worker->command = karat_target_command(target, settings.timeout, &worker->emulated, error);
  if (!worker->command) return NULL;
  if (!target->launcher)
    session->file = g_strdup(worker->command[g_strv_length(worker->command) - 1]);
  if (karat_connection_start(worker, &session->port, error)) return g_steal_pointer(&session);
  if (error) karat_target_excuse(target, *error);
  return NULL;
}

// One that is busy with later cases is not waited for.
static void stop_worker(karat_session *session) {
  if (session->worker.process.pid)
    g_free(karat_connection_stop(&session->worker, session->dealt ? KARAT_LATE : KARAT_CLOSED));
  session->dealt = 0;
  session->window = 1;
}

static pending take_oldest(karat_session *session) {
  const pending oldest = g_array_index(session->queue, pending, 0);
  g_array_remove_index(session->queue, 0);
  session->bytes -= karat_trial_bytes(oldest.trial);
  if (session->dealt) session->dealt--;
  return oldest;
}

void karat_session_reset(karat_session *session) {
  stop_worker(session);
  while (session->queue->len > 0) {
    const pending dropped = take_oldest(session);
    if (dropped.fed) karat_trial_free(dropped.trial);
  }
}

void karat_session_close(karat_session *session) {
  karat_connection *worker = &session->worker;
  karat_session_reset(session);
  karat_recovery_clear(&session->recovery);
  g_array_unref(session->queue);
  g_strfreev(worker->command);
  karat_printing_clear(&worker->process.printed);
  karat_bytes_free(&worker->frame);
  g_free(session->file);
  g_free(session);
}

const karat_port_info *karat_session_port(const karat_session *session) { return &session->port; }

int karat_session_drops(const karat_session *session) { return session->drops; }

void karat_session_skip(karat_session *session, karat_op op, bool skipped) {
  session->skipped[op] = skipped;
}

static double huge_bytes_of(const karat_case *tested) {
  return tested->huge_layout ? karat_huge_bytes(tested) : 0;
}

// The worker keeps a copy of what is in device memory, and a device may share the host's.
static double memory_for(const karat_session *session, const karat_case *tested) {
  return huge_bytes_of(tested) * (session->port.owns_memory ? 2 : 1);
}

// If the case is not to be sent, makes that its verdict.
static bool is_withheld(const karat_session *session, const karat_case *tested,
                        karat_verdict *verdict) {
  const karat_kernel *kernel = karat_find_kernel(&session->port, &tested->call);
  const double memory = memory_for(session, tested);
  g_autofree char *reason = NULL;
  karat_why why = KARAT_WHY_TOO_LARGE;
  if (!kernel) {
    why = KARAT_WHY_NO_KERNEL;
  } else if (kernel->integer_bits == 32 && karat_needs_64_bits(&tested->call)) {
    why = KARAT_WHY_DECLINED;
    reason = g_strdup("the kernel's integers have 32 bits");
  } else if (session->skipped[tested->call.op]) {
    why = KARAT_WHY_NOT_RUN;
    reason = g_strdup("its operation had timed out too often");
  } else if (tested->long_loop && session->too_slow[tested->call.op]) {
    reason = g_strdup(KARAT_LOOP_TOO_LONG);
  } else if (memory > session->settings.memory) {
    reason = g_strdup_printf("it needs %.1f GB (see --memory)", memory / 1e9);
  } else {
    return false;
  }
  if (verdict) *verdict = karat_verdict_unsupported(why, reason);
  return true;
}

// NULL if the case is not to be sent.
static const karat_kernel *kernel_to_run(const karat_session *session, const karat_case *tested) {
  return is_withheld(session, tested, NULL) ? NULL
                                            : karat_find_kernel(&session->port, &tested->call);
}

karat_trial *karat_session_prepare(const karat_session *session, const karat_case *tested) {
  return karat_trial_new(tested, kernel_to_run(session, tested), session->settings.no_guard_pages);
}

static void copy_inputs(const karat_case *self, karat_call *call, karat_rng *rng) {
  (void)rng;
  const karat_call *source = self->recipe;
  for (int i = 0; i < karat_ops[call->op].input_count; i++)
    memcpy(karat_input(call, i)->data, karat_input(source, i)->data,
           karat_byte_count(karat_input(call, i)));
}

// Like a shrunk case, it has no golden, and its result is not kept.
karat_trial *karat_session_prepare_call(const karat_session *session, const karat_call *call) {
  karat_case given = {.id = "call", .origin = KARAT_SHRUNK, .fill = copy_inputs, .recipe = call};
  karat_call_init(&given.call, call->op);
  given.call.params = call->params;
  given.call.absent_inputs = call->absent_inputs;
  for (int i = 0; i < karat_ops[call->op].input_count; i++)
    karat_case_input(&given, i, karat_input(call, i)->dtype, karat_input(call, i)->shape);
  return karat_session_prepare(session, &given);
}

static bool restart(karat_session *session, GError **error) {
  memset(session->warm, 0, sizeof session->warm);
  for (int tries = 1;; tries++) {
    g_autofree karat_port_info *again = g_new(karat_port_info, 1);
    g_autoptr(GError) trouble = NULL;
    if (karat_connection_start(&session->worker, again, &trouble)) return true;
    stop_worker(session);
    if (karat_is_interrupted()) return KARAT_INTERRUPTED(error);
    if (!session->worker.has_launcher || tries == RECONNECTIONS)
      return KARAT_FAIL(error, "cannot start it again: %s", trouble->message);
    g_usleep((gulong)tries * G_USEC_PER_SEC);
  }
}

char *karat_session_digest(karat_session *session) {
  if (session->file) return karat_digest_of_file(session->file, NULL);
  karat_connection *worker = &session->worker;
  for (int tries = 0; tries < 2 && (worker->process.pid || restart(session, NULL)); tries++) {
    char *digest = karat_connection_digest(worker);
    if (worker->process.pid) return digest;
    session->drops++;
  }
  return NULL;
}

static bool is_warm(const karat_session *session, const karat_call *call) {
  return session->warm[call->op] & KARAT_TYPE(karat_call_type(call));
}

// A port may compile a kernel on its first use, and does so again in every new worker.
static double timeout_for(const karat_session *session, const karat_case *tested) {
  const double usual = session->settings.timeout;
  const bool warm = is_warm(session, &tested->call);
  if (tested->long_loop) return warm ? fmax(usual * LONG_LOOP_SHARE, 1) : usual;
  const bool quick = !session->compiles &&
                     session->used[tested->call.op] & KARAT_TYPE(karat_call_type(&tested->call));
  return (warm || quick || session->hangs ? usual : karat_time_to_start(usual)) +
         usual * floor(huge_bytes_of(tested) / BYTES_A_TIMEOUT);
}

static bool send_ahead(karat_session *session, GError **error) {
  karat_connection *worker = &session->worker;
  for (; session->dealt < MIN(session->queue->len, session->window); session->dealt++) {
    pending *next = &g_array_index(session->queue, pending, session->dealt);
    const karat_case *tested = karat_trial_case(next->trial);
    next->sent = kernel_to_run(session, tested) != NULL;
    next->since = g_get_monotonic_time();
    if (!next->sent) continue;
    if (!worker->process.pid && !restart(session, error)) return false;
    next->after_mark = session->dealt > 0;
    if (next->after_mark) karat_process_send(&worker->process, KARAT_MARK, KARAT_FRAME_HEADER_SIZE);
    karat_trial_send(next->trial, worker);
  }
  return true;
}

static bool enqueue(karat_session *session, karat_trial *work, bool fed, GError **error) {
  g_array_append_vals(session->queue, &(pending){work, .fed = fed}, 1);
  session->bytes += karat_trial_bytes(work);
  return send_ahead(session, error) &&
         (!kernel_to_run(session, karat_trial_case(work)) || karat_trial_expect(work, error));
}

static karat_outcome outcome_for(const karat_session *session, const karat_trial *work) {
  const karat_kernel *kernel = karat_find_kernel(&session->port, &karat_trial_case(work)->call);
  return (karat_outcome){
      .kernel = kernel,
      .plans = kernel && session->port.functions[kernel - session->port.kernels].plans,
      .paths = g_ptr_array_new_with_free_func(g_free)};
}

static karat_ending hear(karat_session *session, const pending *next, bool with_link,
                         karat_outcome *outcome) {
  const karat_case *tested = karat_trial_case(next->trial);
  if (!next->sent) {
    is_withheld(session, tested, &outcome->verdict);
    return KARAT_ANSWERED;
  }
  if (next->after_mark) karat_printing_advance(&session->worker.process.printed);
  const karat_ending ending = karat_trial_finish(
      next->trial, (karat_patience){timeout_for(session, tested), with_link}, outcome);
  const bool first = !tested->long_loop && !is_warm(session, &tested->call);
  const double seconds = (double)(g_get_monotonic_time() - next->since) / G_USEC_PER_SEC;
  if (ending == KARAT_TIMED_OUT) {
    session->too_slow[tested->call.op] |= tested->long_loop;
    session->hangs |= first;
    return ending;
  }
  session->compiles |= first && seconds > session->settings.timeout / 4;
  if (outcome->computed) {
    const uint64_t type = KARAT_TYPE(karat_call_type(&tested->call));
    session->warm[tested->call.op] |= type;
    session->used[tested->call.op] |= type;
    session->hangs = false;
  }
  return ending;
}

// Leaves the worker idle. The calls that were sent ahead may have met a lost device, so their
// answers are dropped and they are sent again.
static void drop_answers(karat_session *session) {
  for (guint i = 0; i < session->dealt && session->worker.process.pid; i++) {
    const pending *next = &g_array_index(session->queue, pending, i);
    (void)karat_trial_await(next->trial, NULL);
    g_auto(karat_outcome) dropped = outcome_for(session, next->trial);
    hear(session, next, false, &dropped);
  }
  session->dealt = 0;
  session->window = 1;
}

static bool passes_control(karat_session *session, karat_trial *control) {
  drop_answers(session);
  if (!session->worker.process.pid || !karat_trial_expect(control, NULL) ||
      !karat_trial_await(control, NULL))
    return false;
  g_auto(karat_outcome) outcome = outcome_for(session, control);
  karat_trial_send(control, &session->worker);
  hear(session, &(pending){control, .sent = true}, false, &outcome);
  return outcome.computed && outcome.verdict.grade <= KARAT_GRADE_BOUNDED;
}

// Sends a case to the worker by itself: again, or with `rest` in the placements that it has not
// had.
static bool run_alone(karat_session *session, karat_trial *work, bool rest, karat_outcome *outcome,
                      karat_ending *ending, GError **error) {
  if (outcome->gave_up && !session->recovery.starts_slowly) stop_worker(session);
  drop_answers(session);
  if (!session->worker.process.pid && !restart(session, error)) return false;
  (rest ? karat_trial_send_rest : karat_trial_send)(work, &session->worker);
  *ending = hear(session, &(pending){work, .sent = true}, false, outcome);
  return true;
}

static bool hear_all(karat_session *session, const pending *oldest, karat_outcome *outcome,
                     GError **error) {
  karat_ending ending = hear(session, oldest, true, outcome);
  // What had been seen by then stands. A second silence is held against the port.
  if (ending == KARAT_LINK_LOST && !karat_is_interrupted()) {
    session->drops++;
    if (!run_alone(session, oldest->trial, false, outcome, &ending, error)) return false;
  }
  const karat_case *tested = karat_trial_case(oldest->trial);
  for (int timeouts = 0; oldest->sent && karat_trial_was_cut_short(oldest->trial) &&
                         !karat_is_interrupted() && outcome->verdict.grade >= KARAT_GRADE_FAIL &&
                         (timeouts += ending == KARAT_TIMED_OUT) < MOST_TIMEOUTS_OF_A_CASE &&
                         karat_matches_any(session->settings.thorough, tested->id);) {
    if (!run_alone(session, oldest->trial, true, outcome, &ending, error)) return false;
  }
  return karat_trial_await(oldest->trial, error) &&
         (!karat_is_interrupted() || KARAT_INTERRUPTED(error));
}

// Whether the worker is fit for the next case.
static bool can_go_on(karat_session *session, const pending *last, const karat_outcome *outcome) {
  const karat_case *tested = karat_trial_case(last->trial);
  karat_recovery_note(&session->recovery, last->trial, outcome);
  // QEMU keeps its tables for every page that was ever mapped.
  if (!session->worker.process.pid ||
      (last->sent && tested->huge_layout && session->worker.emulated))
    return false;
  if (!outcome->gave_up) return true;
  if (karat_recovery_wants_restart(&session->recovery, tested->call.op)) return false;
  karat_trial *control = karat_recovery_control(&session->recovery, tested->call.op);
  return !control || passes_control(session, control);
}

static bool finish_oldest(karat_session *session, karat_outcome *outcome, GError **error) {
  if (!send_ahead(session, error) ||
      !karat_trial_await(g_array_index(session->queue, pending, 0).trial, error))
    return false;
  const pending oldest = take_oldest(session);
  *outcome = outcome_for(session, oldest.trial);
  if (!hear_all(session, &oldest, outcome, error)) {
    if (oldest.fed) karat_trial_free(oldest.trial);
    return false;
  }
  // A slow port gains nothing from a long queue, and --fresh would have to wait for all of it.
  const bool slow =
      g_get_monotonic_time() - oldest.since > (gint64)MOST_SECONDS_AHEAD * G_USEC_PER_SEC;
  session->window = slow ? MAX(session->window, 2) - 1 : MIN(session->window + 1, KARAT_MOST_AHEAD);
  if (!can_go_on(session, &oldest, outcome)) stop_worker(session);
  return true;
}

static bool run_once(karat_session *session, karat_trial *work, karat_outcome *outcome,
                     GError **error) {
  g_assert(session->queue->len == 0);
  *outcome = (karat_outcome){0};
  if (enqueue(session, work, false, error) && finish_oldest(session, outcome, error)) return true;
  karat_session_reset(session);  // Or its answer would pass for the next case's.
  return false;
}

bool karat_session_run(karat_session *session, karat_trial *work, karat_outcome *outcome,
                       GError **error) {
  return run_once(session, work, outcome, error) &&
         (!karat_trial_case(work)->batched_inputs || !outcome->computed ||
          outcome->verdict.grade >= KARAT_GRADE_FAIL ||
          karat_check_invariance(session, work, outcome, error));
}

bool karat_session_compute(karat_session *session, const karat_call *call,
                           karat_placement placement, karat_outcome *outcome, karat_tensor *output,
                           GError **error) {
  g_autoptr(karat_trial) work = karat_session_prepare_call(session, call);
  karat_trial_set_up(work, &(karat_setup){{1, {placement}}, false});
  *output = (karat_tensor){0};
  if (!run_once(session, work, outcome, error)) return false;
  const karat_call *expected = karat_trial_expected(work, &(karat_status){0});
  // An exact result is not kept.
  if (outcome->verdict.grade == KARAT_GRADE_EXACT) {
    *output = expected->outputs[0];
  } else if (outcome->result && outcome->computed &&
             karat_shapes_agree(expected, outcome->result)) {
    *output = outcome->result->outputs[0];
  }
  if (output->data) output->data = g_memdup2(output->data, karat_byte_count(output));
  return true;
}

bool karat_session_try(karat_session *session, const karat_case *tested, karat_outcome *outcome,
                       GError **error) {
  g_autoptr(karat_trial) work = karat_session_prepare(session, tested);
  return karat_session_run(session, work, outcome, error);
}

static bool deliver_oldest(karat_session *session, karat_receiver receive, void *context,
                           GError **error) {
  karat_trial *work = g_array_index(session->queue, pending, 0).trial;
  karat_outcome outcome = {0};
  if (finish_oldest(session, &outcome, error)) return receive(work, outcome, context);
  karat_outcome_clear(&outcome);
  return false;
}

bool karat_session_drain(karat_session *session, karat_receiver receive, void *context,
                         GError **error) {
  while (session->queue->len > 0) {
    if (!deliver_oldest(session, receive, context, error)) return false;
  }
  return true;
}

// Its further calls depend on its answer, so nothing is sent ahead of that.
static bool feed_alone(karat_session *session, const karat_case *tested, karat_receiver receive,
                       void *context, GError **error) {
  if (!karat_session_drain(session, receive, context, error)) return false;
  g_autoptr(karat_trial) work = karat_session_prepare(session, tested);
  karat_outcome outcome;
  if (karat_session_run(session, work, &outcome, error))
    return receive(g_steal_pointer(&work), outcome, context);
  karat_outcome_clear(&outcome);
  return false;
}

bool karat_session_feed(karat_session *session, const karat_case *tested, karat_receiver receive,
                        void *context, GError **error) {
  if (tested->batched_inputs) return feed_alone(session, tested, receive, context, error);
  // A huge case has the worker to itself, and does not outlive its walk.
  if (tested->huge_layout && !karat_session_drain(session, receive, context, error)) return false;
  g_autoptr(karat_trial) work = karat_session_prepare(session, tested);
  // What a pipe cannot hold is sent when the worker is free to read it. The worker then has all of
  // it, and is busy while the next case is built.
  if (!tested->huge_layout && karat_trial_bytes(work) > KARAT_PIPE_BYTES &&
      !(karat_trial_expect(work, error) && karat_session_drain(session, receive, context, error)))
    return false;
  if (!enqueue(session, g_steal_pointer(&work), true, error)) return false;
  while (session->queue->len > session->window ||
         (session->queue->len > 1 && session->bytes > MOST_BYTES_AHEAD)) {
    if (!deliver_oldest(session, receive, context, error)) return false;
  }
  return !tested->huge_layout || karat_session_drain(session, receive, context, error);
}

bool karat_session_stage(karat_session *session, karat_trial *work, GError **error) {
  if (!session->worker.process.pid && !restart(session, error)) return false;
  karat_trial_stage(work, &session->worker);
  return true;
}

bool karat_session_time(karat_session *session, karat_timed_round *round, GError **error) {
  karat_connection *worker = &session->worker;
  const int64_t calls = round->calls;
  karat_put_round(&worker->frame, round);
  karat_connection_send(worker, session->settings.timeout);
  karat_transfer transfer = karat_connection_receive(worker, KARAT_FRAME_ROUND, 0);
  if (transfer == KARAT_TRANSFERRED &&
      !(karat_get_round(&worker->frame, round) && round->calls == calls))
    transfer = KARAT_GARBLED;
  g_free(karat_printing_take(&worker->process.printed));
  if (transfer == KARAT_TRANSFERRED)
    return round->status == KARAT_OK || KARAT_FAIL(error, "the call failed when it was repeated");
  g_autofree char *ending = karat_connection_stop(worker, transfer);
  return KARAT_FAIL(error, "while it was being timed, the worker %s", ending);
}
