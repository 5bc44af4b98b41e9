// The families that Karat has. Outside their folders, the harness knows an operation only from
// here.
#ifndef KARAT_CONFORMANCE_SUITE_REGISTRY_H_
#define KARAT_CONFORMANCE_SUITE_REGISTRY_H_

#include "conformance/generator/family.h"

// In the order of karat_family, up to a NULL. An incomplete family ends the process.
const karat_family_def *const *karat_families(void);

// It comes after the others, once a user's operations have been loaded.
void karat_register_user_family(const karat_family_def *family);

// What a list of families lacks, or NULL. Free the text with g_free().
char *karat_find_omission(const karat_family_def *const *families);

static inline const karat_family_def *karat_family_of(karat_op op) {
  return karat_families()[karat_ops[op].family];
}

static inline const karat_op_def *karat_def_of(karat_op op) {
  return karat_def_in(karat_family_of(op), op);
}

static inline const karat_op_rules *karat_rules_of(karat_op op) { return &karat_def_of(op)->rules; }

// See `parts` in karat_op_def. This is never NULL.
const karat_op *karat_parts_of(karat_op op);

// What a person calls the dimensions of the first input, and of an output.
karat_axes karat_input_axes(const karat_call *call);
karat_axes karat_output_axes(const karat_call *call, int output);

// Whether a parameter, an extent, a tensor's size or the family's `reach` is too large for 32 bits.
bool karat_needs_64_bits(const karat_call *call);

#endif  // KARAT_CONFORMANCE_SUITE_REGISTRY_H_
