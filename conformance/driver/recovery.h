// Whether a worker can go on after its port has returned KARAT_FAILED.
//
// A GPU that has faulted refuses all further work from that process, so the worker is normally
// started again. But an interpreter takes seconds to start, and a slip in a Python function fails
// thousands of cases. So such a worker is kept as long as it passes a control: a case of that
// operation that it has passed before.
#ifndef KARAT_CONFORMANCE_DRIVER_RECOVERY_H_
#define KARAT_CONFORMANCE_DRIVER_RECOVERY_H_

#include "conformance/driver/trial.h"

typedef struct karat_recovery {
  bool starts_slowly;
  struct {
    unsigned failures;
    char *passed;  // The control's id, once there is one.
    const karat_kernel *kernel;
    karat_trial *control;
  } ops[KARAT_MAX_OPS];
} karat_recovery;

void karat_recovery_clear(karat_recovery *recovery);

// Call this with every outcome.
void karat_recovery_note(karat_recovery *recovery, const karat_trial *trial,
                         const karat_outcome *outcome);

// After a failure: whether to start the worker again without trying a control.
bool karat_recovery_wants_restart(const karat_recovery *recovery, karat_op op);

// NULL if the port has not passed a suitable case yet.
karat_trial *karat_recovery_control(karat_recovery *recovery, karat_op op);

#endif  // KARAT_CONFORMANCE_DRIVER_RECOVERY_H_
