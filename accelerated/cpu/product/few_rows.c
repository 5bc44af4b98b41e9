// The methods for few rows, which read `b` once and do not pack it. The rows are widened whole.
#include "accelerated/cpu/product/matrices.h"
#include "accelerated/cpu/product/strip.h"
#include "reference/plan.h"

#define FEW_ROWS 10           // With more, packing the other operand pays.
#define MOST_ROWS 32          // Only products of integer codes have so many.
#define WIDEST INT64_C(4096)  // Columns.
#define LINES_TOGETHER 8
#define LONG_COLUMN_BYTES 256
#define LONG_RUN 8
#define AHEAD 256  // Bytes.

static row_kind kind_of(const matrices *job) {
  return !job->integers ? ROW_FLOATS : job->b.type == Q4 ? ROW_BYTES : ROW_TERMS;
}

static int64_t blocks_in_row(const matrices *job) {
  return job->block ? job->b.scales->shape.at[1] : 0;
}

// One more cache line keeps the rows in different sets of the cache.
static int64_t row_pitch(const matrices *job) {
  if (kind_of(job) == ROW_BYTES) return blocks_in_row(job) * ROW_BYTES_PER_BLOCK;
  return round_up(job->depth * (job->integers ? (int64_t)sizeof(term) : 4), 64) + 64;
}

static int64_t lay_out(matrices *job) {
  int64_t used = 0;
  job->offsets.rows = reserve(&used, job->size[0] * row_pitch(job));
  job->offsets.row_scales = reserve(&used, 4 * job->size[0] * blocks_in_row(job));
  job->offsets.column_scales = reserve(&used, 4 * STRIP * (blocks_in_row(job) + MOST_PER_WORD));
  job->offsets.sums = reserve(&used, 4 * job->size[0] * job->size[1]);
  return used;
}

static void arrange_block(karat_dtype type, const uint8_t *from, int8_t *to) {
  int32_t sum = 0;
  UNROLLED for (int i = 0; i < 32; i++) {
    const int code = type == Q4 ? (from[i / 2] >> i % 2 * 4 & 15) - 8 : (int8_t)from[i];
    to[i / 8 * 8 + i % 2 * 4 + i % 8 / 2] = (int8_t)code;
    sum += 8 * code;
  }
  memcpy(to + 32, &sum, sizeof sum);
}

static void widen_rows(const matrices *job, const output_block *block) {
  const operand *a = &block->a;
  const int64_t blocks = blocks_in_row(job);
  for (int64_t i = 0; i < block->count[0]; i++) {
    const char *from = element_at(job, a, block->first[0] + i, 0);
    char *to = block->scratch + job->offsets.rows + i * row_pitch(job);
    if (kind_of(job) == ROW_FLOATS) {
      widen_line(a->type, from, job->depth, (float *)to);
      store(to + 4 * job->depth, splat(-0.0f));
    } else if (kind_of(job) == ROW_TERMS) {
      widen_integers(a->type, from, job->depth, 0, (term *)to);
      store((term *)to + job->depth, splat(0));
    }
    for (int64_t j = 0; kind_of(job) == ROW_BYTES && j < blocks; j++)
      arrange_block(a->type, (const uint8_t *)from + bytes_of(a->type, 32 * j),
                    (int8_t *)to + j * ROW_BYTES_PER_BLOCK);
    if (a->scales)
      widen_line(a->scales->dtype, scale_at(a, block->first[0] + i, 0), blocks,
                 (float *)(block->scratch + job->offsets.row_scales) + i * blocks);
  }
}

// The scales of a strip's columns, with the next strip's on their way.
static void load_scales(const matrices *job, const int64_t *columns, int64_t step, float *scales) {
  const operand *b = &job->b;
  const int64_t bytes = bytes_of(b->scales->dtype, blocks_in_row(job));
  const char *lines[STRIP];
  for (int i = 0; i < STRIP; i++) lines[i] = scale_at(b, columns[i], 0);
  pack_lines(b->scales->dtype, lines, STRIP, 0, blocks_in_row(job), scales, STRIP);
  for (int64_t at = bytes - 1; at >= 0; at -= 64) {
    UNROLLED for (int i = 0; i < STRIP; i++) prefetch(lines[i], step * bytes + at);
  }
}

// Where columns are long, each lane takes a run of neighbours, one in each strip. It then reads one
// long stream, which the CPU prefetches well. An odd run spreads the lanes over the cache's sets.
static void multiply_strips(const matrices *job, const output_block *block) {
  const int64_t count = block->count[1], bytes = bytes_of(block->b.type, job->depth);
  const bool in_runs = bytes >= LONG_COLUMN_BYTES && count > LONG_RUN * STRIP;
  const int64_t strips = karat_divide_up(count, STRIP) | in_runs, lane_step = in_runs ? strips : 1,
                strip_step = in_runs ? 1 : STRIP;
  if (block->new_rows) widen_rows(job, block);
  float *sums = (float *)(block->scratch + job->offsets.sums),
        *scales = (float *)(block->scratch + job->offsets.column_scales);
  _Alignas(64) float own[MOST_ROWS][STRIP];
  const char *lines[STRIP];
  const strip work = {
      block->b.type,
      lines,
      in_runs ? AHEAD : STRIP * bytes,
      job->depth,
      kind_of(job),
      .rows = block->scratch + job->offsets.rows,
      .row_count = block->count[0],
      .row_pitch = row_pitch(job),
      .sums = own[0],
      .pitch = STRIP,
      .block = job->block,
      .row_scales = block->a.scales ? (float *)(block->scratch + job->offsets.row_scales) : NULL,
      .column_scales = scales};
  for (int64_t first = 0; first < strips * strip_step; first += strip_step) {
    int64_t columns[STRIP];
    for (int i = 0; i < STRIP; i++) {
      columns[i] = block->first[1] + smaller(first + i * lane_step, count - 1);
      lines[i] = block->b.data + columns[i] * bytes;
    }
    if (job->block) load_scales(job, columns, strip_step, scales);
    memset(own, 0, (size_t)block->count[0] * sizeof own[0]);
    multiply_strip(&work);
    for (int64_t row = 0; row < block->count[0]; row++) {
      float *to = sums + row * job->size[1];
      if (!in_runs) memcpy(to + first, own[row], sizeof own[row]);
      for (int i = 0; in_runs && i < STRIP; i++) to[columns[i] - block->first[1]] = own[row][i];
    }
  }
  write_outputs(job, block, sums, job->size[1]);
}

// Long lines are streams that the CPU prefetches better by itself.
static void multiply_lines(const matrices *job, const output_block *block) {
  const operand *b = &block->b;
  const int64_t pitch = bytes_of(b->type, b->lines);
  const char *lines[LINES_TOGETHER];
  weighted_lines work = {b->type,
                         lines,
                         .columns = block->count[1],
                         .rows = block->count[0],
                         .weight_pitch = row_pitch(job) / 4,
                         .sums = (float *)(block->scratch + job->offsets.sums),
                         .pitch = job->size[1]};
  if (block->new_rows) widen_rows(job, block);
  memset(work.sums, 0, (size_t)(4 * work.rows * work.pitch));
  for (int64_t first = 0; first < job->depth; first += LINES_TOGETHER) {
    work.count = smaller(LINES_TOGETHER, job->depth - first);
    work.weights = (const float *)(block->scratch + job->offsets.rows) + first;
    list_lines(element_at(job, b, block->first[1], first), pitch, work.count, work.count, lines);
    add_lines(&work);
  }
  write_outputs(job, block, work.sums, job->size[1]);
}

static const method in_strips = {"strips",
                                 {MOST_ROWS, WIDEST},
                                 {1, STRIP},
                                 lay_out,
                                 multiply_strips},
                    in_lines = {
                        "lines", {MOST_ROWS, WIDEST}, {1, 8 * LANES}, lay_out, multiply_lines};

const method *method_for_few_rows(const matrices *job) {
  if (job->block && job->integers) return &in_strips;
  if (job->a.lines > FEW_ROWS || job->a.across || term_offset(job->a.type, 0) != 0) return NULL;
  if (job->b.across) return is_decoded_in_registers(job->b.type) ? &in_lines : NULL;
  return job->block || job->integers || is_decoded_in_registers(job->b.type) ? &in_strips : NULL;
}
