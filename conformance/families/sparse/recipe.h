// A case of a sparse operation.
#ifndef KARAT_CONFORMANCE_FAMILIES_SPARSE_RECIPE_H_
#define KARAT_CONFORMANCE_FAMILIES_SPARSE_RECIPE_H_

#include "conformance/cases/landmarks.h"
#include "conformance/families/sparse/family.h"
#include "conformance/families/sparse/indices.h"

// Each has no rows yet. The first has the default order, the second f32 values, and the third is a
// sparse_to_dense without validation.
karat_case karat_sparse_case(karat_op op, int64_t dtype, karat_list shape);
karat_case karat_ordered_case(karat_op op, karat_list shape, karat_list order);
karat_case karat_unchecked_case(int64_t dtype, karat_list shape);

karat_case karat_with_rows(karat_case entries, int64_t rows);

void karat_emit_sparse(karat_sink *sink, karat_case entries, int64_t rows,
                       karat_index_recipe recipe);

// The same, with landmarks among the values, and one as the default.
void karat_emit_sparse_with_landmarks(karat_sink *sink, karat_case entries, int64_t rows,
                                      karat_index_recipe recipe, karat_landmark fallback);

// For a case that has its rows already. `data` names them in the id.
void karat_emit_sparse_as(karat_sink *sink, const karat_case *entries, const char *data);

#endif  // KARAT_CONFORMANCE_FAMILIES_SPARSE_RECIPE_H_
