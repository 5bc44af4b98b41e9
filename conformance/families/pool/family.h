// The pool family, and the members of its definition.
#ifndef KARAT_CONFORMANCE_FAMILIES_POOL_FAMILY_H_
#define KARAT_CONFORMANCE_FAMILIES_POOL_FAMILY_H_

#include "conformance/generator/family.h"

extern const karat_family_def karat_pool_family;

void karat_list_pool_cases(karat_sink *sink);
void karat_list_pool_sizes(karat_sink *sink);
void karat_list_pool_pairs(karat_sink *sink);
void karat_list_large_pool(karat_sink *sink);
void karat_enumerate_pool(karat_sink *sink);
void karat_list_huge_pool(karat_sink *sink);
void karat_draw_pool(karat_sink *sink, karat_op op, karat_rng *rng);
void karat_draw_large_pool(karat_sink *sink, karat_op op, karat_rng *rng);
void karat_vary_pool(karat_sink *sink, const karat_call *planned);
bool karat_bound_pool(karat_comparison *comparison);
void karat_list_typical_pool(karat_sink *sink);
void karat_list_typical_large_pool(karat_sink *sink);
bool karat_shift_pool(karat_call *call, int axis, int64_t change);
void karat_list_pool_workloads(karat_workloads *all);
extern const karat_layer_text karat_pool_layers[];
extern const karat_clue karat_pool_clues[];
extern const karat_convention karat_pool_conventions[];

#endif  // KARAT_CONFORMANCE_FAMILIES_POOL_FAMILY_H_
