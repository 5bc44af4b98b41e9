// The Winograd input and output transforms, four channels to a work item. The host puts HALF and
// the matrices B and A, rounded to the storage type, in front of this file.
//
// Each transform is one function for some rows of its result. The whole-tile and the per-row
// kernels both call it, so they cannot differ in order or in precision (WINO-1).
#pragma OPENCL FP_CONTRACT OFF

// Half needs no cl_khr_fp16: a float operation rounded to half is the half operation (GEN-1).
#if HALF
typedef half element;
#define LOAD_1 vload_half
#define LOAD_4 vload_half4
#define STORE_1 vstore_half_rte
#define STORE_4 vstore_half4_rte

float4 rounded(float4 value) {
  ushort4 bits;
  vstore_half4_rte(value, 0, (__private half *)&bits);
  return vload_half4(0, (const __private half *)&bits);
}
#else
typedef float element;
#define LOAD_1(offset, address) (address)[offset]
#define LOAD_4 vload4
#define STORE_1(value, offset, address) (address)[offset] = (value)
#define STORE_4 vstore4

float4 rounded(float4 value) { return value; }
#endif

float4 add(float4 a, float4 b) { return rounded(a + b); }
float4 mul(float entry, float4 a) { return rounded(entry * a); }

// The last pack of channels may have fewer than four. Its spare lanes are never read or written.
float4 load(const __global element *from, int lanes) {
  if (lanes == 4) return LOAD_4(0, from);
  return (float4)(LOAD_1(0, from), lanes > 1 ? LOAD_1(1, from) : 0.0f,
                  lanes > 2 ? LOAD_1(2, from) : 0.0f, 0.0f);
}

void store(__global element *to, float4 value, int lanes) {
  if (lanes == 4) {
    STORE_4(value, 0, to);
    return;
  }
  STORE_1(value.x, 0, to);
  if (lanes > 1) STORE_1(value.y, 1, to);
  if (lanes > 2) STORE_1(value.z, 2, to);
}

// As in winograd.c. Offsets count elements.
typedef struct {
  long input_offset, bias_offset, output_offset;
  long images, height, width, channels;  // Of the image: the input or the output.
  long top, left, down, across;
} geometry;

typedef struct {
  long image, tile, channel;
  int row, lanes;
} work;

// Packs of channels vary fastest, so that neighbouring work items touch neighbouring memory.
work work_of(geometry g, int rows) {
  const long packs = (g.channels + 3) / 4, tiles = g.down * g.across;
  const long rest = get_global_id(0) / packs, channel = get_global_id(0) % packs * 4;
  const work item = {rest / tiles / rows, rest % tiles, channel, rest / tiles % rows,
                     min(4L, g.channels - channel)};
  return item;
}

long transformed_index(geometry g, work item, int place) {
  return ((item.image * 36 + place) * g.down * g.across + item.tile) * g.channels + item.channel;
}

// Where element (y, x) of a tile is in the image, or -1 if it is outside (WINO-3).
long image_index(geometry g, work item, int y, int x) {
  const long row = item.tile / g.across * 4 + y - g.top,
             column = item.tile % g.across * 4 + x - g.left;
  if (row < 0 || row >= g.height || column < 0 || column >= g.width) return -1;
  return ((item.image * g.height + row) * g.width + column) * g.channels + item.channel;
}

// WINO-4's first pass, which keeps the terms with a zero entry.
void first_pass(__constant float *entries, const float4 *tile, float4 *sums) {
  for (int x = 0; x < 6; x++) {
    sums[x] = mul(entries[0], tile[x]);
    for (int y = 1; y < 6; y++) sums[x] = add(sums[x], mul(entries[y], tile[6 * y + x]));
  }
}

// WINO-4, for rows from `item.row` on.
void transform_input(const __global element *input, __global element *output, geometry g, work item,
                     int rows) {
  if (item.image >= g.images) return;
  float4 tile[36], sums[6];
  for (int i = 0; i < 36; i++) {
    const long index = image_index(g, item, i / 6, i % 6);
    tile[i] = index < 0 ? (float4)(0.0f) : load(input + g.input_offset + index, item.lanes);
  }
  for (int r = item.row; r < item.row + rows; r++) {
    first_pass(B[r], tile, sums);
    float4 row[6];
    row[0] = add(add(sums[0], mul(B[0][2], sums[2])), sums[4]);
    for (int c = 1; c <= 4; c++) {
      row[c] = add(add(add(mul(B[c][1], sums[1]), mul(B[c][2], sums[2])), mul(B[c][3], sums[3])),
                   mul(B[c][4], sums[4]));
    }
    row[5] = add(add(sums[1], mul(B[5][3], sums[3])), sums[5]);
    for (int c = 0; c < 6; c++)
      store(output + g.output_offset + transformed_index(g, item, 6 * r + c), row[c], item.lanes);
  }
}

// WINO-6, for rows from `item.row` on.
void transform_output(const __global element *input, const __global element *biases,
                      __global element *output, geometry g, work item, int rows) {
  if (item.image >= g.images || image_index(g, item, item.row, 0) < 0) return;
  float4 tile[36], sums[6];
  for (int i = 0; i < 36; i++)
    tile[i] = load(input + g.input_offset + transformed_index(g, item, i), item.lanes);
  const float4 bias = load(biases + g.bias_offset + item.channel, item.lanes);
  for (int r = item.row; r < item.row + rows; r++) {
    first_pass(A[r], tile, sums);
    const float4 a = add(sums[1], sums[2]), b = add(sums[3], sums[4]);
    const float4 e = add(sums[1], -sums[2]), f = add(sums[3], -sums[4]);
    const float4 row[4] = {add(add(sums[0], a), b), add(mul(A[1][1], e), mul(A[1][3], f)),
                           add(mul(A[2][1], a), mul(A[2][3], b)),
                           add(add(mul(A[3][1], e), mul(A[3][3], f)), sums[5])};
    for (int c = 0; c < 4; c++) {
      const long index = image_index(g, item, r, c);
      if (index >= 0) store(output + g.output_offset + index, add(row[c], bias), item.lanes);
    }
  }
}

__kernel void input_by_tile(geometry g, const __global element *input, __global element *output) {
  transform_input(input, output, g, work_of(g, 1), 6);
}

__kernel void input_by_row(geometry g, const __global element *input, __global element *output) {
  transform_input(input, output, g, work_of(g, 6), 1);
}

__kernel void output_by_tile(geometry g, const __global element *input, __global element *output,
                             const __global element *biases) {
  transform_output(input, biases, output, g, work_of(g, 1), 4);
}

__kernel void output_by_row(geometry g, const __global element *input, __global element *output,
                            const __global element *biases) {
  transform_output(input, biases, output, g, work_of(g, 4), 1);
}
