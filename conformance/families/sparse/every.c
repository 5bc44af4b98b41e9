// The complete enumerations of the sparse operations: every small matrix of indices.
#include "conformance/families/sparse/recipe.h"

static void fill_listed(const karat_case *self, karat_call *call, karat_rng *rng) {
  (void)rng;
  const karat_list *coordinates = self->recipe;
  for (int64_t i = 0; i < coordinates->length; i++)
    ((int64_t *)call->inputs[0].data)[i] = coordinates->at[i];
}

// All extents are equal. With a margin of 1, coordinates run from -1 to the extent.
static void list_matrices(karat_sink *sink, karat_case entries, int64_t most_rows, int64_t margin) {
  const karat_list *shape = &entries.call.params.sparse.shape;
  const int64_t radix = shape->at[0] + 2 * margin;
  if (entries.call.op == KARAT_SPARSE_VALIDATE || entries.call.params.sparse.validate_indices)
    karat_case_tests(&entries, "SPARSE-3 SPARSE-4 SPARSE-5 SPARSE-6");
  for (int64_t rows = 1; rows <= most_rows; rows++) {
    karat_list coordinates = {.length = rows * shape->length};
    karat_case sized = karat_with_rows(entries, rows);
    sized.fill = fill_listed;
    sized.recipe = &coordinates;
    int64_t total = 1;
    for (int64_t i = 0; i < coordinates.length; i++) total *= radix;
    for (int64_t code = 0; code < total; code++) {
      for (int64_t i = 0, rest = code; i < coordinates.length; i++, rest /= radix)
        coordinates.at[i] = rest % radix - margin;
      karat_emit_sparse_as(sink, &sized, KARAT_ITEMS(coordinates));
    }
  }
}

static void list_ordered(karat_sink *sink, karat_op op) {
  // A reorder does not look at bounds.
  const int64_t margin = op == KARAT_SPARSE_VALIDATE;
  list_matrices(sink, karat_sparse_case(op, KARAT_F32, KARAT_LIST(3)), 4, 1);
  for (int64_t first = 0; first < 2; first++)
    list_matrices(sink, karat_ordered_case(op, KARAT_LIST(2, 2), KARAT_LIST(first, 1 - first)),
                  margin ? 3 : 5, margin);
  for (int64_t code = 0; code < 6; code++) {
    const int64_t first = code / 2, step = code % 2 + 1;
    list_matrices(sink,
                  karat_ordered_case(op, KARAT_LIST(2, 2, 2),
                                     KARAT_LIST(first, (first + step) % 3, (first + 2 * step) % 3)),
                  2, 0);
  }
}

void karat_enumerate_sparse(karat_sink *sink) {
  KARAT_EACH(op, KARAT_SPARSE_VALIDATE, KARAT_SPARSE_REORDER) {
    if (karat_sink_enumerates(sink, (karat_op)op, "matrix")) list_ordered(sink, (karat_op)op);
  }
  if (!karat_sink_enumerates(sink, KARAT_SPARSE_TO_DENSE, "matrix")) return;
  KARAT_EACH(rank, 1, 2) {
    const karat_list shape = rank == 1 ? KARAT_LIST(3) : KARAT_LIST(2, 2);
    list_matrices(sink, karat_sparse_case(KARAT_SPARSE_TO_DENSE, KARAT_F32, shape), 5 - rank, 1);
    list_matrices(sink, karat_unchecked_case(KARAT_F32, shape), 5 - rank, 1);
  }
}
