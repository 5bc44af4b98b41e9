// The layers of well-known models. The large cases and `karat bench` are both made from them.
#ifndef KARAT_CONFORMANCE_GENERATOR_LAYERS_H_
#define KARAT_CONFORMANCE_GENERATOR_LAYERS_H_

#include "conformance/generator/family.h"

typedef struct karat_layer {
  const char *name;
  karat_call call;  // Unplanned, and in the type that the model has.
} karat_layer;

const karat_layer *karat_layers_of(const karat_family_def *family, size_t *count);

// K11: every number of threads up to 8 divides this into whole cache lines. A multiple of it and
// one more leaves a remainder that no share's rounding takes in.
#define KARAT_EVEN_SHARES INT64_C(53760)

// So that every large case need not be run in every type: the first of so many types takes them
// all, and the others take turns.
static inline bool karat_has_turn(int64_t type, int64_t types, int64_t number) {
  return type == 0 || number % (types - 1) == type - 1;
}

#endif  // KARAT_CONFORMANCE_GENERATOR_LAYERS_H_
