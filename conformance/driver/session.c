#include "conformance/driver/session.h"

#include <string.h>

#include "conformance/driver/goldens.h"
#include "conformance/driver/placements.h"
#include "conformance/driver/process.h"

#define FRAME_ALLOWANCE 65536  // For all of a frame but the elements of tensors.
#define START_TIMEOUTS 6       // Loading a port and opening its device may take this many timeouts.
#define SECONDS_TO_END 5

struct karat_session {
  char **command;
  bool emulated;
  double timeout;
  karat_process process;
  karat_port_info port;
  karat_bytes frame;
};

static char *stop(karat_session *session, karat_transfer transfer) {
  g_autofree char *ending =
      karat_process_stop(&session->process, transfer == KARAT_CLOSED ? SECONDS_TO_END : 0);
  if (transfer == KARAT_LATE) return g_strdup("gave no answer in time");
  return transfer == KARAT_GARBLED ? g_strdup("sent something that is not Karat's wire format")
                                   : g_steal_pointer(&ending);
}

static karat_transfer receive(karat_session *session, int64_t wanted) {
  int64_t type = 0;
  const karat_transfer transfer =
      karat_process_receive(&session->process, FRAME_ALLOWANCE, &type, &session->frame);
  return transfer == KARAT_TRANSFERRED && type != wanted ? KARAT_GARBLED : transfer;
}

static bool fail_to_start(karat_session *session, karat_transfer transfer, const char *when,
                          GError **error) {
  g_autofree char *ending = stop(session, transfer);
  const char *printed = g_strstrip(session->process.printed->str);
  return KARAT_FAIL(error, "the worker %s %s%s%.*s", ending, when, printed[0] ? ": " : "",
                    (int)strcspn(printed, "\n"), printed);
}

static bool start(karat_session *session, karat_port_info *port, GError **error) {
  if (!karat_process_start(&session->process, session->command, error)) return false;
  karat_process_allow(&session->process, START_TIMEOUTS * session->timeout + SECONDS_TO_END);
  karat_transfer transfer = receive(session, KARAT_FRAME_GREETING);
  if (transfer != KARAT_TRANSFERRED)
    return fail_to_start(session, transfer, "as it started", error);
  const int64_t version = karat_get_int(&session->frame);
  if (version != KARAT_WIRE_VERSION) {
    return KARAT_FAIL(error,
                      "the worker has wire version %" PRId64 ", and this Karat needs version %d",
                      version, KARAT_WIRE_VERSION);
  }

  transfer = receive(session, KARAT_FRAME_PORT);
  if (transfer == KARAT_TRANSFERRED && !karat_get_port_info(&session->frame, port))
    transfer = KARAT_GARBLED;
  if (transfer != KARAT_TRANSFERRED)
    return fail_to_start(session, transfer, "as it loaded the port", error);
  port->device.emulated |= session->emulated;
  // What a port prints as it loads belongs to no case.
  karat_process_drain(&session->process);
  g_string_truncate(session->process.printed, 0);
  if (port->state == KARAT_PORT_UNAVAILABLE)
    return KARAT_UNAVAILABLE(error, "%s",
                             port->device.note[0] ? port->device.note : "its `open` failed");
  return port->state == KARAT_PORT_READY || KARAT_FAIL(error, "%s", port->device.note);
}

karat_session *karat_session_open(const karat_target *target, double timeout, GError **error) {
  g_autoptr(karat_session) session = g_new0(karat_session, 1);
  session->timeout = timeout;
  session->process.printed = g_string_new(NULL);
  session->command = karat_target_command(target, &session->emulated, error);
  return session->command && start(session, &session->port, error) ? g_steal_pointer(&session)
                                                                   : NULL;
}

void karat_session_close(karat_session *session) {
  if (session->process.pid) g_free(stop(session, KARAT_CLOSED));
  g_strfreev(session->command);
  g_string_free(session->process.printed, true);
  karat_bytes_free(&session->frame);
  g_free(session);
}

const karat_port_info *karat_session_port(const karat_session *session) { return &session->port; }

void karat_outcome_clear(karat_outcome *outcome) {
  karat_verdict_clear(&outcome->verdict);
  g_clear_pointer(&outcome->placement, g_free);
  g_clear_pointer(&outcome->paths, g_ptr_array_unref);
  g_clear_pointer(&outcome->printed, g_free);
}

// One case on its way through the worker.
typedef struct trial {
  karat_call call;
  karat_status status;
  size_t frame_limit;
  karat_placements placements;
  int index;  // Of the placement whose answer is due.
  int worst;  // Of the placement that the verdict is about.
  karat_outcome *outcome;
} trial;

// Makes this the case's verdict, and takes it over.
static void adopt(trial *work, karat_verdict verdict) {
  karat_verdict_clear(&work->outcome->verdict);
  work->outcome->verdict = verdict;
  work->worst = work->index;
}

// Keeps the worst verdict of the placements, and of equals the first. Takes this one over.
static void consider(trial *work, karat_verdict verdict) {
  if (work->index == 0 || verdict.grade > work->outcome->verdict.grade) {
    adopt(work, verdict);
  } else {
    karat_verdict_clear(&verdict);
  }
}

static karat_verdict verdict_on(const karat_pass *breach, karat_grade grade) {
  karat_verdict verdict = karat_verdict_new(KARAT_GRADE_EXACT);
  karat_verdict_add(&verdict, grade, breach->breach == KARAT_CHANGED_INPUT ? "GEN-4" : "GEN-3",
                    "%s", breach->detail);
  return verdict;
}

// Reads answers until the last one. `fault` gets what the worker said, if anything, before dying.
static karat_transfer collect(karat_session *session, trial *work, karat_pass *fault) {
  for (bool answered = false;;) {
    int64_t type = 0;
    const karat_transfer transfer =
        karat_process_receive(&session->process, work->frame_limit, &type, &session->frame);
    if (transfer != KARAT_TRANSFERRED) return transfer;
    if (type == KARAT_FRAME_FAULT)
      return karat_get_pass(&session->frame, fault) ? KARAT_CLOSED : KARAT_GARBLED;

    // At most one result for each placement, and one for the first.
    if (type == KARAT_FRAME_RESULT && !answered) {
      karat_result result;
      if (!karat_get_result(&session->frame, &result)) return KARAT_GARBLED;
      const karat_allowances allowances = {work->outcome->kernel->flushes_subnormals,
                                           work->placements.at[work->index].poison};
      consider(work, karat_judge(&work->call, work->status, &result, allowances));
      answered = true;
    } else {
      karat_pass pass;
      if (type != KARAT_FRAME_PASS || !karat_get_pass(&session->frame, &pass) ||
          (work->index == 0 && !answered))
        return KARAT_GARBLED;
      if (pass.path[0] &&
          !g_ptr_array_find_with_equal_func(work->outcome->paths, pass.path, g_str_equal, NULL)) {
        g_ptr_array_add(work->outcome->paths, g_strdup(pass.path));
      }
      if (pass.breach != KARAT_NO_BREACH) {
        adopt(work, verdict_on(&pass, KARAT_GRADE_FAIL));  // It explains any wrong value.
        g_free(stop(session, KARAT_LATE));                 // It may have written anywhere else too.
      }
      if (pass.last || pass.breach != KARAT_NO_BREACH) return KARAT_TRANSFERRED;
      if (work->index + 1 == work->placements.count) return KARAT_GARBLED;
      work->index++;
      answered = false;
    }
    karat_process_allow(&session->process, session->timeout);
  }
}

// Nothing that came before it is as bad as losing the worker, so this replaces any verdict so far.
static void consider_loss(karat_session *session, trial *work, karat_transfer transfer,
                          const karat_pass *fault) {
  g_autofree char *ending = stop(session, transfer);
  karat_verdict verdict = fault->breach != KARAT_NO_BREACH ? verdict_on(fault, KARAT_GRADE_CRASH)
                                                           : karat_verdict_new(KARAT_GRADE_EXACT);
  if (transfer == KARAT_LATE) {
    karat_verdict_add(&verdict, KARAT_GRADE_TIMEOUT, NULL, "no answer within %g s (see --timeout)",
                      session->timeout);
  } else {
    karat_verdict_add(&verdict, KARAT_GRADE_CRASH, NULL, "the worker %s", ending);
  }
  adopt(work, verdict);
}

static bool run_trial(karat_session *session, const karat_case *tested, trial *work,
                      GError **error) {
  karat_call planned = tested->call;
  const bool sound = karat_plan(&planned) == KARAT_OK;
  work->placements = karat_placements_for(tested, sound ? &planned : NULL, work->outcome->kernel);
  work->frame_limit = FRAME_ALLOWANCE;
  for (int i = 0; sound && i < karat_ops[planned.op].output_count; i++)
    work->frame_limit += karat_byte_count(&planned.outputs[i]);

  karat_put_call(&session->frame, &work->call, &work->placements);
  karat_process_allow(&session->process, session->timeout);
  karat_transfer transfer = karat_process_send(&session->process, &session->frame);
  // The reference runs while the port does.
  if (!karat_expect_golden(tested->id, &work->call, &work->status, error)) {
    g_free(stop(session, KARAT_LATE));  // Or its answer would be taken for the next case's.
    return false;
  }

  karat_pass fault = {0};
  karat_process_allow(&session->process, session->timeout);
  if (transfer == KARAT_TRANSFERRED) transfer = collect(session, work, &fault);
  if (transfer != KARAT_TRANSFERRED) consider_loss(session, work, transfer, &fault);

  if (work->outcome->verdict.grade > KARAT_GRADE_EXACT && sound) {
    work->outcome->placement = karat_describe_placement(&work->placements.at[work->worst],
                                                        &work->call, work->outcome->kernel);
  }

  GString *printed = session->process.printed;
  karat_process_drain(&session->process);
  if (printed->len > 0) work->outcome->printed = g_strdup(printed->str);
  g_string_truncate(printed, 0);
  return true;
}

bool karat_session_try(karat_session *session, const karat_case *tested, karat_outcome *outcome,
                       GError **error) {
  *outcome = (karat_outcome){.kernel = karat_find_kernel(&session->port, &tested->call),
                             .paths = g_ptr_array_new_with_free_func(g_free)};
  if (!outcome->kernel) {
    outcome->verdict = karat_verdict_new(KARAT_GRADE_UNSUPPORTED);
    return true;
  }
  outcome->plans = session->port.functions[outcome->kernel - session->port.kernels].plans;
  if (!session->process.pid) {
    karat_port_info again;
    if (!start(session, &again, error)) {
      g_prefix_error(error, "cannot start it again: ");
      return false;
    }
  }
  trial work = {.outcome = outcome};
  karat_case_build(tested, &work.call);
  const bool judged = run_trial(session, tested, &work, error);
  karat_call_release(&work.call);
  return judged;
}
