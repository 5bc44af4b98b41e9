// The search for a smaller case that fails in the same way.
#ifndef KARAT_CONFORMANCE_DIAGNOSIS_SHRINK_H_
#define KARAT_CONFORMANCE_DIAGNOSIS_SHRINK_H_

#include "conformance/diagnosis/clues.h"
#include "conformance/driver/session.h"

// Whether what a finding says is true of a failure.
typedef bool (*karat_claim)(karat_judged_case *failure, void *context);

// One that has the same grade and rule, of which the claim holds, and that fails so in a new
// worker; or else the failure itself. Release it with karat_judged_case_unref().
karat_judged_case *karat_shrink(karat_judged_case *failure, karat_claim claim, void *context,
                                karat_session *session);

#endif  // KARAT_CONFORMANCE_DIAGNOSIS_SHRINK_H_
