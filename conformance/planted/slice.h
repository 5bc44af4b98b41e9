// What the planted port selects from its input.
#ifndef KARAT_CONFORMANCE_PLANTED_SLICE_H_
#define KARAT_CONFORMANCE_PLANTED_SLICE_H_

#include "reference/slice/selection.h"

karat_status karat_planted_select(karat_call *call, karat_selection *selection);

#endif  // KARAT_CONFORMANCE_PLANTED_SLICE_H_
