#include "conformance/driver/recovery.h"

#include "conformance/suite/walk.h"

#define RESTARTS_WITHOUT_CONTROL 8
#define MOST_CONTROL_BYTES 16384

void karat_recovery_clear(karat_recovery *recovery) {
  for (karat_op op = 0; op < karat_op_count(); op++) {
    g_clear_pointer(&recovery->ops[op].passed, g_free);
    g_clear_pointer(&recovery->ops[op].control, karat_trial_free);
  }
}

void karat_recovery_note(karat_recovery *recovery, const karat_trial *trial,
                         const karat_outcome *outcome) {
  const karat_case *tested = karat_trial_case(trial);
  const karat_op op = tested->call.op;
  recovery->ops[op].failures += outcome->gave_up;
  // A view takes no work on the device.
  karat_status status;
  const karat_call *expected = karat_trial_expected(trial, &status);
  if (recovery->ops[op].passed || !outcome->computed || !expected || expected->view >= 0 ||
      outcome->verdict.grade > KARAT_GRADE_BOUNDED || tested->long_loop ||
      karat_trial_bytes(trial) > MOST_CONTROL_BYTES)
    return;
  recovery->ops[op].passed = g_strdup(tested->id);
  recovery->ops[op].kernel = outcome->kernel;
}

static bool is_power_of(unsigned base, unsigned number) {
  while (number > 1 && number % base == 0) number /= base;
  return number == 1;
}

// Now and then even with a control, which may be a case that does not use the device.
bool karat_recovery_wants_restart(const karat_recovery *recovery, karat_op op) {
  const unsigned failures = recovery->ops[op].failures;
  if (!recovery->starts_slowly) return true;
  if (recovery->ops[op].passed) return is_power_of(8, failures);
  return failures <= RESTARTS_WITHOUT_CONTROL || is_power_of(2, failures);
}

static bool make_control(const karat_case *passed, void *context) {
  karat_recovery *recovery = context;
  const karat_op op = passed->call.op;
  recovery->ops[op].control = karat_trial_new(passed, recovery->ops[op].kernel, true);
  return false;
}

karat_trial *karat_recovery_control(karat_recovery *recovery, karat_op op) {
  char *filters[] = {recovery->ops[op].passed, NULL};
  if (filters[0] && !recovery->ops[op].control)
    karat_walk_cases(&(karat_choice){.depth = KARAT_FULL, .filters = filters}, make_control,
                     recovery);
  return recovery->ops[op].control;
}
