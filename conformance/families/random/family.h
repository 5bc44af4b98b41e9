// The random family, and the members of its definition.
#ifndef KARAT_CONFORMANCE_FAMILIES_RANDOM_FAMILY_H_
#define KARAT_CONFORMANCE_FAMILIES_RANDOM_FAMILY_H_

#include "conformance/generator/family.h"

extern const karat_family_def karat_random_family;

void karat_list_block_cases(karat_sink *sink);
void karat_list_fill_cases(karat_sink *sink);
void karat_list_random_sizes(karat_sink *sink);
void karat_list_large_random(karat_sink *sink);
void karat_enumerate_random(karat_sink *sink);
void karat_list_huge_random(karat_sink *sink);
void karat_draw_random(karat_sink *sink, karat_op op, karat_rng *rng);
void karat_draw_large_random(karat_sink *sink, karat_op op, karat_rng *rng);
void karat_vary_random(karat_sink *sink, const karat_call *planned);
void karat_complete_random(karat_call *call);
bool karat_bound_random(karat_comparison *comparison);
void karat_list_typical_random(karat_sink *sink);
void karat_list_typical_large_random(karat_sink *sink);
void karat_list_random_workloads(karat_workloads *all);
extern const karat_layer_text karat_random_layers[];
extern const karat_clue karat_random_clues[];
extern const karat_convention karat_random_conventions[];

#endif  // KARAT_CONFORMANCE_FAMILIES_RANDOM_FAMILY_H_
