#include "conformance/generator/family.h"

const karat_op_def *karat_def_in(const karat_family_def *family, karat_op op) {
  for (const karat_op_def *def = family->ops; def->rules.shape; def++) {
    if (def->op == op) return def;
  }
  return NULL;
}

const karat_family_def *karat_family_among(const karat_family_def *const *families, karat_op op) {
  while (*families && (*families)->id != karat_ops[op].family) families++;
  return *families;
}

bool karat_has_long_loop(const karat_family_def *family, const karat_call *planned) {
  const double steps =
      karat_size_without_zeros(&planned->outputs[0]) * (family->taps ? family->taps(planned) : 1);
  return MAX(steps, karat_size_without_zeros(&planned->inputs[0])) > 0x1p28;
}
