// Attention with a key in each lane, as in decoding. Keys and values are read where they lie.
#include "accelerated/cpu/attention/attention.h"
#include "accelerated/cpu/product/strip.h"
#include "accelerated/cpu/rows/groups.h"

// The keys of one block that any row sees. All arrays count from the block's start.
typedef struct block {
  int64_t start, first, end;
  const char *keys[BLOCK], *values[BLOCK];
  _Alignas(64) float scores[FEW_ROWS][BLOCK], weights[FEW_ROWS][BLOCK];
  bool hides[FEW_ROWS];  // Some key does not take part for that row.
} block;

static void find_dots(const chunk *part, block *now) {
  const attention *job = part->job;
  const int64_t first = now->first & -STRIP, end = round_up(now->end, STRIP);
  list_keys(part, now->start + now->first, now->end - now->first, now->keys + now->first,
            now->values + now->first);
  for (int64_t i = first; i < now->first; i++) now->keys[i] = now->keys[now->first];
  for (int64_t i = now->end; i < end; i++) now->keys[i] = now->keys[now->first];
  memset(now->scores, 0, (size_t)part->count * sizeof now->scores[0]);
  strip work = {job->call->inputs[1].dtype,
                .terms = job->depth,
                .kind = ROW_FLOATS,
                .rows = part->scratch + job->offsets.queries,
                .row_count = part->count,
                .row_pitch = 4 * pitch_of(job->depth),
                .pitch = BLOCK};
  for (int64_t at = first; at < end; at += STRIP) {
    work.lines = now->keys + at, work.sums = now->scores[0] + at;
    // The values come next after the last keys.
    work.ahead =
        (int64_t)((uintptr_t)(at + STRIP < end ? work.lines[STRIP] : now->values[now->first]) -
                  (uintptr_t)work.lines[0]);
    multiply_strip(&work);
  }
}

// ATT-3 and ATT-4 for one row. It returns the largest score.
static float finish_scores(const chunk *part, block *now, int64_t index) {
  const attention job = *part->job;
  const row *each = &part->rows[index];
  const int32_t first = (int32_t)clamp(each->first - now->start, 0, BLOCK),
                end = (int32_t)clamp(each->end - now->start, 0, BLOCK);
  float *masks = now->weights[index];  // They are not yet in use.
  if (job.mask) {
    const int64_t step = job.mask_steps[3];
    memset(masks, 0, sizeof now->weights[0]);
    widen_line(job.mask->dtype,
               each->mask + bytes_of(job.mask->dtype, step * (now->start + now->first)),
               step ? now->end - now->first : 1, masks + step * now->first);
  }
  floats largest = splat(-INFINITY);
  ints hidden = {0};
  for (int64_t at = now->first & -GROUP; at < round_up(now->end, GROUP); at += LANES) {
    const ints keys = lane_numbers() + (int32_t)at;
    floats s = score_of(load(now->scores[index] + at), job.scale, job.softcap);
    if (job.mask) s += job.mask_steps[3] ? load(masks + at) : splat(masks[0]);
    s = blend((keys >= first) & (keys < end), s, splat(-INFINITY));
    hidden |= s == -INFINITY;
    largest = higher(s, largest);
    store(now->scores[index] + at, s);
  }
  now->hides[index] = sign_bits(hidden) != 0;
  return highest_lane(largest);
}

// ATT-5's e, and its l'.
static float weigh(block *now, int64_t index, float largest) {
  const floats offset = offset_of(splat(largest));
  floats parts[PARTS], e[PARTS];
  clear_group(parts);
  for (int64_t at = now->first & -GROUP; at < now->end; at += GROUP) {
    load_group((group){KARAT_F32, at, 0}, now->scores[index], e);
    UNROLLED for (int i = 0; i < PARTS; i++) e[i] = (e[i] - offset) * LOG2E;
    exp2_each(PARTS, e);
    UNROLLED for (int i = 0; i < PARTS; i++) parts[i] += e[i];
    store_group((group){KARAT_F32, at, 0}, now->weights[index], e);
  }
  return add_parts(KARAT_F32, parts);
}

#define VALUES_TOGETHER 16

// For these rows, from keys `first` to `end`.
static void add_values(const chunk *part, const block *now, int64_t first, int64_t end,
                       int64_t first_row, int64_t rows) {
  const attention *job = part->job;
  const int64_t pitch = pitch_of(job->value_depth);
  weighted_lines work = {
      job->call->inputs[2].dtype,
      .columns = job->value_depth,
      .rows = rows,
      .weight_pitch = BLOCK,
      .sums = (float *)(part->scratch + job->offsets.block_sums) + first_row * pitch,
      .pitch = pitch};
  for (; first < end; first += VALUES_TOGETHER) {
    work.lines = now->values + first, work.weights = now->weights[first_row] + first;
    work.count = smaller(VALUES_TOGETHER, end - first);
    work.ahead = first + work.count < end ? work.lines[work.count] - work.lines[0] : 0;
    add_lines(&work);
  }
}

// A hidden key has the weight 0, which is wrong only if its value is not finite. This passes it
// over.
static void sum_with_care(const chunk *part, const block *now, int64_t index, float *sums) {
  memset(sums, 0, 4 * (size_t)pitch_of(part->job->value_depth));
  for (int64_t key = now->first; key < now->end; key++) {
    if (now->scores[index][key] != -INFINITY) add_values(part, now, key, key + 1, index, 1);
  }
}

static void meet(const chunk *part, block *now, softmax *total, float *outputs) {
  const attention *job = part->job;
  const int64_t pitch = pitch_of(job->value_depth),
                vectors = (job->value_depth + LANES - 1) / LANES;
  find_dots(part, now);
  softmax own = {splat(-INFINITY), splat(0)};
  for (int64_t i = 0; i < part->count; i++) own.largest[i] = finish_scores(part, now, i);
  for (int64_t i = 0; i < part->count; i++) own.sum[i] = weigh(now, i, own.largest[i]);
  floats factors[2];
  merge(total, own, factors);
  float *sums =
      memset(part->scratch + job->offsets.block_sums, 0, (size_t)(4 * part->count * pitch));
  add_values(part, now, now->first, now->end, 0, part->count);
  for (int64_t i = 0; i < part->count; i++, sums += pitch, outputs += pitch) {
    if (now->hides[i] && has_nan(sums, vectors, LANES)) sum_with_care(part, now, i, sums);
    for (int64_t d = 0; d < job->value_depth; d += LANES)
      store(outputs + d,
            fused(load(sums + d), splat(factors[1][i]), load(outputs + d) * factors[0][i]));
  }
}

void attend_in_strips(const chunk *part) {
  const attention *job = part->job;
  const karat_tensor *q = job->call->inputs, *output = job->call->outputs;
  const int64_t pitch = pitch_of(job->value_depth), end = part->rows[part->count - 1].end;
  float *outputs =
      memset(part->scratch + job->offsets.totals, 0, (size_t)(4 * part->count * pitch));
  for (int64_t i = 0; i < part->count; i++) {
    float *query = (float *)(part->scratch + job->offsets.queries) + i * pitch_of(job->depth);
    widen_line(q->dtype, row_in(q, part->rows[i].place, job->depth), job->depth, query);
    store(query + job->depth, splat(-0.0f));
  }
  softmax total = begin_softmax(part->rows, part->count);
  block now;
  for (int64_t first = part->rows[0].first; first < end; first = now.start + BLOCK) {
    now.start = first & -BLOCK, now.first = first - now.start;
    now.end = smaller(BLOCK, end - now.start);
    meet(part, &now, &total, outputs);
  }
  const floats factors = end_softmax(job, total, part->rows, part->count);
  for (int64_t i = 0; i < part->count; i++, outputs += pitch) {
    for (int64_t d = 0; d < job->value_depth; d += LANES)
      store(outputs + d, fused(load(outputs + d), splat(factors[i]), splat(0)));
    narrow_line(output->dtype, outputs, job->value_depth,
                row_in(output, part->rows[i].place, job->value_depth));
  }
}
