// The maximum or average of a window, in each lane.
#ifndef KARAT_ACCELERATED_X86_POOL_REDUCE_H_
#define KARAT_ACCELERATED_X86_POOL_REDUCE_H_

#include "accelerated/x86/pool/geometry.h"

// Where a vector's windows lie: one element apart, two, or as a scattering says.
typedef enum spacing { ADJACENT, ALTERNATE, SCATTERED } spacing;

// What a kernel is specialised for.
typedef struct recipe {
  bool maximum;
  karat_dtype dtype;
  spacing spacing;
  int side;  // Of a square window, or 0 for any window.
} recipe;

// POOL-4 from the bits, since the CPU's own maximum loses NaNs and the sign of zero. Read as
// signed, the greatest is the maximum unless all are negative; then it is the least, read as
// unsigned. The greatest of those shows a negative NaN.
typedef struct tally {
  floats sum;
  ints greatest;
  words least_bits, most_bits;
} tally;

SPECIALISED tally first_tally(floats values) {
  return (tally){splat(0) + values, (ints)values, (words)values, (words)values};
}

SPECIALISED tally empty_tally(void) {
  tally start = first_tally(splat(-__builtin_inff()));
  start.sum = splat(0);
  return start;
}

SPECIALISED void add_tap(tally *so_far, floats values) {
  so_far->sum += values;
  so_far->greatest = (ints)WIDE(max_epi32)((native)so_far->greatest, (native)values);
  so_far->least_bits = least(so_far->least_bits, (words)values);
  so_far->most_bits = most(so_far->most_bits, (words)values);
}

SPECIALISED floats result_of(recipe how, tally whole, float divisor) {
  const floats largest = by_sign(whole.greatest, (floats)whole.least_bits, (floats)whole.greatest);
  const floats average = how.side == 2 && divisor == 4 ? whole.sum * 0.25f
                         : divisor == 1                ? whole.sum
                                                       : whole.sum / divisor;
  const floats result =
      how.maximum ? (floats)((ints)largest | is_nan((floats)whole.most_bits)) : average;
  return how.spacing == ALTERNATE ? regroup(result) : result;
}

// ALTERNATE leaves the lanes out of order until the result. Its second load ends with the last
// element.
SPECIALISED floats load_tap(recipe how, const char *from, const scattering *lanes) {
  if (how.spacing == SCATTERED) return gather_as(how.dtype, from, lanes);
  const floats low = load_as(how.dtype, from);
  if (how.spacing == ADJACENT) return low;
  return PICK(low, load_as(how.dtype, from + (LANES - 1) * size_of(how.dtype)), 0, 2, 1, 3);
}

// Four neighbouring taps of scattered windows cost a load a lane and a transposition.
SPECIALISED void add_four_taps(tally *so_far, const char *from, const scattering *lanes) {
  floats rows[4];
  UNROLLED for (int i = 0; i < 4; i++) {
    __m128 quads[QUADS];
    UNROLLED for (int j = 0; j < QUADS; j++) quads[j] =
        _mm_loadu_ps((const float *)(from + lanes->offsets[4 * j + i]));
    rows[i] = join_quads(quads);
  }
  transpose_quads(rows);
  UNROLLED for (int i = 0; i < 4; i++) add_tap(so_far, rows[i]);
}

SPECIALISED void add_two_taps(tally *so_far, const char *from, const scattering *lanes) {
  floats pairs[2];
  UNROLLED for (int i = 0; i < 2; i++) {
    __m128 quads[QUADS];
    UNROLLED for (int j = 0; j < QUADS; j++) {
      const int64_t *offsets = &lanes->offsets[4 * j + 2 * i];
      quads[j] = _mm_loadh_pi((__m128)_mm_loadu_si64(from + offsets[0]),
                              (const __m64 *)(from + offsets[1]));
    }
    pairs[i] = join_quads(quads);
  }
  add_tap(so_far, PICK(pairs[0], pairs[1], 0, 2, 0, 2));
  add_tap(so_far, PICK(pairs[0], pairs[1], 1, 3, 1, 3));
}

// The pitches of the taps, apart from the job so that no store can change them.
typedef struct lattice {
  int64_t down, across;
  const char **upcoming;  // The strip's.
} lattice;

// The CPU cannot foresee scattered loads, so as many bytes as they take are fetched of what comes
// next.
SPECIALISED void fetch_upcoming(lattice pitch, int64_t bytes) {
  if (!pitch.upcoming) return;
  UNROLLED for (int64_t at = 0; at < bytes; at += 64) __builtin_prefetch(*pitch.upcoming + at);
  *pitch.upcoming += bytes;
}

// For f32. With ALTERNATE the taps of a row are neighbours, so two loads give its first two.
SPECIALISED floats load_square_tap(recipe how, const char *from, lattice pitch, int tap) {
  const char *row = from + tap / how.side * pitch.down;
  const int x = tap % how.side;
  if (how.spacing == ADJACENT) return load(row + x * pitch.across);
  if (x == 2) return load_tap(how, row + 8, NULL);
  const floats low = load(row), high = load(row + VECTOR);
  return x == 0 ? PICK(low, high, 0, 2, 0, 2) : PICK(low, high, 1, 3, 1, 3);
}

SPECIALISED floats reduce_square(recipe how, const char *from, lattice pitch, float divisor) {
  tally so_far = first_tally(load_square_tap(how, from, pitch, 0));
  UNROLLED for (int i = 1; i < how.side * how.side; i++)
      add_tap(&so_far, load_square_tap(how, from, pitch, i));
  return result_of(how, so_far, divisor);
}

// For `count` vectors, which are `apart` bytes apart. The taps go in the order of POOL-6. With
// `resumes`, `results` holds the maxima or sums of earlier taps.
SPECIALISED void reduce(recipe how, const char *from, lattice pitch, const window *area,
                        const scattering *lanes, int count, int64_t apart, bool resumes,
                        floats *results) {
  int64_t rows = area->rows.count, columns = area->columns.count;
  if (columns * pitch.across == pitch.down && pitch.down > 0) {
    columns *= rows;
    rows = 1;
  }
  tally tallies[4];
  UNROLLED for (int i = 0; i < count; i++) tallies[i] =
      resumes ? first_tally(results[i]) : empty_tally();
  const bool by_fours = how.spacing == SCATTERED && how.dtype == KARAT_F32 && pitch.across == 4;
  for (int64_t y = 0; y < rows; y++) {
    const char *row = from + y * pitch.down;
    int64_t x = 0;
    for (; by_fours && x + 4 <= columns; x += 4) {
      fetch_upcoming(pitch, 4 * VECTOR * count);
      UNROLLED for (int i = 0; i < count; i++)
          add_four_taps(&tallies[i], row + i * apart + 4 * x, lanes);
    }
    if (by_fours && x + 2 <= columns) {
      fetch_upcoming(pitch, 2 * VECTOR * count);
      UNROLLED for (int i = 0; i < count; i++)
          add_two_taps(&tallies[i], row + i * apart + 4 * x, lanes);
      x += 2;
    }
    for (; x < columns; x++) {
      UNROLLED for (int i = 0; i < count; i++)
          add_tap(&tallies[i], load_tap(how, row + i * apart + x * pitch.across, lanes));
    }
  }
  UNROLLED for (int i = 0; i < count; i++) results[i] = result_of(how, tallies[i], area->divisor);
}

#endif  // KARAT_ACCELERATED_X86_POOL_REDUCE_H_
