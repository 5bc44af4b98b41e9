// The search for a smaller case that fails in the same way.
#ifndef KARAT_CONFORMANCE_DIAGNOSIS_SHRINK_H_
#define KARAT_CONFORMANCE_DIAGNOSIS_SHRINK_H_

#include "conformance/diagnosis/clues.h"
#include "conformance/driver/session.h"

// One that has the same grade and rule, shows the clue if there is one, and does so in a new
// worker; or else the failure itself. Release it with karat_specimen_unref().
karat_specimen *karat_shrink(karat_specimen *failure, const karat_clue *clue,
                             karat_session *session);

#endif  // KARAT_CONFORMANCE_DIAGNOSIS_SHRINK_H_
