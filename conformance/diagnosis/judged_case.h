// A case that has been judged, with all that a diagnosis may want to look at or run again.
#ifndef KARAT_CONFORMANCE_DIAGNOSIS_JUDGED_CASE_H_
#define KARAT_CONFORMANCE_DIAGNOSIS_JUDGED_CASE_H_

#include "conformance/driver/trial.h"
#include "conformance/suite/case_file.h"
#include "conformance/suite/registry.h"

typedef struct karat_judged_case {
  char *id;
  // With the spec's result. A huge case has no data, and a file's call may have only its inputs'.
  const karat_call *call;
  karat_status status;
  double elements;  // See karat_elements_of().
  karat_outcome outcome;
  karat_narrowing narrowing;  // As it was declared.
  // If a waiver may cover it once its cause is known: which ones may, as any interned text; and a
  // number by which the run knows it.
  const char *waivable;
  guint ticket;
  // It has one of these.
  karat_trial *trial;
  karat_case_file *file;
  karat_call *planned;  // For a huge case.
} karat_judged_case;

// Takes both over.
karat_judged_case *karat_judged_case_of_trial(karat_trial *trial, karat_outcome outcome);

// Judges a file that has been read, and takes it over. NULL if the reference runs out of memory.
karat_judged_case *karat_judged_case_of_file(const char *path, karat_case_file *file,
                                             karat_allowances declared);

static inline karat_judged_case *karat_judged_case_ref(karat_judged_case *judged) {
  return g_atomic_rc_box_acquire(judged);
}
void karat_judged_case_unref(void *judged);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(karat_judged_case, karat_judged_case_unref)

static inline bool karat_is_huge(const karat_judged_case *judged) { return judged->planned; }

// Whether running it again takes next to no time.
bool karat_is_handy(const karat_judged_case *judged);

// The output that the verdict's `wrong` is about: the spec's, and the port's.
static inline const karat_tensor *karat_expected_of(const karat_judged_case *judged) {
  return &judged->call->outputs[judged->outcome.verdict.wrong_output];
}
static inline const karat_tensor *karat_got_of(const karat_judged_case *judged) {
  return &judged->outcome.result->outputs[judged->outcome.verdict.wrong_output];
}

// Runs a case or a file's call in one placement, with or without its earlier call. False if that
// cannot be done. Clear the outcome afterwards in either case.
typedef struct karat_session karat_session;
bool karat_judged_case_run(const karat_judged_case *judged, karat_session *session,
                           karat_placement placement, bool with_earlier, karat_outcome *outcome);

// The conventions that explain its failure in every placement, if any do.
karat_convention_set karat_conventions_of(karat_judged_case *failure);

// The same for all calls that a port gave up with one message, and NULL for any other failure.
const char *karat_exception_of(const karat_judged_case *failure);

// Whether both have a result, and the same one. All computed NaNs are alike.
bool karat_same_results(const karat_call *call, const karat_outcome *a, const karat_outcome *b);

#endif  // KARAT_CONFORMANCE_DIAGNOSIS_JUDGED_CASE_H_
