#ifndef KARAT_CONFORMANCE_FAMILIES_NORM_PLANTED_LAYER_NORM_H_
#define KARAT_CONFORMANCE_FAMILIES_NORM_PLANTED_LAYER_NORM_H_

#include "karat/port.h"

// The row of this number.
void karat_planted_layer_norm(karat_call *call, int64_t number, int64_t width);

#endif  // KARAT_CONFORMANCE_FAMILIES_NORM_PLANTED_LAYER_NORM_H_
