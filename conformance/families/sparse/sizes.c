// What only a vectorised, threaded or radix method gets wrong. The K numbers are those of
// docs/cases.md.
#include "conformance/cases/landmarks.h"
#include "conformance/families/sparse/recipe.h"

#define RUNGS 185  // 0, 1, and the three numbers around each power of two from 4 to 2^62.

static void emit_defect(karat_sink *sink, karat_case entries, int64_t rows, int64_t kind,
                        int64_t row) {
  const int64_t axis = kind < KARAT_REPEAT ? row % entries.call.params.sparse.shape.length : 0;
  karat_emit_sparse(sink, entries, rows,
                    (karat_index_recipe){.defects = {{(karat_defect_kind)kind, row, axis}}});
}

// K4 and K13: a bad row in each lane of the widest loop, and in its tail.
static void list_lanes(karat_sink *sink, karat_case entries, int64_t rows) {
  static const karat_defect_kind kinds[] = {KARAT_THE_EXTENT, KARAT_REPEAT, KARAT_MINUS_ONE,
                                            KARAT_SWAP, KARAT_PLUS_2_32};
  for (int64_t row = 1; row < rows; row++) {
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
      if ((row + 1) % 16 <= 1 || row >= rows - 2 || (size_t)row % G_N_ELEMENTS(kinds) == i)
        emit_defect(sink, entries, rows, kinds[i], row);
    }
  }
}

// K11: neighbours in the shares of two threads, for any usual number of threads or size of a share.
static void list_seams(karat_sink *sink, karat_case entries) {
  const int64_t rows = 5040;
  const karat_defect_kind kind =
      entries.call.op == KARAT_SPARSE_REORDER ? KARAT_SWAP : KARAT_REPEAT;
  KARAT_EACH(seam, 96, 100, 384, 1000, 3072) emit_defect(sink, entries, seam + 50, kind, seam);
  // A loop that compares with the row before starts at row 1, and so do its chunks.
  KARAT_EACH(chunk, 64, 128, 256, 512, 1000, 1024, 2048, 4096) {
    emit_defect(sink, entries, chunk + 50, kind, chunk - 1);
    emit_defect(sink, entries, chunk + 50, kind, chunk + 1);
  }
  KARAT_EACH(threads, 2, 3, 4, 5, 6, 7, 8, 12, 16) {
    entries.threads = (uint8_t)MIN(threads, 8);
    emit_defect(sink, entries, rows, kind, rows / threads);
  }
}

static int64_t rung(int64_t number) {
  return number < 2 ? number : (INT64_C(4) << (number - 2) / 3) + (number - 2) % 3 - 1;
}

// The recipe is the axis that climbs. For a reorder the rows are then shuffled.
static void fill_ladder(const karat_case *self, karat_call *call, karat_rng *rng) {
  const int64_t rows = call->inputs[0].shape.at[0], rank = call->inputs[0].shape.at[1];
  const int64_t axis = *(const int64_t *)self->recipe;
  int64_t *indices = call->inputs[0].data;
  for (int64_t i = 0; i < rows * rank; i++) indices[i] = 1;
  for (int64_t row = 0; row < rows; row++) {
    const int64_t other = call->op == KARAT_SPARSE_REORDER ? karat_rng_below(rng, row + 1) : row;
    indices[row * rank + axis] = indices[other * rank + axis];
    indices[other * rank + axis] = rung(row);
  }
}

// K1: each bit of a coordinate decides some comparison, up to each width that a key may be packed
// to.
static void list_ladders(karat_sink *sink, karat_op op) {
  KARAT_EACH(bits, 7, 8, 15, 16, 20, 24, 30, 31, 32, 53, 62) {
    const int64_t rows = MIN(3 * bits - 1, RUNGS);
    for (int64_t code = 0; code < 6; code++) {
      const int64_t rank = code < 1 ? 1 : 2 + (code > 2), axis = code - rank * (rank - 1) / 2;
      karat_list shape = {rank, {3, 3, 3}};
      shape.at[axis] = rung(rows - 1) + 1;
      karat_case entries = karat_with_rows(karat_sparse_case(op, KARAT_F32, shape), rows);
      entries.fill = fill_ladder;
      entries.recipe = &axis;
      karat_emit_sparse_as(sink, &entries, "ladder");
    }
  }
}

// The recipe is the order in which the rows ascend, which is not the call's.
static void fill_in_order(const karat_case *self, karat_call *call, karat_rng *rng) {
  karat_case plain = *self;
  karat_call other = *call;
  plain.recipe = &(karat_index_recipe){0};
  other.op = KARAT_SPARSE_VALIDATE;
  other.params.sparse.order = *(const karat_list *)self->recipe;
  karat_fill_indices(&plain, &other, rng);
}

// K12: a quick pass that only says "valid" or "sorted" must not take these.
static void list_other_orders(karat_sink *sink, karat_op op) {
  const karat_list orders[] = {KARAT_LIST(0, 1),    KARAT_LIST(1, 0),    KARAT_LIST(0, 1, 2),
                               KARAT_LIST(0, 2, 1), KARAT_LIST(1, 2, 0), KARAT_LIST(2, 0, 1)};
  for (size_t pair = 0; pair < G_N_ELEMENTS(orders) * G_N_ELEMENTS(orders); pair++) {
    const karat_list *asked = &orders[pair / G_N_ELEMENTS(orders)],
                     *given = &orders[pair % G_N_ELEMENTS(orders)];
    if (asked == given || asked->length != given->length) continue;
    if (op == KARAT_SPARSE_TO_DENSE && asked != &orders[0] && asked != &orders[2]) continue;
    const karat_list shape = {asked->length, {13, 13, 13}};
    karat_case entries =
        karat_with_rows(op == KARAT_SPARSE_TO_DENSE ? karat_sparse_case(op, KARAT_F32, shape)
                                                    : karat_ordered_case(op, shape, *asked),
                        37);
    entries.fill = fill_in_order;
    entries.recipe = given;
    if (op != KARAT_SPARSE_REORDER) karat_case_tests(&entries, "SPARSE-5");
    g_autofree char *data = g_strconcat("ascending_in", KARAT_ITEMS(*given), NULL);
    karat_emit_sparse_as(sink, &entries, data);
  }
}

// K9 and K13: each coordinate at its extent, where that is the shortest one and the longest.
static void list_extents(karat_sink *sink, karat_case entries) {
  const karat_list shapes[] = {KARAT_LIST(17, 5), KARAT_LIST(5, 17), KARAT_LIST(7, 5, 3),
                               KARAT_LIST(3, 7, 5)};
  for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
    entries.call.params.sparse.shape = shapes[i];
    if (entries.call.op == KARAT_SPARSE_VALIDATE)
      karat_param_reset(&entries.call, &karat_ops[entries.call.op].params[1]);
    karat_emit_sparse(sink, entries, 37, (karat_index_recipe){0});
    for (int64_t axis = 0; axis < shapes[i].length; axis++) {
      // Where the row is in order all the same: the last one, and the first.
      karat_emit_sparse(sink, entries, 32,
                        (karat_index_recipe){.defects = {{KARAT_THE_EXTENT, 31, axis}}});
      karat_emit_sparse(sink, entries, 32,
                        (karat_index_recipe){.defects = {{KARAT_MINUS_ONE, 0, axis}}});
    }
  }
}

static void fill_landmarks(const karat_case *self, karat_call *call, karat_rng *rng) {
  karat_case plain = *self;
  plain.recipe = &(karat_index_recipe){
      .disorder = call->params.sparse.validate_indices ? KARAT_ASCENDING : KARAT_DUPLICATES};
  karat_fill_indices(&plain, call, rng);
  karat_strew_landmarks(&call->inputs[1], rng);
  if (call->op == KARAT_SPARSE_TO_DENSE)
    karat_set_landmark(&call->inputs[2], 0, *(const karat_landmark *)self->recipe);
}

// K6 and K12: a default that looks fit for memset, and values that look not worth storing.
static void list_landmarks(karat_sink *sink, karat_dtype dtype) {
  const karat_list shape = KARAT_LIST(13, 17);
  const karat_case kinds[] = {karat_sparse_case(KARAT_SPARSE_TO_DENSE, dtype, shape),
                              karat_unchecked_case(dtype, shape),
                              karat_sparse_case(KARAT_SPARSE_REORDER, dtype, shape)};
  for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
    karat_case entries = karat_with_rows(kinds[i], 99);
    entries.fill = fill_landmarks;
    for (karat_landmark mark = 0; mark < (i < 2 ? KARAT_LANDMARK_COUNT : 1); mark++) {
      entries.recipe = &mark;
      g_autofree char *data =
          g_strconcat("landmarks", i < 2 ? "+default_" : NULL, karat_landmark_names[mark], NULL);
      karat_emit_sparse_as(sink, &entries, data);
    }
  }
}

// K4: around the lengths at which a sort or a fill changes its method, in each size of element.
static void list_lengths(karat_sink *sink, int64_t dtype) {
  KARAT_EACH(length, 8, 32, 128, 256, 512, 1024, 4096) {
    for (int64_t count = length - 1; count <= length + 1; count++) {
      karat_emit_sparse(sink, karat_sparse_case(KARAT_SPARSE_TO_DENSE, dtype, KARAT_LIST(count)), 5,
                        (karat_index_recipe){0});
      if (length > 1024 && dtype != KARAT_F32) continue;
      const karat_index_recipe duplicates = {.disorder = KARAT_DUPLICATES};
      karat_emit_sparse(sink, karat_unchecked_case(dtype, KARAT_LIST(67, 71)), count, duplicates);
      karat_emit_sparse(sink,
                        karat_sparse_case(KARAT_SPARSE_REORDER, dtype, KARAT_LIST(7, 11, 13, 17)),
                        count, duplicates);
    }
  }
}

void karat_list_sparse_sizes(karat_sink *sink) {
  const karat_list shapes[] = {KARAT_LIST(10007), KARAT_LIST(101, 103), KARAT_LIST(19, 23, 29),
                               KARAT_LIST(7, 11, 13, 17)};
  for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
    const karat_case validate = karat_sparse_case(KARAT_SPARSE_VALIDATE, 0, shapes[i]);
    const karat_case to_dense = karat_sparse_case(KARAT_SPARSE_TO_DENSE, KARAT_U8, shapes[i]);
    list_lanes(sink, validate, 131);
    list_lanes(sink, to_dense, 35);
    list_lanes(sink, karat_unchecked_case(KARAT_U8, shapes[i]), 35);
    karat_emit_sparse(sink, validate, 19, (karat_index_recipe){.disorder = KARAT_DESCENDING});
    if (i < 3) list_seams(sink, validate);
    if (i != 1) continue;
    const karat_case reorder = karat_sparse_case(KARAT_SPARSE_REORDER, KARAT_F32, shapes[i]);
    list_seams(sink, to_dense);
    list_seams(sink, reorder);
    for (int64_t row = 1; row < 67; row++) emit_defect(sink, reorder, 67, KARAT_SWAP, row);
    KARAT_EACH(seam, 8192, 16384, 32768)
    emit_defect(sink, karat_sparse_case(KARAT_SPARSE_VALIDATE, 0, KARAT_LIST(509, 503)), seam + 9,
                KARAT_REPEAT, seam);
  }
  for (karat_op op = KARAT_SPARSE_VALIDATE; op <= KARAT_SPARSE_REORDER; op++) {
    list_other_orders(sink, op);
    if (op != KARAT_SPARSE_TO_DENSE) list_ladders(sink, op);
    if (op != KARAT_SPARSE_REORDER) list_extents(sink, karat_sparse_case(op, KARAT_F32, shapes[0]));
  }
  list_extents(sink, karat_unchecked_case(KARAT_F32, shapes[0]));
  // K1 and K11: a bad row whose number has 17 bits.
  const karat_list large = KARAT_LIST(509, 503);
  emit_defect(sink, karat_sparse_case(KARAT_SPARSE_TO_DENSE, KARAT_U8, large), 70001, KARAT_REPEAT,
              69999);
  emit_defect(sink, karat_unchecked_case(KARAT_U8, large), 70001, KARAT_THE_EXTENT, 69999);
  KARAT_EACH(dtype, KARAT_U8, KARAT_F16, KARAT_F32, KARAT_F64) list_lengths(sink, dtype);
  KARAT_EACH(dtype, KARAT_U8, KARAT_F16, KARAT_BF16, KARAT_F32, KARAT_I32, KARAT_F64, KARAT_I64)
  list_landmarks(sink, (karat_dtype)dtype);
}
