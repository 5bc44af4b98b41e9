// The typical calls, from which those with a history are made.
#include "conformance/families/sparse/recipe.h"

void karat_list_typical_sparse(karat_sink *sink) {
  KARAT_EACH(dtype, KARAT_SIZED_TYPES) {
    for (karat_op op = KARAT_SPARSE_VALIDATE; op <= KARAT_SPARSE_REORDER; op++) {
      karat_emit_sparse(
          sink, karat_sparse_case(op, dtype, KARAT_LIST(13, 17)), 37,
          (karat_index_recipe){.disorder =
                                   op == KARAT_SPARSE_REORDER ? KARAT_SHUFFLED : KARAT_ASCENDING});
    }
  }
}

void karat_list_typical_large_sparse(karat_sink *sink) {
  for (karat_op op = KARAT_SPARSE_VALIDATE; op <= KARAT_SPARSE_REORDER; op++) {
    const karat_disorder disorder = op == KARAT_SPARSE_REORDER ? KARAT_SHUFFLED : KARAT_ASCENDING;
    karat_emit_sparse(sink, karat_sparse_case(op, KARAT_F32, KARAT_LIST(257, 300)), 4200,
                      (karat_index_recipe){.disorder = disorder});
  }
}
