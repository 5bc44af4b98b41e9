// The placements that a case is run in (docs/harness.md).
#ifndef KARAT_CONFORMANCE_DRIVER_PLACEMENTS_H_
#define KARAT_CONFORMANCE_DRIVER_PLACEMENTS_H_

#include "conformance/cases/case.h"
#include "conformance/wire/messages.h"

// `planned` is the case's call after karat_plan(), or NULL if that refuses it.
karat_placements karat_placements_for(const karat_case *tested, const karat_call *planned,
                                      const karat_kernel *kernel, bool no_guard_pages);

char *karat_describe_placement(const karat_placement *placement, const karat_call *call,
                               const karat_kernel *kernel);
char *karat_describe_threads(const karat_placement *placement);

#endif  // KARAT_CONFORMANCE_DRIVER_PLACEMENTS_H_
