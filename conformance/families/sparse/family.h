// The sparse family, and the members of its definition.
#ifndef KARAT_CONFORMANCE_FAMILIES_SPARSE_FAMILY_H_
#define KARAT_CONFORMANCE_FAMILIES_SPARSE_FAMILY_H_

#include "conformance/generator/family.h"

extern const karat_family_def karat_sparse_family;

void karat_list_sparse_cases(karat_sink *sink);
void karat_list_sparse_sizes(karat_sink *sink);
void karat_list_sparse_pairs(karat_sink *sink);
void karat_list_large_sparse(karat_sink *sink);
void karat_enumerate_sparse(karat_sink *sink);
void karat_list_huge_sparse(karat_sink *sink);
void karat_draw_sparse(karat_sink *sink, karat_op op, karat_rng *rng);
void karat_draw_large_sparse(karat_sink *sink, karat_op op, karat_rng *rng);
void karat_vary_sparse(karat_sink *sink, const karat_call *planned);
void karat_complete_sparse(karat_call *call);
void karat_list_typical_sparse(karat_sink *sink);
void karat_list_typical_large_sparse(karat_sink *sink);
void karat_list_sparse_workloads(karat_workloads *all);
bool karat_fill_sparse_workload(karat_call *call, int input, karat_rng *rng);
extern const karat_layer_text karat_sparse_layers[];
extern const karat_clue karat_sparse_clues[];
extern const karat_convention karat_sparse_conventions[];

#endif  // KARAT_CONFORMANCE_FAMILIES_SPARSE_FAMILY_H_
