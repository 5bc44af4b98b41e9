// The method for many rows. A slab of `b` is packed so that it fits the second-level cache, and
// each tile of `a`'s rows passes over it. Rows of f32 are read where they lie.
#include "accelerated/cpu/kernels.h"
#include "accelerated/cpu/product/matrices.h"
#include "accelerated/cpu/product/tile.h"
#include "reference/plan.h"

#define SLAB_WORDS INT64_C(256)  // Of each line.
#define SLAB_COLUMNS INT64_C(256)
#define ROWS_ACROSS (3 * PANEL)  // Of a transposed `a`, packed together.
#define MOST_BLOCKS (SLAB_WORDS / 16)

typedef struct slab {
  const matrices *job;
  const output_block *block;
  int64_t first, terms;
  float *rows;
  tile work;
} slab;

static int64_t words_of(const matrices *job, int64_t terms) {
  return job->integers ? karat_divide_up(terms, TERMS_PER_WORD) : terms;
}

// Slabs are made equal, in whole blocks and words.
static int64_t slab_terms(const matrices *job) {
  const int64_t slabs = greater(1, karat_divide_up(words_of(job, job->depth), SLAB_WORDS));
  return round_up(greater(1, karat_divide_up(job->depth, slabs)), KARAT_LONGEST_BLOCK);
}

// One more term keeps the panels in different sets of the cache.
static int64_t panel_pitch(const matrices *job) {
  return (words_of(job, slab_terms(job)) + 1) * PANEL;
}

static int64_t lay_out(matrices *job) {
  int64_t used = 0;
  job->offsets.rows = reserve(&used, 4 * panel_pitch(job) * (ROWS_ACROSS / PANEL));
  job->offsets.columns = reserve(&used, 4 * panel_pitch(job) * (job->size[1] / PANEL));
  if (job->block)
    job->offsets.column_scales = reserve(&used, 4 * (MOST_BLOCKS + MOST_PER_WORD) * job->size[1]);
  job->offsets.sums = reserve(&used, 4 * job->size[0] * job->size[1]);
  return used;
}

static void pack_columns(const slab *part) {
  const matrices *job = part->job;
  const operand *b = &part->block->b;
  const int64_t first = part->block->first[1], count = part->block->count[1];
  float *panel = (float *)part->work.panels, *scales = (float *)part->work.column_scales;
  if (b->across) {
    pack_across(&(crosswise){b->type, job->integers, element_at(job, b, first, part->first),
                             bytes_of(b->type, b->lines), count, part->terms, .offset = 0},
                panel, part->work.panel_pitch);
    return;
  }
  const char *lines[PANEL];
  for (int64_t at = 0; at < count; at += PANEL, panel += part->work.panel_pitch) {
    const int64_t width = smaller(PANEL, count - at);
    list_lines(element_at(job, b, first + at, 0), bytes_of(b->type, job->depth), width, PANEL,
               lines);
    pack_lines(job->integers ? TERMS : b->type, lines, width, part->first, part->terms, panel,
               PANEL);
    if (!job->block) continue;
    list_lines(scale_at(b, first + at, 0), bytes_of(b->scales->dtype, b->scales->shape.at[1]),
               width, PANEL, lines);
    pack_lines(b->scales->dtype, lines, width, part->first / job->block, part->work.runs,
               scales + at * part->work.runs, PANEL);
  }
}

// Where the slab's part of one row starts, after widening it into this slot if need be.
static const char *fetch_row(const slab *part, int64_t row, int64_t slot) {
  const operand *a = &part->block->a;
  const char *from = element_at(part->job, a, row, part->first);
  if (a->type == KARAT_F32) return from;
  float *to = part->rows + slot * (part->work.panel_pitch / PANEL - 1);
  if (part->job->integers) {
    to[(part->terms - 1) / TERMS_PER_WORD] = 0;
    widen_integers(a->type, from, part->terms, 0, (term *)to);
  } else {
    widen_line(a->type, from, part->terms, to);
  }
  return (const char *)to;
}

static void multiply_rows(const slab *part, int64_t first, int64_t count) {
  const matrices *job = part->job;
  const operand *a = &part->block->a;
  const char *starts[TILE_ROWS];
  float scales[TILE_ROWS * MOST_BLOCKS];
  tile work = part->work;
  work.starts = starts;
  work.row_scales = a->scales ? scales : NULL;
  if (a->across)
    pack_across(
        &(crosswise){a->type, job->integers, element_at(job, a, first, part->first),
                     bytes_of(a->type, a->lines), count, part->terms, term_offset(a->type, 0)},
        part->rows, work.panel_pitch);
  work.sums += (first - part->block->first[0]) * work.pitch;
  for (int64_t at = 0; at < count; at += work.rows, work.sums += work.rows * work.pitch) {
    work.rows = next_tile_rows(count - at);
    for (int64_t i = 0; i < work.rows; i++) {
      const int64_t row = at + i;
      starts[i] = a->across
                      ? (const char *)(part->rows + row / PANEL * work.panel_pitch + row % PANEL)
                      : fetch_row(part, first + row, i);
      if (a->scales)
        widen_line(a->scales->dtype, scale_at(a, first + row, part->first / job->block), work.runs,
                   scales + i * work.runs);
    }
    multiply_tile(&work);
  }
}

// Where a's terms are lower than its elements, each column's sum makes up for that.
static const float *make_up(const slab *part, int32_t offset, words *addends) {
  const words ones = splat_word(UINT32_MAX / ((1u << 8 * sizeof(term)) - 1));
  for (int64_t at = 0; at < part->work.columns; at += LANES) {
    const float *column = part->work.panels + at / PANEL * part->work.panel_pitch + at % PANEL;
    words sum = {0};
    for (int64_t i = 0; i < part->work.depth; i++)
      sum = add_dots(sum, ones, (words)load(column + i * PANEL));
    addends[at / LANES] = sum * (uint32_t)offset;
    if (part->work.addends) addends[at / LANES] += (words)load(part->work.addends + at);
  }
  return (const float *)addends;
}

// Whether the sums can be kept in the output, and need nothing but the bias at the end.
static bool sums_are_outputs(const matrices *job, const output_block *block) {
  return job->call->outputs[0].dtype == (job->integers ? KARAT_I32 : KARAT_F32) && !job->block &&
         !job->rows.scales && !job->rows.bias && !job->columns.scales &&
         block->count[1] % LANES == 0;
}

static void multiply(const matrices *job, const output_block *block) {
  static const float zeros[SLAB_COLUMNS];
  words addends[SLAB_COLUMNS / LANES];
  const int32_t offset = job->integers ? term_offset(block->a.type, 0) : 0;
  const bool direct = sums_are_outputs(job, block);
  const float *bias = direct ? (const float *)job->columns.bias : NULL;
  slab part = {job, block, .rows = (float *)(block->scratch + job->offsets.rows)};
  part.work = (tile){
      .kind = job->block      ? TILE_BLOCKS
              : job->integers ? TILE_INTEGERS
                              : TILE_FLOATS,
      .columns = block->count[1],
      .step = block->a.across ? 4 * PANEL : 4,
      .panels = (float *)(block->scratch + job->offsets.columns),
      .panel_pitch = panel_pitch(job),
      .sums = (float *)(direct ? output_at(job, block->batch, block->first[0], block->first[1])
                               : block->scratch + job->offsets.sums),
      .pitch = direct ? job->b.lines : job->size[1],
      .column_scales = (float *)(block->scratch + job->offsets.column_scales)};
  if (job->block) memset(part.work.sums, 0, (size_t)(4 * block->count[0] * part.work.pitch));
  const int64_t most_terms = slab_terms(job), end = block->first[0] + block->count[0],
                together = block->a.across ? ROWS_ACROSS : block->count[0];
  do {
    part.terms = smaller(most_terms, job->depth - part.first);
    part.work.runs = job->block ? part.terms / job->block : 1;
    part.work.depth = job->block ? job->block : words_of(job, part.terms);
    part.work.resumes = part.first > 0;
    part.work.addends = NULL;
    if (direct && part.first + part.terms == job->depth)
      part.work.addends = bias ? bias + block->first[1] : zeros;
    pack_columns(&part);
    if (offset != 0) part.work.addends = make_up(&part, offset, addends);
    for (int64_t row = block->first[0]; row < end; row += together)
      multiply_rows(&part, row, smaller(together, end - row));
    part.first += part.terms;
  } while (part.first < job->depth);
  if (!direct) write_outputs(job, block, part.work.sums, part.work.pitch);
}

const method in_tiles = {"tiles", {1056, SLAB_COLUMNS}, {TILE_ROWS, PANEL}, lay_out, multiply};
