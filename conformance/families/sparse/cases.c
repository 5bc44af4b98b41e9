// Cases for the sparse operations. The K numbers are the classes of faults in docs/cases.md.
#include "conformance/families/sparse/recipe.h"

#define P31 (INT64_C(1) << 31)
#define P32 (INT64_C(1) << 32)

static void emit_rows(karat_sink *sink, karat_case entries, int64_t rows, int64_t disorder) {
  karat_emit_sparse(sink, entries, rows,
                    (karat_index_recipe){.disorder = (karat_disorder)disorder});
}

// K13: one defect of this kind in this row, on each axis.
static void emit_defect(karat_sink *sink, karat_case entries, int64_t rows, int64_t kind,
                        int64_t row) {
  const bool needs_neighbour = kind >= KARAT_REPEAT;
  if (needs_neighbour && row < (kind == KARAT_RESTART ? 2 : 1)) return;
  for (int64_t axis = 0; axis < (needs_neighbour ? 1 : entries.call.params.sparse.shape.length);
       axis++) {
    karat_emit_sparse(sink, entries, rows,
                      (karat_index_recipe){.defects = {{(karat_defect_kind)kind, row, axis}}});
  }
}

// K13: every defect in the first row, the second, a middle one and the last.
static void list_defects(karat_sink *sink, karat_case entries, int64_t rows) {
  emit_rows(sink, entries, rows, KARAT_ASCENDING);
  for (int64_t kind = KARAT_MINUS_ONE; kind < KARAT_DEFECT_COUNT; kind++) {
    KARAT_EACH(row, 0, MIN(1, rows - 1), rows / 2, rows - 1)
    emit_defect(sink, entries, rows, kind, row);
  }
}

// K2 and K4: every length, with the last row good and bad; and a bad row in every lane.
static void list_lengths(karat_sink *sink, karat_case entries) {
  for (int64_t rows = 0; rows <= 35; rows++) {
    emit_rows(sink, entries, rows, KARAT_ASCENDING);
    KARAT_EACH(kind, KARAT_THE_EXTENT, KARAT_PLUS_2_32, KARAT_REPEAT, KARAT_SWAP) {
      if (rows == 0) continue;
      emit_defect(sink, entries, rows, kind, rows - 1);
      emit_defect(sink, entries, 35, kind, rows - 1);
    }
    if (rows > 0) emit_defect(sink, entries, rows, KARAT_MINUS_ONE, 0);
  }
}

// K11 and K13: the first of several bad rows wins, and neighbours are compared across any seam.
static void list_rivals(karat_sink *sink, karat_case entries) {
  KARAT_EACH(first, KARAT_MINUS_ONE, KARAT_THE_EXTENT, KARAT_REPEAT, KARAT_SWAP) {
    KARAT_EACH(second, KARAT_MINUS_ONE, KARAT_REPEAT, KARAT_RESTART) {
      KARAT_EACH(row, 3, 4, 18) {
        karat_emit_sparse(sink, entries, 19,
                          (karat_index_recipe){.defects = {{(karat_defect_kind)first, 3, 0},
                                                           {(karat_defect_kind)second, row, 0}}});
      }
    }
    KARAT_EACH(row, 1, 1500) {
      karat_emit_sparse(sink, entries, 5000,
                        (karat_index_recipe){.defects = {{(karat_defect_kind)first, row, 0}},
                                             .all_bad_after = true});
    }
  }
  KARAT_EACH(kind, KARAT_REPEAT, KARAT_SWAP) {
    for (int64_t seam = 64; seam <= 4096; seam *= 2)
      emit_defect(sink, entries, 2 * seam, kind, seam);
  }
}

static void list_validation(karat_sink *sink) {
  const karat_op op = KARAT_SPARSE_VALIDATE;
  // K12: rank 1, and rank 2 in standard order within 31 bits, have fast paths. Then each way out.
  const karat_case layouts[] = {
      karat_sparse_case(op, 0, KARAT_LIST(100003)),
      karat_sparse_case(op, 0, KARAT_LIST(211, 307)),
      karat_ordered_case(op, KARAT_LIST(211, 307), KARAT_LIST(1, 0)),
      karat_sparse_case(op, 0, KARAT_LIST(23, 29, 31)),
      karat_ordered_case(op, KARAT_LIST(23, 29, 31), KARAT_LIST(2, 0, 1)),
      karat_sparse_case(op, 0, KARAT_LIST(P31 - 1, P31 - 1)),
      karat_sparse_case(op, 0, KARAT_LIST(P31, 7)),
      karat_sparse_case(op, 0, KARAT_LIST(7, P31 + 1)),
      karat_sparse_case(op, 0, KARAT_LIST(P32 + 6, P32 + 5)),
      karat_sparse_case(op, 0, KARAT_LIST(65536, 32769)),
      karat_sparse_case(op, 0, KARAT_LIST(INT64_MAX, INT64_MAX)),
      karat_sparse_case(op, 0, KARAT_LIST(INT64_MAX)),
      karat_ordered_case(op, KARAT_LIST(3, 4, 2, 5, 3), KARAT_LIST(3, 1, 4, 0, 2)),
  };
  for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
    KARAT_EACH(rows, 1, 19) list_defects(sink, layouts[i], rows);
    if (i < 4) list_lengths(sink, layouts[i]);
    if (i < 4) list_rivals(sink, layouts[i]);
  }
  list_defects(sink, karat_sparse_case(op, 0, KARAT_LIST(2, 3, 2, 2, 3, 2, 2, 3)), 2);
  // K11: more rows than a GPU has threads.
  const karat_case large = karat_sparse_case(op, 0, KARAT_LIST(2003, 1999));
  emit_rows(sink, large, 655363, KARAT_ASCENDING);
  emit_defect(sink, large, 655363, KARAT_REPEAT, 655362);
  emit_defect(sink, large, 70001, KARAT_SWAP, 65536);
}

// K5: ranks and extents of 0 and 1, and a full tensor.
static void list_degenerate(karat_sink *sink, karat_op op, bool checked) {
  const karat_list shapes[] = {{0},
                               KARAT_LIST(0),
                               KARAT_LIST(1),
                               KARAT_LIST(3, 0),
                               KARAT_LIST(0, 3),
                               KARAT_LIST(1, 1),
                               KARAT_LIST(1, 3),
                               KARAT_LIST(3, 1)};
  for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
    for (int64_t rows = 0; rows <= 3; rows++) {
      emit_rows(sink,
                checked ? karat_sparse_case(op, KARAT_F32, shapes[i])
                        : karat_unchecked_case(KARAT_F32, shapes[i]),
                rows, KARAT_ASCENDING);
    }
  }
}

// K1 and K13: GEN-7's highest rank, and its limit on the size of a dense output from both sides.
static void list_limits(karat_sink *sink, karat_op op, karat_disorder disorder) {
  karat_list shape = {.length = KARAT_MAX_RANK};
  for (int64_t dim = 0; dim < shape.length; dim++) shape.at[dim] = dim % 21 ? 1 : 2;
  // An id has no room for an order of that length too.
  if (op != KARAT_SPARSE_TO_DENSE) shape.length = 33;
  const karat_case entries = karat_sparse_case(op, KARAT_F32, shape);
  KARAT_EACH(rows, 1, 4) emit_rows(sink, entries, rows, disorder);
  emit_defect(sink, entries, 4, KARAT_SWAP, 3);
  if (op != KARAT_SPARSE_TO_DENSE) return;
  KARAT_EACH(dtype, KARAT_U8, KARAT_F16, KARAT_F64) {
    const int64_t most = INT64_MAX / 7 / (int64_t)karat_dtype_size((karat_dtype)dtype);
    KARAT_EACH(extent, most, most + 1) {
      KARAT_EACH(rows, 0, 1)
      emit_rows(sink, karat_sparse_case(op, dtype, KARAT_LIST(7, 0, extent)), rows, disorder);
    }
  }
}

// K3.
static void list_offsets(karat_sink *sink, karat_case entries, karat_disorder disorder) {
  for (int offsets = 0; offsets < (entries.call.op == KARAT_SPARSE_VALIDATE ? 8 : 64); offsets++) {
    karat_case_offsets(&entries, offsets % 8 * 8, offsets / 8 * 4);
    emit_rows(sink, entries, 37, disorder);
  }
}

static void list_to_dense(karat_sink *sink) {
  const karat_op op = KARAT_SPARSE_TO_DENSE;
  const karat_list shapes[] = {KARAT_LIST(41), KARAT_LIST(7, 11), KARAT_LIST(3, 5, 4)};
  for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
    list_defects(sink, karat_sparse_case(op, KARAT_F32, shapes[i]), 9);
    list_defects(sink, karat_unchecked_case(KARAT_F32, shapes[i]), 9);
    // K14: without validation, any order, and the last duplicate wins.
    for (int64_t disorder = 0; disorder < KARAT_DISORDER_COUNT; disorder++) {
      KARAT_EACH(rows, 2, 3, 8, 17, 33)
      emit_rows(sink, karat_unchecked_case(KARAT_I32, shapes[i]), rows, disorder);
      emit_rows(sink, karat_sparse_case(op, KARAT_I32, shapes[i]), 17, disorder);
    }
  }
  // K4: the default's fill and the scatter, at every length and element size.
  KARAT_EACH(dtype, KARAT_U8, KARAT_F16, KARAT_F32, KARAT_F64) {
    for (int64_t extent = 1; extent <= 70; extent++) {
      emit_rows(sink, karat_sparse_case(op, dtype, KARAT_LIST(extent)), extent % 2 ? 0 : extent / 2,
                KARAT_ASCENDING);
    }
    emit_rows(sink, karat_sparse_case(op, dtype, KARAT_LIST(5, 7)), 35, KARAT_ASCENDING);
    emit_rows(sink, karat_sparse_case(op, dtype, KARAT_LIST(2, 3, 2, 2, 3, 2, 2, 3)), 99,
              KARAT_ASCENDING);
    // K11.
    KARAT_EACH(disorder, KARAT_DUPLICATES, KARAT_ALL_EQUAL)
    emit_rows(sink, karat_unchecked_case(dtype, KARAT_LIST(61, 67)), 3001, disorder);
    emit_rows(sink, karat_sparse_case(op, dtype, KARAT_LIST(811, 809)), 70001, KARAT_ASCENDING);
  }
  list_rivals(sink, karat_sparse_case(op, KARAT_U8, KARAT_LIST(131, 127)));
  list_degenerate(sink, op, false);
}

static void list_reorder(karat_sink *sink) {
  const karat_op op = KARAT_SPARSE_REORDER;
  // K4 and K14: sorts change method with length, and an unstable one shows only from 17 rows on.
  const karat_case layouts[] = {karat_sparse_case(op, KARAT_F32, KARAT_LIST(1009)),
                                karat_sparse_case(op, KARAT_F64, KARAT_LIST(211, 307)),
                                karat_ordered_case(op, KARAT_LIST(211, 307), KARAT_LIST(1, 0))};
  for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
    for (int64_t rows = 0; rows <= 35; rows++) {
      KARAT_EACH(disorder, KARAT_SHUFFLED, KARAT_DUPLICATES)
      emit_rows(sink, layouts[i], rows, disorder);
      // Sorted but for the last two rows, which a check for "already sorted" may miss.
      if (rows > 1) emit_defect(sink, layouts[i], rows, KARAT_SWAP, rows - 1);
    }
    for (int64_t disorder = 0; disorder < KARAT_DISORDER_COUNT; disorder++) {
      KARAT_EACH(rows, 2, 17, 64, 65, 257, 1000) emit_rows(sink, layouts[i], rows, disorder);
    }
    list_defects(sink, layouts[i], 9);
  }
  // K1 and K9: every order of three dimensions, and positions that do not flatten into 32 or 64
  // bits.
  KARAT_EACH(disorder, KARAT_SHUFFLED, KARAT_DUPLICATES, KARAT_ANY_NUMBERS) {
    for (int64_t first = 0; first < 3; first++) {
      for (int64_t step = 1; step <= 2; step++) {
        emit_rows(sink,
                  karat_ordered_case(op, KARAT_LIST(5, 6, 7),
                                     KARAT_LIST(first, (first + step) % 3, (first + 2 * step) % 3)),
                  40, disorder);
      }
    }
    KARAT_EACH(extent, 65537, P31, P32 + 5, INT64_MAX)
    emit_rows(sink, karat_sparse_case(op, KARAT_F32, KARAT_LIST(extent, extent)), 40, disorder);
    emit_rows(sink,
              karat_ordered_case(op, KARAT_LIST(2, 3, 2, 2, 3, 2, 2, 3),
                                 KARAT_LIST(5, 0, 7, 2, 1, 6, 3, 4)),
              300, disorder);
  }
  // K11.
  emit_rows(sink, karat_sparse_case(op, KARAT_I32, KARAT_LIST(811, 809)), 70001, KARAT_DUPLICATES);
}

// K13: bad orders, which win over everything, and inputs that do not fit together.
static void list_malformed(karat_sink *sink, karat_op op) {
  const karat_list orders[] = {{0},
                               KARAT_LIST(0),
                               KARAT_LIST(0, 0),
                               KARAT_LIST(1, 1),
                               KARAT_LIST(-1, -1),
                               KARAT_LIST(0, -1),
                               KARAT_LIST(0, 2),
                               KARAT_LIST(0, P32 + 1),
                               KARAT_LIST(0, 1, 2)};
  for (size_t i = 0; i < G_N_ELEMENTS(orders) && op != KARAT_SPARSE_TO_DENSE; i++) {
    KARAT_EACH(rows, 0, 3)
    emit_rows(sink, karat_ordered_case(op, KARAT_LIST(4, 5), orders[i]), rows, KARAT_ASCENDING);
    emit_rows(sink, karat_ordered_case(op, KARAT_LIST(4), orders[i]), 3, KARAT_ASCENDING);
    emit_rows(sink, karat_ordered_case(op, KARAT_LIST(4, -5), orders[i]), 3, KARAT_ASCENDING);
  }
  // Each place of an order holds each number from one too small to one too large.
  for (int64_t change = 0; change < 15 && op != KARAT_SPARSE_TO_DENSE; change++) {
    karat_list order = KARAT_LIST(1, 2, 0);
    order.at[change / 5] = change % 5 - 1;
    emit_rows(sink, karat_ordered_case(op, KARAT_LIST(4, 5, 6), order), 3, KARAT_ASCENDING);
  }
  KARAT_EACH(extent, -1, 6 - P32, INT64_MIN) {
    const karat_list shapes[] = {KARAT_LIST(4, extent), KARAT_LIST(extent, 4), KARAT_LIST(extent)};
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
      KARAT_EACH(rows, 0, 3)
      emit_rows(sink, karat_sparse_case(op, KARAT_F32, shapes[i]), rows, KARAT_ASCENDING);
    }
  }
  if (op == KARAT_SPARSE_TO_DENSE)
    emit_rows(sink, karat_sparse_case(op, KARAT_F32, KARAT_LIST(P32, P32)), 3, KARAT_ASCENDING);

  const struct {
    int input;
    karat_dtype dtype;
    karat_list shape;
  } wrong[] = {
      {0, KARAT_I32, KARAT_LIST(3, 2)},
      {0, KARAT_I64, KARAT_LIST(3, 1)},
      {0, KARAT_I64, KARAT_LIST(3, 3)},
      {0, KARAT_I64, KARAT_LIST(3)},
      {0, KARAT_U64, KARAT_LIST(3, 2)},
      {0, KARAT_I64, KARAT_LIST(3, 2, 1)},
      {1, KARAT_F32, {0}},
      {1, KARAT_F32, KARAT_LIST(1)},
      {1, KARAT_F32, KARAT_LIST(2)},
      {1, KARAT_F32, KARAT_LIST(4)},
      {1, KARAT_F32, KARAT_LIST(3, 1)},
      {2, KARAT_F64, {0}},
      {2, KARAT_F32, KARAT_LIST(2)},
      {2, KARAT_F32, KARAT_LIST(1)},
      {2, KARAT_I32, {0}},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(wrong) && wrong[i].input < karat_ops[op].input_count; i++) {
    karat_case entries = karat_with_rows(karat_sparse_case(op, KARAT_F32, KARAT_LIST(4, 5)), 3);
    karat_case_input(&entries, wrong[i].input, wrong[i].dtype, wrong[i].shape);
    g_autofree char *data =
        g_strdup_printf("%s_%s_%s", karat_ops[op].inputs[wrong[i].input],
                        karat_dtype_names[wrong[i].dtype], KARAT_DIMS(wrong[i].shape));
    karat_emit_sparse_as(sink, &entries, data);
  }
}

void karat_list_sparse_cases(karat_sink *sink) {
  list_validation(sink);
  list_to_dense(sink);
  list_reorder(sink);
  for (karat_op op = KARAT_SPARSE_VALIDATE; op <= KARAT_SPARSE_REORDER; op++) {
    const karat_disorder disorder = op == KARAT_SPARSE_REORDER ? KARAT_SHUFFLED : KARAT_ASCENDING;
    list_degenerate(sink, op, true);
    list_offsets(sink, karat_sparse_case(op, KARAT_F32, KARAT_LIST(13, 17)), disorder);
    list_limits(sink, op, disorder);
    list_malformed(sink, op);
    // K6: enough random bits to hold each type's NaNs.
    for (int64_t dtype = 0; dtype < KARAT_DTYPE_COUNT && op != KARAT_SPARSE_VALIDATE; dtype++) {
      emit_rows(sink, karat_sparse_case(op, dtype, KARAT_LIST(20011)),
                dtype == KARAT_F64 ? 16001 : 2003, disorder);
    }
  }
}
