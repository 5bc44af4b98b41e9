#include "accelerated/cpu/product/tile.h"

typedef struct shape {
  tile_kind kind;
  int rows, vectors;
} shape;

#define EACH_SUM(of) \
  UNROLLED for (int i = 0; i < (of).rows; i++) UNROLLED for (int j = 0; j < (of).vectors; j++)

SPECIALISED bool in_integers(shape of) {
  return of.kind == TILE_INTEGERS || of.kind == TILE_DEPTHWISE_INTEGERS;
}

SPECIALISED floats add_product(shape of, floats a, floats b, floats sum) {
  return in_integers(of) ? (floats)add_dots((words)sum, (words)a, (words)b) : fused(a, b, sum);
}

SPECIALISED void add_run(shape of, const tile *job, const char *const *starts, int64_t at,
                         const float *panel, floats sums[TILE_ROWS][2]) {
  const char *rows[TILE_ROWS];
  UNROLLED for (int i = 0; i < of.rows; i++) rows[i] = starts[i];
  const int64_t step = job->step;
  const float *end = panel + job->depth * PANEL;
  // NEON multiplies by a lane of a register, so one load serves four steps.
  for (; VECTOR == 16 && step == 4 && end - panel >= LANES * PANEL; at += VECTOR) {
    floats a[TILE_ROWS];
    UNROLLED for (int i = 0; i < of.rows; i++) {
      floats four = load(rows[i] + at);
      KEEP_ORDER(four);  // Or GCC loads each lane by itself.
      a[i] = four;
    }
    UNROLLED for (int lane = 0; lane < LANES; lane++, panel += PANEL) {
      const floats b[2] = {load(panel), load(panel + LANES)};
      EACH_SUM(of) sums[i][j] = add_product(of, splat(a[i][lane]), b[j], sums[i][j]);
    }
  }
  _Pragma("GCC unroll 2") for (; panel < end; panel += PANEL, at += step) {
    const floats b[2] = {load(panel), load(panel + LANES)};
    EACH_SUM(of) {
      float a;
      memcpy(&a, rows[i] + at, sizeof a);
      sums[i][j] = add_product(of, splat(a), b[j], sums[i][j]);
    }
  }
}

// An integer weight is the first term of its word, and the others are 0.
SPECIALISED void add_tap(shape of, const char *const *starts, int64_t column, const float *panel,
                         floats sums[TILE_ROWS][2]) {
  const floats b[2] = {load(panel), load(panel + LANES)};
  EACH_SUM(of) {
    const floats a = in_integers(of)
                         ? (floats)load_single_terms((const term *)starts[i] + column + j * LANES)
                         : load(starts[i] + 4 * (column + j * LANES));
    sums[i][j] = add_product(of, a, b[j], sums[i][j]);
  }
}

SPECIALISED void multiply_panel(shape of, const tile *job, int64_t column, const float *panel) {
  float *to = job->sums + column;
  const int64_t pitch = job->pitch;
  floats sums[TILE_ROWS][2];
  if (job->resumes) {
    EACH_SUM(of) sums[i][j] = load(to + i * pitch + j * LANES);
  } else {
    EACH_SUM(of) sums[i][j] = splat(0);
  }
  UNROLLED for (int i = 0; i < of.rows; i++) prefetch(to + i * pitch, 8 * PANEL - 1);
  const char *const *starts = job->starts;
  for (int64_t run = job->runs; run > 0; run--, starts += TILE_ROWS, panel += job->depth * PANEL) {
    if (!starts[0]) continue;
    if (of.kind == TILE_FLOATS || of.kind == TILE_INTEGERS) {
      add_run(of, job, starts, job->offset, panel, sums);
    } else {
      add_tap(of, starts, job->offset + column, panel, sums);
    }
  }
  if (job->addends) {
    EACH_SUM(of) {
      const floats addend = load(job->addends + column + j * LANES);
      sums[i][j] =
          in_integers(of) ? (floats)((words)sums[i][j] + (words)addend) : sums[i][j] + addend;
    }
  }
  EACH_SUM(of) store(to + i * pitch + j * LANES, sums[i][j]);
}

SPECIALISED void multiply_blocks(shape of, const tile *job, int64_t column, const float *panel) {
  float *to = job->sums + column;
  const int64_t pitch = job->pitch, runs = job->runs;
  const float *scales = job->column_scales + column * runs, *row_scales = job->row_scales;
  for (int64_t run = 0; run < runs; run++, panel += job->depth * PANEL, scales += PANEL) {
    floats sums[TILE_ROWS][2];
    EACH_SUM(of) sums[i][j] = splat(0);
    add_run(of, job, job->starts, run * job->depth * job->step, panel, sums);
    const floats b[2] = {load(scales), load(scales + LANES)};
    EACH_SUM(of) {
      float *total = to + i * pitch + j * LANES;
      store(total,
            fused(sums[i][j], row_scales ? row_scales[i * runs + run] * b[j] : b[j], load(total)));
    }
  }
}

SPECIALISED void multiply_panels(tile_kind kind, int rows, const tile *job) {
  const float *panel = job->panels;
  int64_t column = 0;
  for (; column + LANES < job->columns; column += PANEL, panel += job->panel_pitch) {
    if (kind == TILE_BLOCKS) multiply_blocks((shape){kind, rows, 2}, job, column, panel);
    if (kind != TILE_BLOCKS) multiply_panel((shape){kind, rows, 2}, job, column, panel);
  }
  if (column >= job->columns) return;
  if (kind == TILE_BLOCKS) multiply_blocks((shape){kind, rows, 1}, job, column, panel);
  if (kind != TILE_BLOCKS) multiply_panel((shape){kind, rows, 1}, job, column, panel);
}

#define KERNEL(name, kind)                                     \
  static void name(const tile *job) {                          \
    UNROLLED for (int rows = 1; rows <= TILE_ROWS; rows++) {   \
      if (job->rows == rows) multiply_panels(kind, rows, job); \
    }                                                          \
  }

KERNEL(multiply_floats, TILE_FLOATS)
KERNEL(multiply_integers, TILE_INTEGERS)
KERNEL(multiply_depthwise_floats, TILE_DEPTHWISE_FLOATS)
KERNEL(multiply_depthwise_integers, TILE_DEPTHWISE_INTEGERS)
KERNEL(multiply_scaled_blocks, TILE_BLOCKS)

void multiply_tile(const tile *job) {
  static void (*const kernels[])(const tile *) = {
      [TILE_FLOATS] = multiply_floats,
      [TILE_INTEGERS] = multiply_integers,
      [TILE_DEPTHWISE_FLOATS] = multiply_depthwise_floats,
      [TILE_DEPTHWISE_INTEGERS] = multiply_depthwise_integers,
      [TILE_BLOCKS] = multiply_scaled_blocks};
  kernels[job->kind](job);
}
