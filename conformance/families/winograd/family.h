// The Winograd family, and the members of its definition.
#ifndef KARAT_CONFORMANCE_FAMILIES_WINOGRAD_FAMILY_H_
#define KARAT_CONFORMANCE_FAMILIES_WINOGRAD_FAMILY_H_

#include "conformance/generator/family.h"

extern const karat_family_def karat_winograd_family;

void karat_list_winograd_cases(karat_sink *sink);
void karat_list_winograd_sizes(karat_sink *sink);
void karat_list_winograd_pairs(karat_sink *sink);
void karat_list_large_winograd(karat_sink *sink);
void karat_enumerate_winograd(karat_sink *sink);
void karat_list_huge_winograd(karat_sink *sink);
void karat_draw_winograd(karat_sink *sink, karat_op op, karat_rng *rng);
void karat_draw_large_winograd(karat_sink *sink, karat_op op, karat_rng *rng);
void karat_vary_winograd(karat_sink *sink, const karat_call *planned);
void karat_complete_winograd(karat_call *call);
bool karat_bound_winograd(karat_comparison *comparison);
void karat_list_typical_winograd(karat_sink *sink);
void karat_list_typical_large_winograd(karat_sink *sink);
bool karat_shift_winograd(karat_call *call, int axis, int64_t change);
void karat_list_winograd_workloads(karat_workloads *all);
extern const karat_layer_text karat_winograd_layers[];
extern const karat_clue karat_winograd_clues[];
extern const karat_convention karat_winograd_conventions[];

// The call of a workload, not yet planned. On `count` square images with a pad of 1, or on `count`
// filters. A convolution keeps its channels.
karat_call karat_winograd_call(karat_op op, karat_dtype dtype, int64_t count, int64_t side,
                               int64_t channels);

#endif  // KARAT_CONFORMANCE_FAMILIES_WINOGRAD_FAMILY_H_
