#include "accelerated/x86/pool/strips.h"

#include "accelerated/x86/pool/reduce.h"

#define AHEAD 2048  // Bytes.
#define MOST_STREAMS 16
#define SUMS 16                  // Half of the registers of AVX-512.
#define CARRIED (8192 / VECTOR)  // Vectors of partial results.

// POOL-5: goes through the window again, until each lane has met its maximum.
static void find_places(const pooling *job, const window *area, const strip *run, const char *from,
                        const scattering *lanes, floats maximum, int64_t shift, int64_t *places) {
  const karat_dtype dtype = job->call->inputs[0].dtype;
  const bool adjacent = run->input_pitch == 1 && lanes->count == LANES;
  uint32_t open = (1U << lanes->count) - 1;
  for (int64_t i = 0; area->rows.count == 0 && i < lanes->count; i++)
    places[i * run->output_pitch] = -1;
  for (int64_t y = 0; open && y < area->rows.count; y++) {
    for (int64_t x = 0; open && x < area->columns.count; x++) {
      const char *tap = from + y * job->rows.tap_pitch + x * job->columns.tap_pitch;
      const floats values = adjacent ? load_as(dtype, tap) : gather_as(dtype, tap, lanes);
      uint32_t found = open & sign_bits(((ints)values == (ints)maximum) | is_nan(values));
      const int64_t place = (area->rows.first + y * job->rows.step) * job->columns.extent +
                            area->columns.first + x * job->columns.step + shift;
      for (open ^= found; found; found &= found - 1) {
        const int lane = __builtin_ctz(found);
        places[lane * run->output_pitch] = place + lane * run->place_pitch;
      }
    }
  }
}

// For any strip. Lanes are loaded and stored one at a time where they must be.
SPECIALISED void pool_scattered(recipe how, bool fetches, const pooling *job,
                                const window *shared_area, const strip *shared_run,
                                const char *from, char *to, int64_t *places) {
  // No store can change these copies, so they stay in registers.
  const window *area = (window[]){*shared_area};
  const strip *run = (strip[]){*shared_run};
  const int64_t size = size_of(how.dtype), width = smaller(run->count, LANES);
  const scattering sources = scattering_of(width, run->input_pitch * size);
  const scattering targets = scattering_of(width, run->output_pitch * size);
  const char *upcoming = fetches ? *run->upcoming : NULL;
  const lattice pitch = {job->rows.tap_pitch, job->columns.tap_pitch, fetches ? &upcoming : NULL};
  const recipe adjacent = {how.maximum, how.dtype, ADJACENT, 0};
  for (int64_t turn = 0; turn < run->repeats; turn++) {
    int64_t first = 0;
    // Two vectors in step hide the latency of a long sum.
    for (; !how.maximum && run->output_pitch == 1 && first + 2 * LANES <= run->count;
         first += 2 * LANES) {
      floats results[2];
      reduce(how, from + (turn * run->input_step + first * run->input_pitch) * size, pitch, area,
             &sources, 2, LANES * run->input_pitch * size, false, results);
      UNROLLED for (int j = 0; j < 2; j++) store_as(
          how.dtype, to + (turn * run->output_step + first + j * LANES) * size, results[j]);
    }
    for (int64_t i = first < run->count ? smaller(first, run->count - width) : first;
         i < run->count; i = next_vector(i, width, run->count)) {
      const char *source = from + (turn * run->input_step + i * run->input_pitch) * size;
      const int64_t output = turn * run->output_step + i * run->output_pitch;
      floats result;
      if (run->input_pitch == 1 && width == LANES) {
        reduce(adjacent, source, pitch, area, NULL, 1, 0, false, &result);
      } else {
        reduce(how, source, pitch, area, &sources, 1, 0, false, &result);
      }
      if (run->output_pitch == 1 && width == LANES) {
        store_as(how.dtype, to + output * size, result);
      } else {
        scatter_as(how.dtype, to + output * size, &targets, result);
      }
      if (how.maximum && places)
        find_places(job, shared_area, shared_run, source, &sources, result,
                    run->first_place + turn * run->place_step + i * run->place_pitch,
                    places + output);
    }
  }
  if (fetches) *run->upcoming = upcoming;
}

// A large window goes a row at a time, since neither the cache nor its prefetcher copes with many
// more streams than that. Returns how many outputs it has done.
SPECIALISED int64_t pool_by_rows(recipe how, lattice pitch, window area, int64_t count,
                                 const char *from, char *to) {
  const int64_t size = size_of(how.dtype), vectors = count / (4 * LANES) * 4;
  for (int64_t first = 0; first < vectors; first += CARRIED) {
    const int64_t width = smaller(CARRIED, vectors - first);
    floats carried[CARRIED];
    for (int64_t y = 0; y < area.rows.count; y++) {
      const window row = {.rows.count = 1,
                          .columns = area.columns,
                          .divisor = y + 1 < area.rows.count ? 1 : area.divisor};
      for (int64_t i = 0; i < width; i += 4)
        reduce(how, from + y * pitch.down + (first + i) * LANES * size, pitch, &row, NULL, 4,
               LANES * size, y > 0, carried + i);
    }
    for (int64_t i = 0; i < width; i++)
      store_as(how.dtype, to + (first + i) * LANES * size, carried[i]);
  }
  return vectors * LANES;
}

// A wide run of sums in registers, which reads each tap's part of a pixel in one piece.
SPECIALISED int64_t average_widely(karat_dtype dtype, lattice pitch, window area, int64_t count,
                                   const char *from, char *to) {
  const int64_t size = size_of(dtype);
  int64_t first = 0;
  for (; first + SUMS * LANES <= count; first += SUMS * LANES) {
    floats sums[SUMS];
    UNROLLED for (int i = 0; i < SUMS; i++) sums[i] = splat(0);
    for (int64_t y = 0; y < area.rows.count; y++) {
      for (int64_t x = 0; x < area.columns.count; x++) {
        const char *tap = from + y * pitch.down + x * pitch.across + first * size;
        UNROLLED for (int i = 0; i < SUMS; i++) sums[i] += load_as(dtype, tap + i * LANES * size);
      }
    }
    UNROLLED for (int i = 0; i < SUMS; i++)
        store_as(dtype, to + (first + i * LANES) * size, sums[i] / area.divisor);
  }
  return first;
}

// For at least a vector of outputs that lie side by side.
SPECIALISED void pool_vectors(recipe how, const pooling *job, window area, strip run,
                              const char *from, char *to) {
  const int64_t size = size_of(how.dtype), apart = how.spacing == ALTERNATE ? 2 * size : size;
  const lattice pitch = {job->rows.tap_pitch, job->columns.tap_pitch, NULL};
  const bool uncached = job->uncached;
  for (int64_t turn = 0; turn < run.repeats; turn++) {
    const char *source = from + turn * run.input_step * size;
    char *target = to + turn * run.output_step * size;
    const bool by_rows = how.side == 0 && how.spacing == ADJACENT &&
                         area.rows.count * area.columns.count > MOST_STREAMS &&
                         run.count >= 16 * LANES;
    int64_t i = 0;
    if (by_rows && VECTOR == 64 && !how.maximum && !uncached) {
      i = average_widely(how.dtype, pitch, area, run.count, source, target);
    } else if (by_rows) {
      i = pool_by_rows(how, pitch, area, run.count, source, target);
    }
    floats results[4];
    for (; how.side == 0 && i + 4 * LANES <= run.count; i += 4 * LANES) {
      reduce(how, source + i * apart, pitch, &area, NULL, 4, LANES * apart, false, results);
      UNROLLED for (int j = 0; j < 4; j++)
          store_as(how.dtype, target + (i + j * LANES) * size, results[j]);
    }
    for (; i < run.count; i += LANES) {
      const int64_t at = smaller(i, run.count - LANES);  // The last vector repeats some outputs.
      if (how.side > 0) {
        // What the window before did not cover of a later one.
        UNROLLED for (int tap = 0; tap < how.side * how.side; tap++) {
          const int y = tap / how.side, x = tap % how.side;
          if (uncached && y >= how.side - 2 && x >= how.side - (how.spacing == ADJACENT ? 2 : 1))
            __builtin_prefetch(source + at * apart + y * pitch.down + x * pitch.across + AHEAD);
        }
        results[0] = reduce_square(how, source + at * apart, pitch, area.divisor);
      } else {
        reduce(how, source + at * apart, pitch, &area, NULL, 1, 0, false, results);
      }
      store_as(how.dtype, target + at * size, results[0]);
    }
  }
}

SPECIALISED void pool_by_shape(recipe how, const pooling *job, const window *area, const strip *run,
                               const char *from, char *to) {
  const bool square = how.dtype == KARAT_F32 && area->rows.count == area->columns.count &&
                      (how.spacing == ADJACENT || job->columns.step == 1);
  const int64_t side = square ? area->rows.count : 0;
  if (side == 2) {
    pool_vectors((recipe){how.maximum, how.dtype, how.spacing, 2}, job, *area, *run, from, to);
  } else if (side == 3) {
    pool_vectors((recipe){how.maximum, how.dtype, how.spacing, 3}, job, *area, *run, from, to);
  } else {
    pool_vectors(how, job, *area, *run, from, to);
  }
}

SPECIALISED void pool_typed(bool maximum, karat_dtype dtype, const pooling *job, const window *area,
                            const strip *run, int64_t input, int64_t output) {
  const karat_call *call = job->call;
  const char *from = (const char *)call->inputs[0].data + input * size_of(dtype) + area->offset;
  char *to = (char *)call->outputs[0].data + output * size_of(dtype);
  int64_t *places =
      maximum && call->outputs[1].data ? (int64_t *)call->outputs[1].data + output : NULL;
  const bool side_by_side = !places && run->count >= LANES && run->output_pitch == 1;
  if (side_by_side && run->input_pitch == 1) {
    pool_by_shape((recipe){maximum, dtype, ADJACENT, 0}, job, area, run, from, to);
  } else if (side_by_side && run->input_pitch == 2) {
    pool_by_shape((recipe){maximum, dtype, ALTERNATE, 0}, job, area, run, from, to);
  } else if (dtype == KARAT_F32 && run->upcoming) {
    pool_scattered((recipe){maximum, dtype, SCATTERED, 0}, true, job, area, run, from, to, places);
  } else {
    pool_scattered((recipe){maximum, dtype, SCATTERED, 0}, false, job, area, run, from, to, places);
  }
}

#define KERNEL(name, maximum, dtype)                                                            \
  __attribute__((noinline)) static void name(const pooling *job, const window *area,            \
                                             const strip *run, int64_t input, int64_t output) { \
    pool_typed(maximum, dtype, job, area, run, input, output);                                  \
  }

KERNEL(average_f32, false, KARAT_F32)
KERNEL(average_f16, false, KARAT_F16)
KERNEL(average_bf16, false, KARAT_BF16)
KERNEL(maximum_f32, true, KARAT_F32)
KERNEL(maximum_f16, true, KARAT_F16)
KERNEL(maximum_bf16, true, KARAT_BF16)

void ISA(karat_x86_pool_strips)(const pooling *job, const window *area, const strip *run,
                                int64_t input, int64_t output) {
  static void (*const kernels[2][3])(const pooling *, const window *, const strip *, int64_t,
                                     int64_t) = {{average_f32, average_f16, average_bf16},
                                                 {maximum_f32, maximum_f16, maximum_bf16}};
  kernels[job->call->op == KARAT_MAX_POOL2D][job->call->inputs[0].dtype](job, area, run, input,
                                                                         output);
}
