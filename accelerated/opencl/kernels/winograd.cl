// The Winograd input and output transforms, four channels to a work item.
//
// Each transform is one function for some rows of its result. The whole-tile and the per-row
// kernels both call it, so they cannot differ in order or in precision (WINO-1).

__constant value B[6][6] = B_ENTRIES, A[4][6] = A_ENTRIES;  // WINO-2.

typedef struct {
  long image, y, x;  // Of the tile's corner, which may be in the padding.
  long channel;
  long transformed;  // The index of the tile's first element.
  int row, lanes;
} work;

// Packs of channels vary fastest, so that neighbouring work items touch neighbouring memory.
work work_of(karat_transform_arguments g, ulong item, int rows) {
  work own;
  own.channel = 4 * split(&item, g.packs);
  own.lanes = lanes_of(g.channels - own.channel);
  const long in_span = split(&item, g.span), spans = item / rows;
  own.row = item % rows;
  own.transformed = (spans * 36 * g.span.value + in_span) * g.channels + own.channel;

  ulong tile = g.first_tile + spans * g.span.value + in_span;  // WINO-3.
  own.x = 4 * (long)split(&tile, g.across) - g.left;
  own.y = 4 * (long)split(&tile, g.down) - g.top;
  own.image = tile;
  return own;
}

long transformed_index(karat_transform_arguments g, work own, int place) {
  return own.transformed + place * g.span.value * g.channels;
}

// Where element (y, x) of a tile is in the image, or -1 if it is outside (WINO-3).
long image_index(karat_transform_arguments g, work own, int y, int x) {
  const long row = own.y + y, column = own.x + x;
  if (row < 0 || row >= g.height || column < 0 || column >= g.width) return -1;
  return ((own.image * g.height + row) * g.width + column) * g.channels + own.channel;
}

// WINO-4's first pass, which keeps the terms with a zero entry.
void first_pass(__constant value *entries, const value4 *tile, value4 *sums) {
  for (int x = 0; x < 6; x++) {
    sums[x] = mul(entries[0], tile[x]);
    for (int y = 1; y < 6; y++) sums[x] = add(sums[x], mul(entries[y], tile[6 * y + x]));
  }
}

// WINO-4, for rows from `own.row` on.
void transform_input(karat_transform_arguments g, work own, int rows, const __global element *input,
                     __global element *output) {
  value4 tile[36], sums[6];
  for (int i = 0; i < 36; i++) {
    const long index = image_index(g, own, i / 6, i % 6);
    tile[i] = index < 0 ? (value4)(0) : load(input + index, own.lanes);
  }
  for (int r = own.row; r < own.row + rows; r++) {
    first_pass(B[r], tile, sums);
    value4 row[6];
    row[0] = add(add(sums[0], mul(B[0][2], sums[2])), sums[4]);
    for (int c = 1; c <= 4; c++) {
      row[c] = add(add(add(mul(B[c][1], sums[1]), mul(B[c][2], sums[2])), mul(B[c][3], sums[3])),
                   mul(B[c][4], sums[4]));
    }
    row[5] = add(add(sums[1], mul(B[5][3], sums[3])), sums[5]);
    for (int c = 0; c < 6; c++)
      store(output + transformed_index(g, own, 6 * r + c), row[c], own.lanes);
  }
}

// WINO-6, for rows from `own.row` on.
void transform_output(karat_transform_arguments g, work own, int rows,
                      const __global element *input, __global element *output,
                      const __global element *biases) {
  if (own.y + own.row >= g.height) return;
  value4 tile[36], sums[6];
  for (int i = 0; i < 36; i++) tile[i] = load(input + transformed_index(g, own, i), own.lanes);
  const value4 bias = load(biases + own.channel, own.lanes);
  for (int r = own.row; r < own.row + rows; r++) {
    first_pass(A[r], tile, sums);
    const value4 a = add(sums[1], sums[2]), b = add(sums[3], sums[4]);
    const value4 e = add(sums[1], -sums[2]), f = add(sums[3], -sums[4]);
    const value4 row[4] = {add(add(sums[0], a), b), add(mul(A[1][1], e), mul(A[1][3], f)),
                           add(mul(A[2][1], a), mul(A[2][3], b)),
                           add(add(mul(A[3][1], e), mul(A[3][3], f)), sums[5])};
    for (int c = 0; c < 4; c++) {
      const long index = image_index(g, own, r, c);
      if (index >= 0) store(output + index, add(row[c], bias), own.lanes);
    }
  }
}

#define TRANSFORM karat_items items, karat_transform_arguments g, TENSOR(input), TENSOR(output)
#define SHARE(items_per_tile, rows) \
  g, work_of(g, item_of(items), items_per_tile), rows, AT(element, input), AT(element, output)

__kernel void input_by_tile(TRANSFORM) {
  if (item_of(items) < items.end) transform_input(SHARE(1, 6));
}

__kernel void input_by_row(TRANSFORM) {
  if (item_of(items) < items.end) transform_input(SHARE(6, 1));
}

__kernel void output_by_tile(TRANSFORM, TENSOR(bias)) {
  if (item_of(items) < items.end) transform_output(SHARE(1, 4), AT(element, bias));
}

__kernel void output_by_row(TRANSFORM, TENSOR(bias)) {
  if (item_of(items) < items.end) transform_output(SHARE(4, 1), AT(element, bias));
}
