// Fresh cases of the sparse operations.
#include "conformance/cases/draw.h"
#include "conformance/families/sparse/recipe.h"

static void draw_order(karat_list *order, karat_rng *rng) {
  for (int64_t i = 1; i < order->length; i++) {
    const int64_t other = karat_rng_below(rng, i + 1), dim = order->at[i];
    order->at[i] = order->at[other];
    order->at[other] = dim;
  }
  if (order->length == 0 || !karat_one_in(rng, 8)) return;
  const int64_t entry = karat_rng_below(rng, order->length);
  order->at[entry] = karat_draw_between(rng, -1, order->length);
}

static karat_index_recipe draw_recipe(const karat_call *call, int64_t rows, karat_rng *rng) {
  const int64_t rank = call->params.sparse.shape.length;
  const bool checks = call->op == KARAT_SPARSE_VALIDATE || call->params.sparse.validate_indices;
  karat_index_recipe recipe = {0};
  if (karat_one_in(rng, checks ? 10 : 1))
    recipe.disorder = (karat_disorder)karat_rng_below(rng, KARAT_DISORDER_COUNT);
  for (int i = 0; i < 2 && rank > 0 && rows > 0 && karat_one_in(rng, checks ? 2 : 5); i++) {
    karat_defect *defect = &recipe.defects[i];
    defect->row = karat_draw_size(rng, rows) % rows;
    if (karat_one_in(rng, 3)) defect->row = rows - 1 - defect->row;
    defect->kind = (karat_defect_kind)karat_draw_between(rng, KARAT_MINUS_ONE, KARAT_GREATEST);
    if (defect->row > 0 && karat_one_in(rng, 2))
      defect->kind = (karat_defect_kind)karat_draw_between(rng, KARAT_REPEAT, KARAT_RESTART);
    defect->axis = karat_rng_below(rng, rank);
  }
  return recipe;
}

void karat_draw_sparse(karat_sink *sink, karat_op op, karat_rng *rng) {
  const bool dense = op == KARAT_SPARSE_TO_DENSE;
  const int64_t any = karat_rng_below(rng, KARAT_BOOL + 2);
  const int64_t dtype = KARAT_DRAW(rng, KARAT_U8, KARAT_F16, KARAT_F32, KARAT_F64, any);
  const int64_t rank = KARAT_DRAW(rng, 0, 1, 1, 1, 2, 2, 2, 2, 2, 2, 3, 3, 4, 5, 8);
  karat_list shape = karat_draw_shape(rng, rank, dense ? 1 << 16 : 1 << 30);
  // More rows than places could only repeat.
  const int64_t places = karat_element_count(&(karat_tensor){.shape = shape});
  int64_t most = karat_one_in(rng, 50) ? 1 << 16 : 1 << 11;
  most = CLAMP(places, 2, most);
  const int64_t rows = karat_draw_extent(rng, &most);
  if (rank > 0 && karat_one_in(rng, dense ? 30 : 4)) {
    const int64_t dim = karat_rng_below(rng, rank);
    shape.at[dim] = dense ? -1 : karat_draw_far(rng);
  }

  karat_case entries = dense && karat_one_in(rng, 2) ? karat_unchecked_case(dtype, shape)
                                                     : karat_sparse_case(op, dtype, shape);
  if (!dense && karat_one_in(rng, 2)) draw_order(&entries.call.params.sparse.order, rng);
  karat_emit_sparse(sink, entries, rows, draw_recipe(&entries.call, rows, rng));
}
