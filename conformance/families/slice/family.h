// The slice family, and the members of its definition.
#ifndef KARAT_CONFORMANCE_FAMILIES_SLICE_FAMILY_H_
#define KARAT_CONFORMANCE_FAMILIES_SLICE_FAMILY_H_

#include "conformance/generator/family.h"

extern const karat_family_def karat_slice_family;

void karat_list_slice_cases(karat_sink *sink);
void karat_list_strided_slice_cases(karat_sink *sink);
void karat_list_slice_sizes(karat_sink *sink);
void karat_list_slice_pairs(karat_sink *sink);
void karat_list_large_slice(karat_sink *sink);
void karat_enumerate_slice(karat_sink *sink);
void karat_list_huge_slice(karat_sink *sink);
void karat_draw_slice(karat_sink *sink, karat_op op, karat_rng *rng);
void karat_draw_large_slice(karat_sink *sink, karat_op op, karat_rng *rng);
void karat_vary_slice(karat_sink *sink, const karat_call *planned);
void karat_list_typical_slice(karat_sink *sink);
void karat_list_typical_large_slice(karat_sink *sink);
bool karat_shift_slice(karat_call *call, int axis, int64_t change);
void karat_list_slice_workloads(karat_workloads *all);
extern const karat_layer_text karat_slice_layers[];
extern const karat_clue karat_slice_clues[];
extern const karat_convention karat_slice_conventions[];

// The call of a workload, not yet planned. `size` elements of f32 from `begin` on, of each row.
karat_call karat_rows_call(int64_t rows, int64_t width, int64_t begin, int64_t size);

#endif  // KARAT_CONFORMANCE_FAMILIES_SLICE_FAMILY_H_
