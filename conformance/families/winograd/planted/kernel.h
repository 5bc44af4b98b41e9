// The planted port's transforms of one tile, by the spec's algorithm or another.
#ifndef KARAT_CONFORMANCE_FAMILIES_WINOGRAD_PLANTED_KERNEL_H_
#define KARAT_CONFORMANCE_FAMILIES_WINOGRAD_PLANTED_KERNEL_H_

#include "reference/winograd/tile.h"

typedef struct karat_method {
  karat_dtype storage;
  int step;             // Outputs a side.
  bool in_spec_order;   // Or as plain products of matrices.
  karat_transforms in;  // The arithmetic's type, B and A.
  karat_tile g;
} karat_method;

// `by_rows` is for the second version of the kernel.
karat_method karat_planted_method(const karat_call *call, bool by_rows);

karat_tile karat_planted_input(const karat_method *method, const karat_tile *d);
karat_tile karat_planted_filter(const karat_method *method, const karat_tile *g);
karat_tile karat_planted_output(const karat_method *method, const karat_tile *m, float bias);

// Rounds to a type, as this port does.
float karat_planted_round(karat_dtype type, float value);

#endif  // KARAT_CONFORMANCE_FAMILIES_WINOGRAD_PLANTED_KERNEL_H_
