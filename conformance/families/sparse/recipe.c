#include "conformance/families/sparse/recipe.h"

karat_case karat_sparse_case(karat_op op, int64_t dtype, karat_list shape) {
  karat_case entries;
  karat_case_init(&entries, op);
  entries.call.params.sparse.shape = shape;
  if (op != KARAT_SPARSE_TO_DENSE) karat_param_reset(&entries.call, &karat_ops[op].params[1]);
  if (op != KARAT_SPARSE_VALIDATE) karat_case_tests(&entries, "GEN-2");
  for (int i = 1; i < karat_ops[op].input_count; i++)
    entries.call.inputs[i].dtype = (karat_dtype)dtype;
  return entries;
}

karat_case karat_ordered_case(karat_op op, karat_list shape, karat_list order) {
  karat_case entries = karat_sparse_case(op, KARAT_F32, shape);
  entries.call.params.sparse.order = order;
  return entries;
}

karat_case karat_unchecked_case(int64_t dtype, karat_list shape) {
  karat_case entries = karat_sparse_case(KARAT_SPARSE_TO_DENSE, dtype, shape);
  entries.call.params.sparse.validate_indices = false;
  karat_case_tests(&entries, "SPARSE-4 SPARSE-8");
  return entries;
}

karat_case karat_with_rows(karat_case entries, int64_t rows) {
  karat_case_input(&entries, 0, KARAT_I64,
                   KARAT_LIST(rows, entries.call.params.sparse.shape.length));
  if (entries.call.op != KARAT_SPARSE_VALIDATE) entries.call.inputs[1].shape = KARAT_LIST(rows);
  return entries;
}

void karat_emit_sparse_as(karat_sink *sink, const karat_case *entries, const char *data) {
  const karat_sparse_params *params = &entries->call.params.sparse;
  const bool dense = entries->call.op == KARAT_SPARSE_TO_DENSE;
  const char *checking = params->validate_indices ? "checked" : "unchecked";
  karat_emit(sink, entries, "%s/%s/%s%s/rows%" PRId64 "/%s",
             karat_dtype_names[karat_call_type(&entries->call)], KARAT_DIMS(params->shape),
             dense ? checking : "order", dense ? "" : KARAT_ITEMS(params->order),
             entries->call.inputs[0].shape.at[0], data);
}

void karat_emit_sparse(karat_sink *sink, karat_case entries, int64_t rows,
                       karat_index_recipe recipe) {
  static const char *const rules[KARAT_DEFECT_COUNT] = {[KARAT_NO_DEFECT] = "SPARSE-3",
                                                        [KARAT_REPEAT] = "SPARSE-3 SPARSE-6",
                                                        [KARAT_SWAP] = "SPARSE-3 SPARSE-5",
                                                        [KARAT_RESTART] = "SPARSE-3 SPARSE-5"};
  entries = karat_with_rows(entries, rows);
  entries.fill = karat_fill_indices;
  entries.recipe = &recipe;
  // A port must not take the indices for valid because the last ones at that address were.
  entries.earlier_recipe =
      &(karat_index_recipe){.disorder = recipe.defects[0].kind ? KARAT_ASCENDING : recipe.disorder,
                            .clustered = recipe.clustered};
  const char *rule = rules[recipe.defects[0].kind];
  if (entries.call.op == KARAT_SPARSE_VALIDATE || entries.call.params.sparse.validate_indices) {
    karat_case_tests(&entries, rule ? rule : "SPARSE-3 SPARSE-4");
  }
  karat_emit_sparse_as(sink, &entries, karat_index_recipe_name(&recipe).text);
}

typedef struct landmark_recipe {
  karat_index_recipe indices;
  karat_landmark fallback;
} landmark_recipe;

static void fill_landmarks(const karat_case *self, karat_call *call, karat_rng *rng) {
  const landmark_recipe *recipe = self->recipe;
  karat_fill_indices(&(karat_case){.recipe = &recipe->indices}, call, rng);
  karat_strew_landmarks(&call->inputs[1], rng);
  if (call->op == KARAT_SPARSE_TO_DENSE) karat_set_landmark(&call->inputs[2], 0, recipe->fallback);
}

void karat_emit_sparse_with_landmarks(karat_sink *sink, karat_case entries, int64_t rows,
                                      karat_index_recipe recipe, karat_landmark fallback) {
  entries = karat_with_rows(entries, rows);
  entries.fill = fill_landmarks;
  entries.recipe = &(landmark_recipe){recipe, fallback};
  g_autofree char *data = g_strconcat(karat_index_recipe_name(&recipe).text, "+landmarks",
                                      entries.call.op == KARAT_SPARSE_TO_DENSE ? "+default_" : NULL,
                                      karat_landmark_names[fallback], NULL);
  karat_emit_sparse_as(sink, &entries, data);
}

void karat_complete_sparse(karat_call *call) {
  call->inputs[0].dtype = KARAT_I64;
  const karat_dtype dtype = call->inputs[1].dtype;
  if (call->op != KARAT_SPARSE_VALIDATE)
    karat_imply(&call->inputs[1], dtype, KARAT_LIST(call->inputs[0].shape.at[0]));
  if (call->op == KARAT_SPARSE_TO_DENSE) karat_imply(&call->inputs[2], dtype, (karat_list){0});
}
