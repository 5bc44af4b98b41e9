// The arithmetic reads and writes whole tiles of f32 vectors. Any other patch goes through a copy.
#include "accelerated/x86/winograd/tiles.h"

#include "accelerated/x86/winograd/lines.h"

#define LINE INT64_C(64)  // Bytes of a cache line.
#define PER_LINE (LINE / VECTOR)
// How far ahead each of the 36 streams is fetched. The CPU follows only a few by itself.
#define AHEAD 256
#define ROLLED _Pragma("GCC unroll 1")  // Unrolled, a tile has 72 addresses, which spill.

typedef struct grid {
  char *first;
  int64_t down, across;
} grid;

static int clamped(int64_t value, int side) { return value < 0 ? 0 : (int)smaller(value, side); }

patch ISA(karat_x86_image_patch)(const karat_tensor *image, tile_place place,
                                 const int64_t padding[2], int side) {
  const int64_t *shape = image->shape.at, y = 4 * place.y - padding[0],
                x = 4 * place.x - padding[1];
  const int64_t pixel = shape[3] * size_of(image->dtype);
  patch part = {image->data,
                shape[2] * pixel,
                pixel,
                image->dtype,
                clamped(-y, side),
                clamped(-x, side),
                clamped(shape[1] - y, side),
                clamped(shape[2] - x, side)};
  if (part.top < part.bottom && part.left < part.right)
    part.first += (place.image * shape[1] + y + part.top) * part.down + (x + part.left) * pixel;
  return part;
}

static inline int input_side(karat_op op) { return op == KARAT_WINOGRAD_FILTER ? 3 : 6; }
static inline int output_side(karat_op op) { return op == KARAT_WINOGRAD_OUTPUT ? 4 : 6; }

// For `count` vectors side by side. They go a row at a time, so that each cache line is dealt with
// at once: the 36 of a tile may be too many for their set.
SPECIALISED void transform(karat_op op, bool half, int count, grid from, grid to,
                           const floats *bias) {
  floats middle[PER_LINE][6][6], line[6], result[6];
  const int64_t read_ahead = op == KARAT_WINOGRAD_INPUT    ? 4 * from.across
                             : op == KARAT_WINOGRAD_FILTER ? 3 * from.down
                                                           : AHEAD;
  const int64_t write_ahead = op == KARAT_WINOGRAD_OUTPUT ? 4 * to.across : AHEAD;
  ROLLED for (int x = 0; x < input_side(op); x++) {
    const char *column = from.first + x * from.across;
    UNROLLED for (int y = 0; y < input_side(op); y++)
        __builtin_prefetch(column + y * from.down + read_ahead);
    UNROLLED for (int i = 0; i < count; i++) {
      UNROLLED for (int y = 0; y < input_side(op); y++) line[y] =
          load(column + y * from.down + i * VECTOR);
      if (op == KARAT_WINOGRAD_INPUT) input_line(half, true, line, result);
      if (op == KARAT_WINOGRAD_FILTER) filter_line(line, result);
      if (op == KARAT_WINOGRAD_OUTPUT) output_column(half, line, result);
      UNROLLED for (int y = 0; y < output_side(op); y++) middle[i][y][x] = result[y];
    }
  }
  ROLLED for (int y = 0; y < output_side(op); y++) {
    char *row = to.first + y * to.down;
    UNROLLED for (int x = 0; x < output_side(op); x++)
        __builtin_prefetch(row + x * to.across + write_ahead);
    floats results[PER_LINE][6];
    UNROLLED for (int i = 0; i < count; i++) {
      if (op == KARAT_WINOGRAD_INPUT) input_line(half, false, middle[i][y], results[i]);
      if (op == KARAT_WINOGRAD_FILTER) filter_line(middle[i][y], results[i]);
      if (op == KARAT_WINOGRAD_OUTPUT) output_row(half, middle[i][y], bias[i], results[i]);
    }
    UNROLLED for (int i = 0; i < count * output_side(op); i++)
        store(row + i / count * to.across + i % count * VECTOR, results[i % count][i / count]);
  }
}

// With `few`, there is less than a vector of channels.
SPECIALISED floats load_channels(karat_dtype dtype, const char *from, const scattering *few) {
  return few ? gather_as(dtype, from, few) : load_as(dtype, from);
}

// Between a patch and a square of vectors a line apart, in the direction that `in` says.
SPECIALISED void copy_typed(bool in, karat_dtype dtype, patch part, int64_t channel,
                            const scattering *few, floats *square, int64_t side) {
  for (int y = part.top; y < part.bottom; y++) {
    char *at = part.first + (y - part.top) * part.down + channel * size_of(dtype);
    for (int x = part.left; x < part.right; x++, at += part.across) {
      if (in) {
        square[(y * side + x) * PER_LINE] = load_channels(dtype, at, few);
      } else if (few) {
        scatter_as(dtype, at, few, square[(y * side + x) * PER_LINE]);
      } else {
        store_as(dtype, at, square[(y * side + x) * PER_LINE]);
      }
    }
  }
}

SPECIALISED void copy(bool in, const patch *part, int64_t channel, int64_t lanes, floats *square,
                      int side) {
  if (lanes < LANES) {
    const scattering few = scattering_of(lanes, size_of(part->dtype));
    copy_typed(in, part->dtype, *part, channel, &few, square, side);
  } else if (part->dtype == KARAT_F32) {
    copy_typed(in, KARAT_F32, *part, channel, NULL, square, side);
  } else {
    copy_typed(in, KARAT_F16, *part, channel, NULL, square, side);
  }
}

static void copy_in(const patch *part, int64_t channel, int64_t lanes, floats *square, int side) {
  copy(true, part, channel, lanes, square, side);
}

static void copy_out(const patch *part, int64_t channel, int64_t lanes, floats *square, int side) {
  copy(false, part, channel, lanes, square, side);
}

static bool is_plain(const patch *part, int side, int64_t channels) {
  return part->dtype == KARAT_F32 && channels >= LANES && part->bottom - part->top == side &&
         part->right - part->left == side;
}

SPECIALISED void sweep(karat_op op, bool half, int count, const patch *from, const patch *to,
                       const void *bias, int64_t channels) {
  const int64_t lanes = smaller(channels, LANES);
  const bool plain_from = is_plain(from, input_side(op), channels),
             plain_to = is_plain(to, output_side(op), channels);
  const patch biases = whole_patch((void *)bias, 1, 0, half ? KARAT_F16 : KARAT_F32);
  floats staged[36 * PER_LINE], results[36 * PER_LINE], addends[PER_LINE];
  if (!plain_from) memset(staged, 0, sizeof staged);
  for (int64_t channel = 0; channel < channels;
       channel = next_vector(channel, count * lanes, channels)) {
    const grid source = plain_from ? (grid){from->first + 4 * channel, from->down, from->across}
                                   : (grid){(char *)staged, input_side(op) * LINE, LINE};
    const grid target = plain_to ? (grid){to->first + 4 * channel, to->down, to->across}
                                 : (grid){(char *)results, output_side(op) * LINE, LINE};
    for (int i = 0; i < count; i++) {
      if (!plain_from) copy_in(from, channel + i * LANES, lanes, staged + i, input_side(op));
      if (op == KARAT_WINOGRAD_OUTPUT)
        copy(true, &biases, channel + i * LANES, lanes, addends + i, 1);
    }
    transform(op, half, count, source, target, addends);
    for (int i = 0; !plain_to && i < count; i++)
      copy_out(to, channel + i * LANES, lanes, results + i, output_side(op));
  }
}

SPECIALISED void sweep_as(karat_op op, bool half, const patch *from, const patch *to,
                          const void *bias, int64_t channels) {
  if (half) {
    sweep(op, true, 1, from, to, bias, channels);
  } else if (PER_LINE > 1 && channels >= PER_LINE * LANES) {
    sweep(op, false, PER_LINE, from, to, bias, channels);
  } else {
    sweep(op, false, 1, from, to, bias, channels);
  }
}

void ISA(karat_x86_transform_tile)(karat_op op, karat_dtype storage, const patch *from,
                                   const patch *to, const void *bias, int64_t channels) {
  const bool half = storage == KARAT_F16;
  if (op == KARAT_WINOGRAD_INPUT) sweep_as(KARAT_WINOGRAD_INPUT, half, from, to, NULL, channels);
  if (op == KARAT_WINOGRAD_FILTER) sweep_as(KARAT_WINOGRAD_FILTER, false, from, to, NULL, channels);
  if (op == KARAT_WINOGRAD_OUTPUT) sweep_as(KARAT_WINOGRAD_OUTPUT, half, from, to, bias, channels);
}
