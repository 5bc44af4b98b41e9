// The placements that a case is run in (docs/cases.md).
#ifndef KARAT_CONFORMANCE_DRIVER_PLACEMENTS_H_
#define KARAT_CONFORMANCE_DRIVER_PLACEMENTS_H_

#include "conformance/cases/case.h"
#include "conformance/wire/messages.h"

// `planned` is the case's call after karat_plan(), or NULL if that refuses it.
karat_placements karat_placements_for(const karat_case *tested, const karat_call *planned,
                                      const karat_kernel *kernel, bool no_guard_pages);

// The rule that only a placement with strides, or one in place, can break. NULL for any other.
const char *karat_rule_of_placement(const karat_placement *placement);
void karat_add_rules_of_placements(karat_case *tested, const karat_placements *placements);

// What a placement tests, beside the call.
typedef enum karat_aspect {
  KARAT_MISALIGNED_INPUT,
  KARAT_MISALIGNED_OUTPUT,
  KARAT_ONE_THREAD,
  KARAT_SEVERAL_THREADS,
  KARAT_WITH_OPTIONAL,
  KARAT_WITHOUT_OPTIONAL,
  KARAT_END_GUARD,
  KARAT_START_GUARD,
  KARAT_WITH_STRIDES,
  KARAT_IN_PLACE,
  KARAT_ASPECT_COUNT
} karat_aspect;

extern const char *const karat_aspect_names[KARAT_ASPECT_COUNT];

// A bit for each that it has.
unsigned karat_aspects_of(const karat_placement *placement, const karat_call *planned,
                          const karat_kernel *kernel);

char *karat_describe_placement(const karat_placement *placement, const karat_call *call,
                               const karat_kernel *kernel);
char *karat_describe_threads(const karat_placement *placement);

#endif  // KARAT_CONFORMANCE_DRIVER_PLACEMENTS_H_
