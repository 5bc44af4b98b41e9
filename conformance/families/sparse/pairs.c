// K12: conditions in pairs, since a fast path has several and a fault may lie where they meet.
#include "conformance/generator/pairs.h"

#include "conformance/families/sparse/recipe.h"

#define MOST_COORDINATES 5000

// A dense output has at least twice as many places as there are rows.
static karat_list shape_of(karat_op op, int64_t rank, int64_t rows, karat_row row) {
  karat_list shape = {.length = rank};
  const int64_t wide = INT64_C(1) << KARAT_FACTOR(row, 2, 0, 0, 0, 15, 20, 30, 31, 33, 45, 62);
  for (int64_t dim = 0; dim < rank; dim++) shape.at[dim] = 2;
  for (int64_t i = row.number; karat_element_count(&(karat_tensor){.shape = shape}) < 2 * rows; i++)
    shape.at[i % rank] += shape.at[i % rank] / 2;
  if (op != KARAT_SPARSE_TO_DENSE) shape.at[karat_level_of(row, 3, 11) % rank] += wide;
  return shape;
}

static karat_index_recipe recipe_of(const karat_case *entries, int64_t rows, karat_row row) {
  const karat_sparse_params *params = &entries->call.params.sparse;
  karat_index_recipe recipe = {0};
  const bool checks = entries->call.op == KARAT_SPARSE_VALIDATE || params->validate_indices;
  if (!checks)
    recipe.disorder =
        (karat_disorder)karat_level_of(row, 5, entries->call.op == KARAT_SPARSE_REORDER ? 6 : 5);
  // A sort gets its ties from this too, in input that is otherwise in order or in reverse.
  const int64_t kind =
      checks ? KARAT_FACTOR(row, 6, KARAT_NO_DEFECT, KARAT_NO_DEFECT, KARAT_MINUS_ONE,
                            KARAT_THE_EXTENT, KARAT_THE_EXTENT, KARAT_PLUS_2_32, KARAT_BIT_31,
                            KARAT_REPEAT, KARAT_REPEAT, KARAT_SWAP, KARAT_SWAP)
             : KARAT_FACTOR(row, 6, KARAT_NO_DEFECT, KARAT_REPEAT, KARAT_REPEAT, KARAT_SWAP,
                            KARAT_THE_EXTENT);
  const int64_t seam = INT64_C(1) << (g_bit_storage((gulong)rows - 1) - 1),
                last_axis = params->shape.length - 1;
  const int64_t place = KARAT_FACTOR(row, 7, kind >= KARAT_REPEAT, seam, seam, rows / 2, rows - 1);
  recipe.defects[0] = (karat_defect){(karat_defect_kind)kind, place,
                                     KARAT_FACTOR(row, 8, 0, last_axis / 2, last_axis)};
  return recipe;
}

static void emit_row(karat_sink *sink, karat_op op, karat_dtype dtype, karat_row row) {
  const int64_t rank = KARAT_FACTOR(row, 0, 1, 1, 2, 2, 2, 2, 3, 3, 4, 5, 10);
  const int64_t rows = MIN(KARAT_FACTOR(row, 1, 2, 5, 8, 13, 24, 33, 70, 130, 300, 1100, 2500),
                           MOST_COORDINATES / rank);
  const karat_list shape = shape_of(op, rank, rows, row);
  const int64_t mode = karat_level_of(row, 4, 4);
  karat_case entries = op == KARAT_SPARSE_TO_DENSE && mode % 2
                           ? karat_unchecked_case(dtype, shape)
                           : karat_sparse_case(op, dtype, shape);
  karat_list *order = &entries.call.params.sparse.order;
  for (int64_t i = 0; i < order->length && mode >= 2; i++)
    order->at[i] = mode == 2 ? rank - 1 - i : (i + 1) % rank;
  karat_emit_sparse(sink, entries, rows, recipe_of(&entries, rows, row));
}

void karat_list_sparse_pairs(karat_sink *sink) {
  KARAT_EACH(dtype, KARAT_F32, KARAT_F16, KARAT_U8, KARAT_F64, KARAT_I32, KARAT_I64) {
    for (karat_op op = KARAT_SPARSE_VALIDATE; op <= KARAT_SPARSE_REORDER; op++) {
      if (op == KARAT_SPARSE_VALIDATE && dtype > KARAT_F64)
        continue;  // It has no values, so three sets do.
      for (int64_t number = 0; number < KARAT_PAIR_ROWS && karat_sink_wants_op(sink, op); number++)
        emit_row(sink, op, (karat_dtype)dtype, (karat_row){number, (uint64_t)dtype});
    }
    // As many entries as places, which fill the output only if none is a duplicate.
    KARAT_EACH(rows, 34, 35, 36)
    karat_emit_sparse(sink, karat_unchecked_case(dtype, KARAT_LIST(5, 7)), rows,
                      (karat_index_recipe){.disorder = KARAT_DUPLICATES});
  }
  // K1: more rows than 16 bits count, in the usual type too.
  karat_emit_sparse(sink, karat_sparse_case(KARAT_SPARSE_REORDER, KARAT_F32, KARAT_LIST(200003)),
                    66001, (karat_index_recipe){.disorder = KARAT_DESCENDING});
}
