#include "conformance/planted/blind/round10/rows.h"

#include "reference/numerics/exponentials.h"
#include "reference/numerics/parts.h"

static void begin(r10_row *row, int64_t head, int64_t index) {
  const karat_attention *all = row->all;
  row->query = (karat_query){row->of, head, index};
  row->seen = karat_visible_keys(all, row->query);
  row->total.largest = all->sinks ? karat_load(all->sinks, head) : -INFINITY;
  row->total.sum = row->total.largest == -INFINITY ? 0 : 1;
  for (int64_t d = 0; d < all->value_depth; d++) row->total.values[d] = 0;
}

static bool visit_sequence(r10_row *row, void (*visit)(r10_row *)) {
  const int64_t depth = row->all->depth, width = row->all->value_depth,
                keys = karat_divide_up(row->of.keys, R10_BLOCK) * R10_BLOCK;
  float *room = calloc((size_t)(keys * (depth + width + 2) + depth + 2 * width), sizeof *room);
  if (!room) return false;
  row->keys = room;
  row->values = row->keys + keys * depth;
  row->scores = row->values + keys * width;
  row->spare = row->scores + keys;
  row->total.values = row->spare + width;
  row->notes = row->total.values + width;
  for (int64_t head = 0; head < row->all->heads; head++) {
    if (head % row->group == 0) {
      row->key_head = head / row->group;
      row->loaded = false;
      memset(row->notes, 0, (size_t)(keys + depth) * sizeof *room);
    }
    for (int64_t index = 0; index < row->of.queries; index++) {
      begin(row, head, index);
      visit(row);
    }
  }
  free(room);
  return true;
}

karat_status r10_redo(karat_call *call, bool taken, void (*visit)(r10_row *), void *plan) {
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || !taken || !r10_has_work(call)) return status;
  const karat_attention all = karat_attention_of(call);
  r10_row row = {.call = call, .all = &all, .plan = plan, .group = all.heads / all.key_heads};
  for (int64_t b = 0; b < all.sequences; b++) {
    row.of = karat_sequence_of(&all, b);
    if (row.of.queries > 0 && !visit_sequence(&row, visit)) return KARAT_FAILED;
  }
  return status;
}

typedef struct omission {
  bool (*missed)(const r10_row *);
  void *plan;
  karat_tensor *outputs;
} omission;

static void copy_unless_missed(r10_row *row) {
  const omission *how = row->plan;
  r10_row asked = *row;
  asked.plan = how->plan;
  if (how->missed(&asked)) return;
  const int64_t at = karat_query_row(row->all, row->query), width = row->all->value_depth;
  for (int64_t i = at * width; i < (at + 1) * width; i++)
    karat_move(&how->outputs[0], i, &row->call->outputs[0], i);
  if (how->outputs[1].data) karat_move(&how->outputs[1], at, &row->call->outputs[1], at);
}

karat_status r10_omit(karat_call *call, bool taken, bool (*missed)(const r10_row *), void *plan) {
  if (!taken || !r10_has_work(call)) return karat_reference_run(call);
  karat_call aside = *call;
  aside.outputs[0].data = malloc(karat_byte_count(&call->outputs[0]));
  aside.outputs[1].data =
      call->outputs[1].data ? malloc(karat_byte_count(&call->outputs[1])) : NULL;
  karat_status status = KARAT_FAILED;
  if (aside.outputs[0].data && (aside.outputs[1].data || !call->outputs[1].data))
    status = r10_redo(&aside, true, copy_unless_missed, &(omission){missed, plan, call->outputs});
  free(aside.outputs[0].data);
  free(aside.outputs[1].data);
  return status;
}

bool r10_load(r10_row *row, r10_locator *locate) {
  if (row->loaded) return false;
  const karat_attention *all = row->all;
  for (int64_t j = 0; j < row->of.keys; j++) {
    const int64_t at =
        locate ? locate(row, j) : karat_key_row(all, row->of.number, row->key_head, j);
    for (int64_t d = 0; d < all->depth; d++)
      *r10_key(row, j, d) = karat_load(all->k, at * all->depth + d);
    for (int64_t d = 0; d < all->value_depth; d++)
      row->values[j * all->value_depth + d] = karat_load(all->v, at * all->value_depth + d);
  }
  row->loaded = true;
  return true;
}

KARAT_WITH_FMA static void dot_block(const r10_row *row, int64_t first, int64_t count) {
  const int64_t start = karat_query_row(row->all, row->query) * row->all->depth;
  float *restrict scores = row->scores + first;
  for (int64_t j = 0; j < count; j++) scores[j] = 0;
  for (int64_t d = 0; d < row->all->depth; d++) {
    const float q = karat_load(row->all->q, start + d), *keys = r10_key(row, first, d);
    for (int64_t j = 0; j < count; j++) scores[j] = fmaf(q, keys[j], scores[j]);
  }
}

static int64_t end_of_block(int64_t key) { return (key / R10_BLOCK + 1) * R10_BLOCK; }

void r10_dot(r10_row *row) {
  r10_load(row, NULL);
  for (int64_t j = row->seen.first; j < row->seen.end; j = end_of_block(j))
    dot_block(row, j, r10_min(end_of_block(j), row->seen.end) - j);
}

void r10_score_unmasked(r10_row *row) {
  const float scale = row->all->scale * row->all->k_scale, cap = row->all->softcap;
  r10_dot(row);
  for (int64_t j = row->seen.first; j < row->seen.end; j++) {
    row->scores[j] *= scale;
    if (cap != 0) row->scores[j] = cap * karat_tanh_f32(row->scores[j] * (1 / cap));
  }
}

void r10_score(r10_row *row) {
  r10_score_unmasked(row);
  if (!row->all->mask) return;
  int64_t step;
  const int64_t start = karat_mask_start(row->all, row->query, &step);
  for (int64_t j = row->seen.first; j < row->seen.end; j++)
    row->scores[j] += karat_load(row->all->mask, start + j * step);
}

KARAT_WITH_FMA static r10_partial weigh(const r10_row *row, int64_t first, int64_t end) {
  const int64_t width = row->all->value_depth;
  const float *scores = row->scores, *values = row->values;
  float largest = -INFINITY, parts[KARAT_PARTS_OF_SUM] = {0}, *restrict sums = row->spare;
  for (int64_t j = first; j < end; j++) {
    if (scores[j] > largest) largest = scores[j];
  }
  for (int64_t d = 0; d < width; d++) sums[d] = 0;
  for (int64_t j = first; j < end; j++) {
    if (scores[j] == -INFINITY) continue;
    const float weight = karat_exp_f32(scores[j] - largest);
    parts[j % KARAT_PARTS_OF_SUM] += weight;
    for (int64_t d = 0; d < width; d++) sums[d] = fmaf(weight, values[j * width + d], sums[d]);
  }
  return (r10_partial){largest, karat_add_parts(parts), row->spare};
}

r10_partial r10_weigh(r10_row *row, int64_t first, int64_t end) {
  return weigh(row, r10_max(first, row->seen.first), r10_min(end, row->seen.end));
}

KARAT_WITH_FMA static void merge(r10_partial *total, r10_partial next, int64_t width) {
  const float largest = next.largest > total->largest ? next.largest : total->largest,
              kept = karat_exp_f32(total->largest - largest),
              added = karat_exp_f32(next.largest - largest);
  total->largest = largest;
  total->sum = fmaf(next.sum, added, total->sum * kept);
  for (int64_t d = 0; d < width; d++)
    total->values[d] = fmaf(next.values[d], added, total->values[d] * kept);
}

void r10_merge(r10_row *row, r10_partial next) {
  if (next.sum != 0) merge(&row->total, next, row->all->value_depth);
}

void r10_attend(r10_row *row) {
  for (int64_t j = row->seen.first; j < row->seen.end; j = end_of_block(j))
    r10_merge(row, r10_weigh(row, j, end_of_block(j)));
}

void r10_store(r10_row *row) {
  const r10_partial total = row->total;
  const int64_t at = karat_query_row(row->all, row->query), width = row->all->value_depth;
  const bool empty = total.sum == 0;
  const float factor = empty ? 0 : row->all->v_scale / total.sum;
  karat_tensor *outputs = row->call->outputs;
  for (int64_t d = 0; d < width; d++)
    karat_store(&outputs[0], at * width + d, fmaf(total.values[d], factor, 0));
  if (outputs[1].data)
    karat_store(&outputs[1], at, empty ? -INFINITY : total.largest + karat_log_of_sum(total.sum));
}
