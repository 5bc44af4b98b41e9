// A port under test. Its worker is started again whenever a case has cost it.
#ifndef KARAT_CONFORMANCE_DRIVER_SESSION_H_
#define KARAT_CONFORMANCE_DRIVER_SESSION_H_

#include "conformance/cases/case.h"
#include "conformance/driver/target.h"
#include "conformance/judge/judge.h"

typedef struct karat_session karat_session;

// What became of one case.
typedef struct karat_outcome {
  karat_verdict verdict;
  const karat_kernel *kernel;  // NULL if the port has none for it.
  bool plans;                  // Whether that kernel has a `plan`.
  char *placement;             // The one that the verdict is about, unless it is exact.
  GPtrArray *paths;            // The distinct code paths that the port named.
  char *printed;               // NULL if nothing.
} karat_outcome;

void karat_outcome_clear(karat_outcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(karat_outcome, karat_outcome_clear)

// `timeout` is in seconds, for each run of a kernel. NULL on error.
karat_session *karat_session_open(const karat_target *target, double timeout, GError **error);
void karat_session_close(karat_session *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(karat_session, karat_session_close)

const karat_port_info *karat_session_port(const karat_session *session);

// False only if the run cannot go on. Clear the outcome afterwards in either case.
bool karat_session_try(karat_session *session, const karat_case *tested, karat_outcome *outcome,
                       GError **error);

#endif  // KARAT_CONFORMANCE_DRIVER_SESSION_H_
