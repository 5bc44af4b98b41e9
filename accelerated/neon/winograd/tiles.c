// Feeds tiles to the transforms, a vector of channels at a time. They work in place on a whole tile
// with channels enough for a vector. Any other tile goes through a buffer on the stack.
#include "accelerated/neon/winograd/tiles.h"

#include <sys/auxv.h>

#include "accelerated/neon/vector.h"
#include "karat/ops.h"

static bool has_native_half(void) { return getauxval(AT_HWCAP) & HWCAP_ASIMDHP; }

// WINO-1.
const karat_neon_transforms *karat_neon_transforms_for(const karat_call *call) {
  if (call->params.winograd.precision == KARAT_PRECISION_F32) return &karat_neon_transforms_f32;
  return has_native_half() ? &karat_neon_transforms_native : &karat_neon_transforms_emulated;
}

const karat_neon_channel_sum *karat_neon_channel_sum_for(const karat_call *call) {
  if (call->params.winograd.precision == KARAT_PRECISION_F32) return &karat_neon_sum_f32;
  if (call->params.winograd.precision == KARAT_PRECISION_F32_F16) return &karat_neon_sum_mixed;
  return has_native_half() ? &karat_neon_sum_native : &karat_neon_sum_emulated;
}

tiler karat_neon_tiler(const karat_call *call) {
  return (tiler){call, karat_neon_transforms_for(call), karat_tiling_of(call),
                 (int64_t)karat_dtype_size(call->outputs[0].dtype)};
}

SPECIALISED void copy_cells(grid to, grid from, int64_t rows, int64_t columns, int64_t bytes) {
  for (int64_t y = 0; y < rows; y++) {
    char *target = to.first + y * to.row;
    const char *source = from.first + y * from.row;
    for (int64_t x = 0; x < columns; x++) {
      if (bytes == 16) {
        memcpy(target + x * to.column, source + x * from.column, 16);
      } else {
        copy_short(target + x * to.column, source + x * from.column, bytes);
      }
    }
  }
}

void karat_neon_copy_cells(grid to, grid from, int64_t rows, int64_t columns, int64_t bytes) {
  // Whole vectors are usual, and get a loop of their own.
  if (bytes == 16) {
    copy_cells(to, from, rows, columns, 16);
  } else {
    copy_cells(to, from, rows, columns, bytes);
  }
}

// The part of a square that lies inside an image.
typedef struct patch {
  grid inside;
  int64_t top, left, rows, columns;  // Within the square.
} patch;

// WINO-3. The square has this side, and starts so far above and left of the tile's outputs.
static patch patch_of(const tiler *tiles, const karat_tensor *image, int64_t number, int64_t side,
                      const int64_t padding[2]) {
  const int64_t *shape = image->shape.at, across = tiles->tiling.across, down = tiles->tiling.down;
  const int64_t y = number / across % down * 4 - padding[0], x = number % across * 4 - padding[1];
  const int64_t top = -smaller(y, 0), left = -smaller(x, 0);
  const int64_t rows = smaller(shape[1] - y, side) - top;
  const int64_t columns = smaller(shape[2] - x, side) - left;
  if (rows <= 0 || columns <= 0) return (patch){.inside = {image->data, 0, 0}};

  const int64_t pixel = shape[3] * tiles->size;
  const int64_t first = (number / across / down * shape[1] + y + top) * shape[2] + x + left;
  return (patch){
      {(char *)image->data + first * pixel, shape[2] * pixel, pixel}, top, left, rows, columns};
}

static grid shifted(grid square, int64_t bytes) {
  square.first += bytes;
  return square;
}

void karat_neon_input_tile(const tiler *tiles, int64_t number, void *elements, ptrdiff_t pitch) {
  const karat_call *call = tiles->call;
  const int64_t bytes = call->inputs[0].shape.at[3] * tiles->size;
  const int64_t vector = tiles->transforms->lanes * tiles->size, width = smaller(vector, bytes);
  const patch image = patch_of(tiles, &call->inputs[0], number, 6, call->params.winograd.padding);
  const bool narrow_tile = width < vector;
  const bool staged = narrow_tile || image.rows < 6 || image.columns < 6;

  uint8x16_t padded[TILE], result[TILE];
  if (staged) memset(padded, 0, sizeof padded);  // WINO-3: padding is +0.
  const grid stage = tile_at(padded, sizeof *padded), spare = tile_at(result, sizeof *result);
  const grid inside = shifted(stage, image.top * stage.row + image.left * stage.column);
  for (int64_t at = 0; at < bytes; at = next_vector(at, width, bytes)) {
    const grid from = shifted(image.inside, image.rows > 0 ? at : 0);
    const grid to = shifted(tile_at(elements, pitch), at);
    if (staged) karat_neon_copy_cells(inside, from, image.rows, image.columns, width);
    tiles->transforms->input(staged ? &stage : &from, narrow_tile ? &spare : &to);
    if (narrow_tile) karat_neon_copy_cells(to, spare, 6, 6, width);
  }
}

void karat_neon_output_tile(const tiler *tiles, int64_t number, void *elements, ptrdiff_t pitch) {
  const karat_call *call = tiles->call;
  const int64_t bytes = call->outputs[0].shape.at[3] * tiles->size;
  const int64_t vector = tiles->transforms->lanes * tiles->size, width = smaller(vector, bytes);
  const patch image = patch_of(tiles, &call->outputs[0], number, 4, (const int64_t[]){0, 0});
  const bool narrow_tile = width < vector;
  const bool staged = narrow_tile || image.rows < 4 || image.columns < 4;
  const char *bias = call->inputs[karat_ops[call->op].input_count - 1].data;

  uint8x16_t padded[TILE + 1], result[TILE];
  const grid stage = tile_at(padded, sizeof *padded), spare = tile_at(result, sizeof *result);
  if (narrow_tile) {
    memset(padded, 0, sizeof padded);
    karat_neon_copy_cells(stage, tile_at(elements, pitch), 6, 6, width);
    bias = memcpy(&padded[TILE], bias, width);
  }
  for (int64_t at = 0; at < bytes; at = next_vector(at, width, bytes)) {
    const grid from = shifted(tile_at(elements, pitch), at), to = shifted(image.inside, at);
    tiles->transforms->output(narrow_tile ? &stage : &from, bias + at, staged ? &spare : &to);
    if (staged) karat_neon_copy_cells(to, spare, image.rows, image.columns, width);
  }
}
