// Attention with a row in each lane, as in a prefill. Keys and values are then the rows of the
// tiles, so neither is transposed, and a softmax never crosses lanes.
#include "accelerated/cpu/attention/attention.h"
#include "accelerated/cpu/product/tile.h"

#define PARTS 32
#define KEYS_TOGETHER 4
#define MOST_DEPTH_IN_PLACE 96  // Longer rows would crowd into too few sets of the cache.

// A panel of rows, and the keys of one block that any of them sees.
typedef struct meeting {
  const attention *job;
  const row *rows;
  int64_t count;
  int64_t start, first, end;  // The last two count from the block's start.
  int64_t key_pitch, value_pitch;
  const float *keys, *values;  // As widened, from `first` on.
  bool hides;                  // Some key does not take part for some row.
  _Alignas(64) float scores[(BLOCK + MOST_PER_WORD) * PANEL],
      weights[(BLOCK + MOST_PER_WORD) * PANEL];
} meeting;

// Each of `count` lines of a matrix by a panel. Line i starts `pitch` floats after the last.
static void multiply(const float *matrix, int64_t count, int64_t pitch, tile work) {
  const char *starts[TILE_ROWS];
  work.runs = 1, work.starts = starts, work.pitch = PANEL;
  for (int64_t at = 0; at < count; at += work.rows, work.sums += work.rows * PANEL) {
    work.rows = next_tile_rows(count - at);
    UNROLLED for (int64_t i = 0; i < TILE_ROWS; i++) starts[i] =
        (const char *)(matrix + (at + (i < work.rows ? i : 0)) * pitch);
    multiply_tile(&work);
  }
}

// Into the weights, which are not yet in use. One that serves all keys is the first.
static void load_masks(meeting *now) {
  const attention *job = now->job;
  const char *lines[PANEL];
  for (int64_t i = 0; i < PANEL; i++) lines[i] = now->rows[smaller(i, now->count - 1)].mask;
  const int64_t step = job->mask_steps[3];
  pack_lines(job->mask->dtype, lines, now->count, step * (now->start + now->first),
             step ? now->end - now->first : 1, now->weights + now->first * PANEL, PANEL);
}

// ATT-3 and ATT-4 for a vector of rows. It returns the largest scores.
SPECIALISED floats finish_scores(bool plain, meeting *now, int64_t lane) {
  const attention job = *now->job;
  ints firsts = {0}, ends = {0};
  for (int64_t i = 0; i < LANES; i++) {
    const row *each = &now->rows[smaller(lane + i, now->count - 1)];
    firsts[i] = (int32_t)clamp(each->first - now->start, 0, BLOCK);
    ends[i] = (int32_t)clamp(each->end - now->start, 0, BLOCK);
  }
  const int64_t first = now->first, end = now->end, all_from = firsts[LANES - 1], all_to = ends[0];
  floats largest = splat(-INFINITY), lowest = splat(0);
  for (int64_t key = first; key < end; key++) {
    float *score = now->scores + key * PANEL + lane;
    floats s = score_of(load(score), job.scale, plain ? 0 : job.softcap);
    if (!plain && job.mask)
      s += load(now->weights + (job.mask_steps[3] ? key : first) * PANEL + lane);
    if (key < all_from || key >= all_to)
      s = blend((firsts <= (int32_t)key) & (ends > (int32_t)key), s, splat(-INFINITY));
    largest = higher(s, largest), lowest = lower(s, lowest);
    store(score, s);
  }
  now->hides |= sign_bits(lowest == -INFINITY) != 0;
  return largest;
}

// ATT-5's e, and its l'.
static floats weigh(meeting *now, int64_t lane, floats largest) {
  const int64_t first = now->first & -KEYS_TOGETHER, end = round_up(now->end, KEYS_TOGETHER);
  float *scores = now->scores + lane, *weights = now->weights + lane;
  for (int64_t key = first; key < now->first; key++) store(scores + key * PANEL, splat(-INFINITY));
  for (int64_t key = now->end; key < end; key++) store(scores + key * PANEL, splat(-INFINITY));
  const floats offset = offset_of(largest);
  floats parts[PARTS], e[KEYS_TOGETHER];
  UNROLLED for (int i = 0; i < PARTS; i++) parts[i] = splat(0);
  for (int64_t key = first; key < end; key += KEYS_TOGETHER) {
    UNROLLED for (int i = 0; i < KEYS_TOGETHER; i++) e[i] =
        (load(scores + (key + i) * PANEL) - offset) * LOG2E;
    exp2_each(KEYS_TOGETHER, e);
    UNROLLED for (int i = 0; i < KEYS_TOGETHER; i++) {
      store(weights + (key + i) * PANEL, e[i]);
      parts[(key & (PARTS - 1)) + i] += e[i];
    }
  }
  UNROLLED for (int half = PARTS / 2; half > 0; half /= 2) {
    UNROLLED for (int i = 0; i < half; i++) parts[i] += parts[i + half];
  }
  return parts[0];
}

// A hidden key has the weight 0, which is wrong only if its value is not finite. This passes it
// over.
static void sum_with_care(const meeting *now, int64_t lane, float *sums) {
  for (int64_t d = 0; d < now->job->value_depth; d++) {
    floats sum = splat(0);
    for (int64_t key = now->first; key < now->end; key++) {
      const floats value = splat(now->values[(key - now->first) * now->value_pitch + d]);
      sum = blend(load(now->scores + key * PANEL + lane) == -INFINITY, sum,
                  fused(load(now->weights + key * PANEL + lane), value, sum));
    }
    store(sums + d * PANEL + lane, sum);
  }
}

static void meet(meeting *now, const float *queries, softmax totals[2], float *outputs,
                 float *sums) {
  const attention *job = now->job;
  const int64_t keys = now->end - now->first, value_depth = job->value_depth;
  multiply(now->keys, keys, now->key_pitch,
           (tile){.columns = now->count,
                  .depth = job->depth,
                  .step = 4,
                  .panels = queries,
                  .sums = now->scores + now->first * PANEL});
  if (job->mask) load_masks(now);
  softmax block[2];
  now->hides = false;
  for (int64_t i = 0; i * LANES < now->count; i++) {
    block[i].largest = job->mask || job->softcap != 0 ? finish_scores(false, now, i * LANES)
                                                      : finish_scores(true, now, i * LANES);
    block[i].sum = weigh(now, i * LANES, block[i].largest);
  }
  multiply(now->values, value_depth, 1,
           (tile){.columns = now->count,
                  .depth = keys,
                  .step = 4 * now->value_pitch,
                  .panels = now->weights + now->first * PANEL,
                  .sums = sums});
  for (int64_t lane = 0; lane < now->count; lane += LANES) {
    if (now->hides && has_nan(sums + lane, value_depth, PANEL)) sum_with_care(now, lane, sums);
    floats factors[2];
    merge(&totals[lane / LANES], block[lane / LANES], factors);
    for (int64_t at = lane; at < value_depth * PANEL; at += PANEL)
      store(outputs + at, fused(load(sums + at), factors[1], load(outputs + at) * factors[0]));
  }
}

// Rows of keys or values as f32. They are read where they lie if they are that already, and dense.
static const float *fetch(const attention *job, const char *const *lines, int64_t count,
                          int64_t depth, char *room, int64_t *pitch) {
  const karat_dtype type = job->call->inputs[1].dtype;
  if (type == KARAT_F32 && !job->query_starts && depth <= MOST_DEPTH_IN_PLACE) {
    *pitch = depth;
    return (const float *)lines[0];
  }
  *pitch = pitch_of(depth);
  for (int64_t i = 0; i < count; i++) widen_line(type, lines[i], depth, (float *)room + i * *pitch);
  return (const float *)room;
}

// `outputs` is [value_depth][PANEL], and `turned` has room for a panel's rows.
static void write_rows(const attention *job, const row *rows, int64_t count,
                       const softmax totals[2], float *outputs, float *turned) {
  const int64_t depth = job->value_depth, pitch = pitch_of(depth);
  for (int64_t lane = 0; lane < count; lane += LANES) {
    const floats factors = end_softmax(job, totals[lane / LANES], rows + lane, count - lane);
    for (int64_t at = lane; at < depth * PANEL; at += PANEL)
      store(outputs + at, fused(load(outputs + at), factors, splat(0)));
  }
  const char *lines[LANES];
  for (int64_t d = 0; d < depth; d += LANES) {
    list_lines(outputs + d * PANEL, 4 * PANEL, depth - d, LANES, lines);
    transpose_words(lines, LANES, 0, 4 * round_up(count, 4), turned + d, pitch);
  }
  const karat_tensor *output = job->call->outputs;
  for (int64_t i = 0; i < count; i++)
    narrow_line(output->dtype, turned + i * pitch, depth, row_in(output, rows[i].place, depth));
}

void attend_in_tiles(const chunk *part) {
  const attention *job = part->job;
  const karat_tensor *q = job->call->inputs;
  const int64_t pitch = pitch_of(job->depth), value_pitch = pitch_of(job->value_depth);
  float *queries = (float *)(part->scratch + job->offsets.queries),
        *outputs = (float *)(part->scratch + job->offsets.totals),
        *sums = (float *)(part->scratch + job->offsets.block_sums);
  softmax totals[MOST_ROWS / LANES];
  for (int64_t at = 0; at < part->count; at += LANES) {
    const char *lines[LANES];
    for (int64_t i = 0; i < LANES; i++)
      lines[i] = row_in(q, part->rows[smaller(at + i, part->count - 1)].place, job->depth);
    pack_lines(q->dtype, lines, LANES, 0, job->depth, queries + (at & -PANEL) * pitch + at % PANEL,
               PANEL);
    totals[at / LANES] = begin_softmax(part->rows + at, part->count - at);
    if (at % PANEL == 0)
      memset(outputs + at * value_pitch, 0, (size_t)(4 * PANEL * job->value_depth));
  }
  meeting now;
  now.job = job;
  for (int64_t first = part->rows[0].first, end; first < part->rows[part->count - 1].end;
       first = end) {
    now.start = first & -BLOCK;
    end = smaller(now.start + BLOCK, part->rows[part->count - 1].end);
    const char *key_lines[BLOCK], *value_lines[BLOCK];
    list_keys(part, first, end - first, key_lines, value_lines);
    const float *keys = fetch(job, key_lines, end - first, job->depth,
                              part->scratch + job->offsets.keys, &now.key_pitch),
                *values = fetch(job, value_lines, end - first, job->value_depth,
                                part->scratch + job->offsets.values, &now.value_pitch);
    for (int64_t at = 0; at < part->count; at += PANEL) {
      now.rows = part->rows + at, now.count = smaller(PANEL, part->count - at);
      now.first = greater(first, now.rows[0].first) - now.start;
      now.end = smaller(end, now.rows[now.count - 1].end) - now.start;
      if (now.first >= now.end) continue;
      const int64_t passed = now.start + now.first - first;
      now.keys = keys + passed * now.key_pitch;
      now.values = values + passed * now.value_pitch;
      meet(&now, queries + at * pitch, totals + at / LANES, outputs + at * value_pitch, sums);
    }
  }
  for (int64_t at = 0; at < part->count; at += PANEL)
    write_rows(job, part->rows + at, smaller(PANEL, part->count - at), totals + at / LANES,
               outputs + at * value_pitch, sums);
}
