// GEN-12: whether a row keeps its bits when its call is repeated, or its batch changes.
#ifndef KARAT_CONFORMANCE_DRIVER_INVARIANCE_H_
#define KARAT_CONFORMANCE_DRIVER_INVARIANCE_H_

#include "conformance/driver/session.h"

// Runs parts of a case that has `batched_inputs` and has passed, and adds what they show to its
// outcome. False only if the run cannot go on.
bool karat_check_invariance(karat_session *session, const karat_trial *work, karat_outcome *outcome,
                            GError **error);

#endif  // KARAT_CONFORMANCE_DRIVER_INVARIANCE_H_
