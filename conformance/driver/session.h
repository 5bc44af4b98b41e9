// A port under test. Its worker is started again whenever a case has cost it.
#ifndef KARAT_CONFORMANCE_DRIVER_SESSION_H_
#define KARAT_CONFORMANCE_DRIVER_SESSION_H_

#include "conformance/driver/target.h"
#include "conformance/driver/trial.h"
#include "conformance/suite/walk.h"

typedef struct karat_session karat_session;

typedef struct karat_settings {
  double timeout;  // In seconds, for each run of a kernel.
  bool no_guard_pages;
  double memory;  // In bytes. A huge case that needs more is unsupported.
  // Globs, or NULL. A crash or a breach does not keep these cases from their other placements.
  char **thorough;
} karat_settings;

// NULL on error. The thread that opens a session, or starts its worker again, must outlive it.
karat_session *karat_session_open(const karat_target *target, karat_settings settings,
                                  GError **error);
void karat_session_close(karat_session *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(karat_session, karat_session_close)

const karat_port_info *karat_session_port(const karat_session *session);

// The SHA-256 of the port's library, or of the worker that it is linked into, as the worker would
// load it now. NULL if unknown. No case may be waiting.
char *karat_session_digest(karat_session *session);

// How often the connection was lost in a case that then ran to its end.
int karat_session_drops(const karat_session *session);

// While it is skipped, no case of this operation is sent.
void karat_session_skip(karat_session *session, karat_op op, bool skipped);

// Each of these is false only if the run cannot go on. Clear an outcome afterwards in either case.

bool karat_session_try(karat_session *session, const karat_case *tested, karat_outcome *outcome,
                       GError **error);

// The same in two steps, of which the second may be repeated, in any session.
karat_trial *karat_session_prepare(const karat_session *session, const karat_case *tested);
bool karat_session_run(karat_session *session, karat_trial *work, karat_outcome *outcome,
                       GError **error);

// For a call that is no case of the suite, and has its inputs' data.
karat_trial *karat_session_prepare_call(const karat_session *session, const karat_call *call);

// Runs and judges such a call once. `output` gets the port's first output, whose data is to be
// freed, and is NULL if the port has given none.
bool karat_session_compute(karat_session *session, const karat_call *call,
                           karat_placement placement, karat_outcome *outcome, karat_tensor *output,
                           GError **error);

// Takes the trial and the outcome over. Returning false ends the run.
typedef bool (*karat_receiver)(karat_trial *work, karat_outcome outcome, void *context);

// The same for a stream of cases, which are sent ahead of their answers. Outcomes come in order,
// from this call or a later one, and the last ones from karat_session_drain().
bool karat_session_feed(karat_session *session, const karat_case *tested, karat_receiver receive,
                        void *context, GError **error);
bool karat_session_drain(karat_session *session, karat_receiver receive, void *context,
                         GError **error);

// Drops the cases that were fed and have no outcome yet. The next case gets a new worker.
void karat_session_reset(karat_session *session);

// Leaves a case's tensors in the worker, and times rounds on them. After an error in a round the
// worker is gone, until the next case.
bool karat_session_stage(karat_session *session, karat_trial *work, GError **error);
bool karat_session_time(karat_session *session, karat_timed_round *round, GError **error);

#endif  // KARAT_CONFORMANCE_DRIVER_SESSION_H_
