// One case on its way through a worker.
#ifndef KARAT_CONFORMANCE_DRIVER_TRIAL_H_
#define KARAT_CONFORMANCE_DRIVER_TRIAL_H_

#include "conformance/cases/case.h"
#include "conformance/driver/connection.h"
#include "conformance/driver/outcome.h"

typedef struct karat_trial karat_trial;

// Makes the inputs. `kernel` is NULL if the case will not be sent.
karat_trial *karat_trial_new(const karat_case *tested, const karat_kernel *kernel,
                             bool no_guard_pages);
void karat_trial_free(karat_trial *work);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(karat_trial, karat_trial_free)

// A copy, whose pointers are no longer good.
const karat_case *karat_trial_case(const karat_trial *work);

// Of its tensors, in the driver's memory.
size_t karat_trial_bytes(const karat_trial *work);

// The call with the spec's result, once that is known. NULL for a huge case.
const karat_call *karat_trial_expected(const karat_trial *work, karat_status *status);

// The call that is made first, or NULL.
const karat_call *karat_trial_earlier(const karat_trial *work);

// How it is run. An experiment may change that, though it cannot add an earlier call.
typedef struct karat_setup {
  karat_placements placements;
  bool has_earlier;
} karat_setup;
karat_setup karat_trial_setup(const karat_trial *work);
void karat_trial_set_up(karat_trial *work, const karat_setup *setup);

// A trial may be sent any number of times, and to any worker.
void karat_trial_send(karat_trial *work, karat_connection *worker);

// The first starts the reference, best while the port works, and the second waits for its result.
// For a port that claims to be exact, the reference runs only if the golden does not settle the
// matter, in karat_trial_finish(); so call the second after that too.
// Each is false only if the run cannot go on.
bool karat_trial_expect(karat_trial *work, GError **error);
bool karat_trial_await(karat_trial *work, GError **error);

typedef struct karat_patience {
  double timeout;  // For each placement.
  bool with_link;  // A lost connection is not held against the port.
} karat_patience;

typedef enum karat_ending {
  KARAT_ANSWERED,  // Or crashed.
  KARAT_TIMED_OUT,
  KARAT_LINK_LOST
} karat_ending;

// Adds what is seen to an outcome that has its kernel. The worker is stopped if the case has cost
// it.
karat_ending karat_trial_finish(karat_trial *work, karat_patience patience, karat_outcome *outcome);

// Whether a failure has kept the worker from later placements. They can be sent by themselves, and
// finished in their turn.
bool karat_trial_was_cut_short(const karat_trial *work);
void karat_trial_send_rest(karat_trial *work, karat_connection *worker);

// Sends the call to be timed.
void karat_trial_stage(karat_trial *work, karat_connection *worker);

// For a long loop that a port cannot get through. The spec does not ask it to skip what is empty or
// padding, or to need no memory for it.
#define KARAT_LOOP_TOO_LONG "the port needs time or memory for every empty row or padded tap"

#endif  // KARAT_CONFORMANCE_DRIVER_TRIAL_H_
