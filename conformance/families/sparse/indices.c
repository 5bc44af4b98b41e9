#include "conformance/families/sparse/indices.h"

#include <string.h>

typedef struct matrix {
  int64_t *data;
  int64_t rows, rank;
  const karat_list *shape;
} matrix;

static int64_t *row_of(const matrix *indices, int64_t row) {
  return indices->data + row * indices->rank;
}

static void copy_row(const matrix *indices, int64_t to, int64_t from) {
  memmove(row_of(indices, to), row_of(indices, from), (size_t)indices->rank * sizeof(int64_t));
}

static void swap_rows(const matrix *indices, int64_t a, int64_t b) {
  for (int64_t dim = 0; dim < indices->rank; dim++) {
    const int64_t value = row_of(indices, a)[dim];
    row_of(indices, a)[dim] = row_of(indices, b)[dim];
    row_of(indices, b)[dim] = value;
  }
}

// The coarsest grid with two cells for each row, as far as the extents allow. Being coarse, it has
// many neighbours that tie in their leading coordinates. Returns its number of cells.
static int64_t choose_grid(const matrix *indices, int64_t *radix) {
  int64_t cells = 1;
  for (int64_t dim = 0; dim < indices->rank; dim++) radix[dim] = 1;
  for (bool grew = true; grew && cells < 2 * indices->rows;) {
    grew = false;
    for (int64_t dim = 0; dim < indices->rank; dim++) {
      if (radix[dim] >= indices->shape->at[dim]) continue;
      cells = cells / radix[dim] * (radix[dim] + 1);
      radix[dim]++;
      grew = true;
    }
  }
  return cells;
}

// Distinct rows that ascend in the call's order, from the first corner of the shape to the last.
// Coordinates spread over the whole extent, so that wide ones use their high bits.
static void make_ascending(const matrix *indices, const karat_call *call, karat_rng *rng) {
  int64_t radix[KARAT_MAX_RANK];
  const int64_t cells = choose_grid(indices, radix);
  for (int64_t row = 0; row < indices->rows; row++) {
    const int64_t first = row * cells / indices->rows, end = (row + 1) * cells / indices->rows;
    int64_t cell = first + karat_rng_below(rng, MAX(end - first, 1));
    if (row == 0) cell = 0;
    if (row == indices->rows - 1) cell = cells - 1;
    for (int64_t i = indices->rank - 1; i >= 0; i--) {
      const int64_t dim = call->op == KARAT_SPARSE_TO_DENSE ? i : call->params.sparse.order.at[i];
      const int64_t digit = cell % radix[dim], last = MAX(indices->shape->at[dim] - 1, 0);
      row_of(indices, row)[dim] =
          digit == radix[dim] - 1 ? last : digit * (last / (radix[dim] - 1));
      cell /= radix[dim];
    }
  }
}

// Halves the largest extents until a cell's number fits. Returns the number of cells.
static int64_t fit_grid(const matrix *indices, int64_t *radix) {
  for (int64_t dim = 0; dim < indices->rank; dim++) radix[dim] = MAX(indices->shape->at[dim], 1);
  for (;;) {
    int64_t cells = 1, largest = 0;
    bool fits = true;
    for (int64_t dim = 0; dim < indices->rank; dim++) {
      fits &= !__builtin_mul_overflow(cells, radix[dim], &cells) && cells < INT64_C(1) << 61;
      if (radix[dim] > radix[largest]) largest = dim;
    }
    if (fits) return cells;
    radix[largest] /= 2;
  }
}

// Distinct rows that ascend, as far as there are places for them, up to the shape's last corner.
static void make_clustered(const matrix *indices, const karat_call *call, bool transposed,
                           karat_rng *rng) {
  int64_t radix[KARAT_MAX_RANK], steps[KARAT_MAX_RANK], order[KARAT_MAX_RANK];
  const int64_t cells = fit_grid(indices, radix), rows = indices->rows, rank = indices->rank;
  for (int64_t i = 0; i < rank; i++) {
    order[transposed ? rank - 1 - i : i] =
        call->op == KARAT_SPARSE_TO_DENSE ? i : call->params.sparse.order.at[i];
    steps[i] = indices->shape->at[i] / MAX(radix[i], 1);
  }
  int64_t cell = -1, run = 0;
  for (int64_t row = 0; row < rows; row++) {
    const int64_t left = rows - row, spare = MAX(cells - 1 - cell - left, 0);
    if (run == 0)
      run = row < rows / 4 && row + 64 >= rows / 4 ? rows / 8 + 64 : 1 + karat_rng_below(rng, 16);
    const int64_t most = --run == 0 ? spare / left * MIN(left, 17) : MIN(spare / left, 2);
    cell = left == 1 ? cells - 1 : MIN(cell + 1 + karat_rng_below(rng, most + 1), cells - 1);
    for (int64_t i = rank - 1, rest = cell; i >= 0; rest /= radix[order[i--]])
      row_of(indices, row)[order[i]] = rest % radix[order[i]] * steps[order[i]];
  }
}

static void disturb(const matrix *indices, karat_disorder disorder, karat_rng *rng) {
  static const int64_t numbers[] = {INT64_MIN,
                                    INT64_MIN + 1,
                                    -((int64_t)1 << 32),
                                    -1,
                                    0,
                                    1,
                                    INT32_MAX + INT64_C(1),
                                    (int64_t)1 << 32,
                                    ((int64_t)1 << 53) + 1,
                                    (int64_t)1 << 53,
                                    INT64_MAX};
  const int64_t rows = indices->rows;
  for (int64_t row = 0; row < rows; row++) {
    if (disorder == KARAT_DESCENDING && row < rows / 2) swap_rows(indices, row, rows - 1 - row);
    if (disorder == KARAT_DUPLICATES) copy_row(indices, row, row / 3 * 3);
    if (disorder == KARAT_ALL_EQUAL) copy_row(indices, row, rows - 1);
    for (int64_t dim = 0; disorder == KARAT_ANY_NUMBERS && dim < indices->rank; dim++) {
      row_of(indices, row)[dim] = numbers[karat_rng_below(rng, G_N_ELEMENTS(numbers))];
    }
  }
  for (int64_t row = 1; row < rows && (disorder == KARAT_SHUFFLED || disorder == KARAT_DUPLICATES);
       row++) {
    swap_rows(indices, row, karat_rng_below(rng, row + 1));
  }
}

static void shuffle_groups(const matrix *indices, int64_t leading, karat_rng *rng) {
  for (int64_t row = 1, first = 0; row < indices->rows; row++) {
    if (row_of(indices, row)[leading] != row_of(indices, first)[leading]) first = row;
    swap_rows(indices, row, first + karat_rng_below(rng, row - first + 1));
  }
}

static int64_t spoiled(karat_defect_kind kind, int64_t coordinate, int64_t extent) {
  const uint64_t past_extent = (((uint64_t)extent >> 32) + 1) << 32;
  switch (kind) {
    case KARAT_MINUS_ONE:
      return -1;
    case KARAT_THE_EXTENT:
      return extent;
    case KARAT_PLUS_2_32:
      return (int64_t)((uint64_t)coordinate + past_extent);
    case KARAT_MINUS_2_32:
      return (int64_t)((uint64_t)coordinate - past_extent);
    case KARAT_BIT_31:
      return coordinate | (int64_t)1 << 31;
    case KARAT_LEAST:
      return INT64_MIN;
    default:
      return INT64_MAX;
  }
}

static void plant(const matrix *indices, karat_defect defect) {
  if (defect.kind == KARAT_REPEAT) {
    copy_row(indices, defect.row, defect.row - 1);
  } else if (defect.kind == KARAT_SWAP) {
    swap_rows(indices, defect.row, defect.row - 1);
  } else if (defect.kind == KARAT_RESTART) {
    copy_row(indices, defect.row, 0);
  } else if (defect.kind != KARAT_NO_DEFECT) {
    int64_t *coordinate = &row_of(indices, defect.row)[defect.axis];
    *coordinate = spoiled(defect.kind, *coordinate, indices->shape->at[defect.axis]);
  }
}

void karat_fill_indices(const karat_case *self, karat_call *call, karat_rng *rng) {
  const karat_index_recipe *recipe = self->recipe;
  const karat_tensor *tensor = &call->inputs[0];
  const matrix indices = {tensor->data, tensor->shape.at[0], tensor->shape.at[1],
                          &call->params.sparse.shape};
  if (recipe->clustered) {
    make_clustered(&indices, call, recipe->transposed, rng);
  } else {
    make_ascending(&indices, call, rng);
  }
  if (recipe->grouped && indices.rank > 0)
    shuffle_groups(&indices,
                   call->op == KARAT_SPARSE_TO_DENSE ? 0 : call->params.sparse.order.at[0], rng);
  disturb(&indices, recipe->disorder, rng);
  for (size_t i = 0; i < G_N_ELEMENTS(recipe->defects); i++) plant(&indices, recipe->defects[i]);
  for (int64_t row = recipe->defects[0].row + 1; recipe->all_bad_after && row < indices.rows;
       row++) {
    plant(&indices, (karat_defect){KARAT_MINUS_ONE, row, 0});
  }
}

karat_text karat_index_recipe_name(const karat_index_recipe *recipe) {
  static const char *const disorders[KARAT_DISORDER_COUNT] = {
      "ascending", "descending", "shuffled", "duplicates", "all_equal", "any_numbers"};
  static const char *const defects[KARAT_DEFECT_COUNT] = {
      "",    "minus_one", "extent", "plus2p32", "minus2p32", "bit31",
      "min", "max",       "repeat", "swap",     "restart"};
  g_autoptr(GString) name = g_string_new(disorders[recipe->disorder]);
  if (recipe->clustered) g_string_append(name, recipe->transposed ? "_transposed" : "_clusters");
  if (recipe->grouped) g_string_append(name, "_in_groups");
  for (size_t i = 0; i < G_N_ELEMENTS(recipe->defects) && recipe->defects[i].kind; i++) {
    const karat_defect *defect = &recipe->defects[i];
    g_string_append_printf(name, "+%s@%" PRId64, defects[defect->kind], defect->row);
    if (defect->kind < KARAT_REPEAT) g_string_append_printf(name, ",%" PRId64, defect->axis);
  }
  if (recipe->all_bad_after) g_string_append(name, "+rest");
  karat_text text;
  g_strlcpy(text.text, name->str, sizeof text.text);
  return text;
}
