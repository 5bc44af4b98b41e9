// Checks the reference against the committed digests (docs/contributing.md), so that a miscompiled
// or changed reference cannot pass or fail anyone.
#ifndef KARAT_CONFORMANCE_SUITE_GOLDENS_H_
#define KARAT_CONFORMANCE_SUITE_GOLDENS_H_

#include "conformance/base/error.h"
#include "conformance/suite/walk.h"
#include "conformance/wire/messages.h"

// Runs the reference on a built case, as karat_expect() does, and checks the result. A huge or
// fresh case has no golden, so for one of those it checks the operation's others.
bool karat_expect_golden(const karat_case *built, karat_call *call, karat_status *status,
                         GError **error);

bool karat_has_golden(const karat_case *tested);

// If a result has the digest of the case's golden, it is what the reference would compute. The
// built call then gets a copy of it, as if from karat_expect(), and the reference need not run.
bool karat_adopt_result(const karat_case *built, karat_call *call, const karat_result *result);

// Checks the reference on an operation's small cases, once in a process. For judging other calls.
bool karat_check_reference(karat_op op, GError **error);

#endif  // KARAT_CONFORMANCE_SUITE_GOLDENS_H_
