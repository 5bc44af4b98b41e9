// What the planted port selects from its input.
#ifndef KARAT_CONFORMANCE_FAMILIES_SLICE_PLANTED_KERNEL_H_
#define KARAT_CONFORMANCE_FAMILIES_SLICE_PLANTED_KERNEL_H_

#include "reference/slice/selection.h"

karat_status karat_planted_select(karat_call *call, karat_selection *selection);
karat_status karat_planted_plan_slice(karat_call *call);

#endif  // KARAT_CONFORMANCE_FAMILIES_SLICE_PLANTED_KERNEL_H_
