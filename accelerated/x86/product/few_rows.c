// The methods for few rows, which read `b` once and do not pack it. The rows are widened whole.
#include "accelerated/x86/product/matrices.h"
#include "accelerated/x86/product/strip.h"

#define MOST_ROWS 32          // Only products of integer codes have so many.
#define WIDEST INT64_C(4096)  // Columns, in_lines.
#define LINES_TOGETHER 8

static row_kind kind_of(const matrices *job) {
  return !job->integers ? ROW_FLOATS : job->b.type == Q4 ? ROW_BYTES : ROW_SHORTS;
}

static int64_t blocks_in_row(const matrices *job) {
  return job->block ? job->b.scales->shape.at[1] : 0;
}

// One more cache line keeps the rows in different sets of the cache.
static int64_t row_pitch(const matrices *job) {
  if (kind_of(job) == ROW_BYTES) return blocks_in_row(job) * ROW_BYTES_PER_BLOCK;
  return round_up(job->depth * (job->integers ? 2 : 4), 64) + 64;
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
    } else if (kind_of(job) == ROW_SHORTS) {
      widen_integers(a->type, from, job->depth, 0, (int16_t *)to);
      store(to + 2 * job->depth, splat(0));
    }
    for (int64_t j = 0; kind_of(job) == ROW_BYTES && j < blocks; j++)
      arrange_block(a->type, (const uint8_t *)from + bytes_of(a->type, 32 * j),
                    (int8_t *)to + j * ROW_BYTES_PER_BLOCK);
    if (a->scales)
      widen_line(a->scales->dtype, scale_at(a, block->first[0] + i, 0), blocks,
                 (float *)(block->scratch + job->offsets.row_scales) + i * blocks);
  }
}

static float *begin(const matrices *job, const output_block *block) {
  if (block->new_rows) widen_rows(job, block);
  return memset(block->scratch + job->offsets.sums, 0,
                (size_t)(4 * block->count[0] * job->size[1]));
}

static void list_columns(const matrices *job, const operand *b, int64_t first, const char **lines) {
  first = smaller(first, b->lines - 1);
  list_lines(element_at(job, b, first, 0), bytes_of(b->type, job->depth), b->lines - first, STRIP,
             lines);
}

static void multiply_strips(const matrices *job, const output_block *block) {
  const operand *b = &block->b;
  const char *lines[2][STRIP], *scale_lines[STRIP];
  float *sums = begin(job, block), *scales = (float *)(block->scratch + job->offsets.column_scales);
  strip work = {
      b->type,
      .terms = job->depth,
      .kind = kind_of(job),
      .rows = block->scratch + job->offsets.rows,
      .row_count = block->count[0],
      .row_pitch = row_pitch(job),
      .pitch = job->size[1],
      .block = job->block,
      .row_scales = block->a.scales ? (float *)(block->scratch + job->offsets.row_scales) : NULL,
      .column_scales = scales};
  list_columns(job, b, block->first[1], lines[0]);
  for (int64_t at = 0; at < block->count[1]; at += STRIP) {
    const int64_t first = block->first[1] + at, turn = at / STRIP % 2;
    list_columns(job, b, first + STRIP, lines[!turn]);
    work.lines = lines[turn], work.next_lines = lines[!turn], work.sums = sums + at;
    if (job->block) {
      list_lines(scale_at(b, first, 0), bytes_of(b->scales->dtype, blocks_in_row(job)),
                 b->lines - first, STRIP, scale_lines);
      pack_lines(b->scales->dtype, scale_lines, STRIP, 0, blocks_in_row(job), scales, STRIP);
    }
    multiply_strip(&work);
  }
  write_outputs(job, block, sums, job->size[1]);
}

static void multiply_lines(const matrices *job, const output_block *block) {
  const operand *b = &block->b;
  const int64_t pitch = bytes_of(b->type, b->lines);
  const char *lines[LINES_TOGETHER];
  weighted_lines work = {b->type,
                         lines,
                         .columns = block->count[1],
                         .ahead = LINES_TOGETHER * pitch,
                         .rows = block->count[0],
                         .weight_pitch = row_pitch(job) / 4,
                         .sums = begin(job, block),
                         .pitch = job->size[1]};
  for (int64_t term = 0; term < job->depth; term += LINES_TOGETHER) {
    work.count = smaller(LINES_TOGETHER, job->depth - term);
    work.weights = (const float *)(block->scratch + job->offsets.rows) + term;
    list_lines(element_at(job, b, block->first[1], term), pitch, work.count, work.count, lines);
    add_lines(&work);
  }
  write_outputs(job, block, work.sums, job->size[1]);
}

const method in_strips = {"strips", {MOST_ROWS, 256}, {1, STRIP}, lay_out, multiply_strips},
             in_lines = {"lines", {MOST_ROWS, WIDEST}, {1, 8 * LANES}, lay_out, multiply_lines};
