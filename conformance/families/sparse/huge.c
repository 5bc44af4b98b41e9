// Dense outputs and matrices of indices near 2^31 and 2^32.
#include "conformance/cases/huge.h"

#include <string.h>

#include "conformance/families/sparse/recipe.h"
#include "reference/element.h"

#define WIDTH 40009
#define PIECE_ROWS 65521

// Keeps the entries that lie in this piece of the output.
static void keep_entries(karat_call *piece, int64_t start, int64_t length) {
  karat_tensor *indices = &piece->inputs[0], *values = &piece->inputs[1];
  const int64_t rank = indices->shape.at[1];
  int64_t *rows = indices->data, kept = 0;
  for (int64_t row = 0; row < indices->shape.at[0]; row++) {
    if (rows[row * rank] < start || rows[row * rank] >= start + length) continue;
    memmove(&rows[kept * rank], &rows[row * rank], (size_t)rank * sizeof *rows);
    rows[kept * rank] -= start;
    if (kept < row) karat_move(values, kept, values, row);
    kept++;
  }
  indices->shape.at[0] = values->shape.at[0] = kept;
  piece->params.sparse.shape.at[0] = length;
}

// A matrix at every size limit, whose coordinates fit 32 bits; and a vector past the last one.
static void list_to_dense(karat_sink *sink, karat_dtype dtype) {
  static const karat_huge_layout matrix = {.outputs = {{.step = 29}}, .adjust = keep_entries};
  static const karat_huge_layout vector = {.outputs = {{.step = 1 << 20}}, .adjust = keep_entries};
  karat_size_limit limits[8];
  for (int i = 0, count = karat_size_limits_of(dtype, limits); i < count; i++) {
    const karat_list shape = KARAT_LIST(karat_rows_at(limits[i], WIDTH), WIDTH);
    karat_case entries =
        karat_with_rows(karat_sparse_case(KARAT_SPARSE_TO_DENSE, dtype, shape), 1009);
    if ((limits[i].over || dtype == KARAT_U8) && karat_case_make_huge(&entries, &matrix))
      karat_emit_sparse(sink, entries, 1009, (karat_index_recipe){0});
    entries =
        karat_with_rows(karat_unchecked_case(dtype, KARAT_LIST(limits[i].limit + WIDTH)), 1009);
    if (i == count - 1 && karat_case_make_huge(&entries, &vector))
      karat_emit_sparse(sink, entries, 1009, (karat_index_recipe){.disorder = KARAT_SHUFFLED});
  }
}

// The first column counts the rows; for a reorder, those of each piece come in another order.
static void fill_counting(const karat_case *self, karat_call *call, karat_rng *rng) {
  (void)self;
  const int64_t rank = call->inputs[0].shape.at[1];
  int64_t *indices = call->inputs[0].data;
  for (int64_t i = 0; i < karat_element_count(&call->inputs[0]); i++) {
    const int64_t place =
        call->op == KARAT_SPARSE_REORDER ? i / rank * 1009 % PIECE_ROWS : i / rank;
    indices[i] = i % rank ? karat_rng_below(rng, 7) : place;
  }
}

static void emit_counting(karat_sink *sink, karat_op op, int64_t rank, karat_size_limit limit,
                          bool spoiled) {
  const int64_t rows = karat_rows_at(limit, rank);
  const karat_cut cut = {.step = PIECE_ROWS}, none = {0};
  const bool sorts = op == KARAT_SPARSE_REORDER;
  // Validation compares each row with the one before, so its pieces overlap.
  const karat_huge_layout scale = {
      .inputs = {{.step = PIECE_ROWS, .overlap = !sorts}, sorts ? cut : none},
      .outputs = {sorts ? cut : none, sorts ? cut : none},
      .rise = PIECE_ROWS,
      .has_last = spoiled,
      .last = -1};
  karat_list shape = {rank, {rows + PIECE_ROWS, 7, 7, 7, 7, 7, 7, 7}};
  karat_case entries = karat_with_rows(karat_sparse_case(op, KARAT_F32, shape), rows);
  entries.fill = fill_counting;
  if (spoiled) karat_case_tests(&entries, "SPARSE-4");
  if (karat_case_make_huge(&entries, &scale))
    karat_emit_sparse_as(sink, &entries, spoiled ? "counting+minus_one@last" : "counting");
}

void karat_list_huge_sparse(karat_sink *sink) {
  karat_size_limit limits[8];
  for (int i = 0, count = karat_size_limits_of(KARAT_I64, limits); i < count; i++) {
    for (int64_t rank = limits[i].over ? 1 : 2; rank <= (limits[i].over ? 3 : 2); rank++) {
      KARAT_EACH(spoiled, false, true)
      emit_counting(sink, KARAT_SPARSE_VALIDATE, rank, limits[i], spoiled);
    }
    emit_counting(sink, KARAT_SPARSE_REORDER, 8, limits[i], false);
  }
  KARAT_EACH(dtype, KARAT_U8, KARAT_F16, KARAT_F32, KARAT_F64)
  list_to_dense(sink, (karat_dtype)dtype);
}
