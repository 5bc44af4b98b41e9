// Where a call keeps its queries and keys, and which thread gets each chunk of rows.
#include "accelerated/cpu/attention/attention.h"

#include "accelerated/cpu/kernels.h"
#include "accelerated/cpu/product/tile.h"
#include "reference/plan.h"

typedef struct sequence {
  int64_t first_token, queries, keys;
} sequence;

static void find_mask_steps(attention *job) {
  const karat_list *shape = &job->mask->shape;
  for (int64_t dim = shape->length - 1, step = 1; dim >= 0; step *= shape->at[dim--])
    job->mask_steps[4 - shape->length + dim] = shape->at[dim] > 1 ? step : 0;
}

static void lay_out(attention *job) {
  const int64_t rows = round_up(job->most_rows, PANEL), depth = pitch_of(job->depth),
                value_depth = pitch_of(job->value_depth);
  job->offsets.queries = reserve(&job->thread_bytes, 4 * rows * depth);
  job->offsets.block_sums = reserve(&job->thread_bytes, 4 * PANEL * value_depth);
  job->offsets.totals = reserve(&job->thread_bytes, 4 * rows * value_depth);
  job->offsets.keys = reserve(&job->thread_bytes, 4 * job->most_keys * depth);
  job->offsets.values = reserve(&job->thread_bytes, 4 * job->most_keys * value_depth);
}

// It reads no element, and has no threads if there is no row.
static attention attention_of(const karat_call *call) {
  const karat_attention_params *params = &call->params.attention;
  const bool paged = call->op == KARAT_PAGED_ATTENTION;
  const int64_t *q = call->inputs[0].shape.at, *k = call->inputs[1].shape.at;
  attention job = {call,
                   .mask = !paged && karat_has_input(call, 3) ? &call->inputs[3] : NULL,
                   .key_lengths = optional_data(call, paged ? 5 : 4),
                   .page_table = paged ? call->inputs[3].data : NULL,
                   .query_starts = paged ? karat_input(call, 4)->data : NULL,
                   .sinks = optional_data(call, paged ? 6 : 5),
                   .sequences = call->inputs[paged ? 3 : 0].shape.at[0],
                   .heads = q[1],
                   .key_heads = k[paged ? 2 : 1],
                   .depth = k[3],
                   .value_depth = call->inputs[2].shape.at[3],
                   .page_size = k[paged ? 1 : 2],
                   .scale = (float)params->scale * (paged ? (float)params->k_scale : 1),
                   .softcap = (float)params->softcap,
                   .v_scale = paged ? (float)params->v_scale : 1};
  const int64_t rows = karat_element_count(&call->outputs[1]);
  if (rows == 0) return job;
  if (job.mask) find_mask_steps(&job);
  const double keys = (double)job.page_size * (paged ? (double)call->inputs[3].shape.at[1] : 1);
  job.most_keys = keys < BLOCK ? (int64_t)keys : BLOCK;
  job.bytes = (double)rows * (4 + keys) * (8 + 0.5 * (double)(job.depth + job.value_depth));
  job.threads = karat_cpu_threads_for(call, rows, job.bytes);
  // With few heads and sequences, smaller chunks give every thread some.
  const int64_t share = job.threads == 1 ? rows : karat_divide_up(rows, 4 * (int64_t)job.threads);
  job.most_rows = smaller(smaller(MOST_ROWS, round_up(share, PANEL)),
                          job.heads / job.key_heads * q[paged ? 0 : 2]);
  lay_out(&job);
  return job;
}

static sequence sequence_of(const attention *job, int64_t number) {
  const int64_t keys = job->key_lengths ? job->key_lengths[number] : job->page_size;
  if (!job->query_starts) return (sequence){0, job->call->inputs[0].shape.at[2], keys};
  const int32_t *starts = job->query_starts + number;
  return (sequence){starts[0], starts[1] - starts[0], keys};
}

// ATT-1 and ATT-2.
void list_keys(const chunk *of, int64_t first, int64_t count, const char **keys,
               const char **values) {
  const attention *job = of->job;
  const karat_tensor *inputs = job->call->inputs;
  const int64_t step = job->query_starts ? job->key_heads : 1,
                key_step = bytes_of(inputs[1].dtype, step * job->depth),
                value_step = bytes_of(inputs[2].dtype, step * job->value_depth);
  for (int64_t done = 0, length; done < count; done += length) {
    const int64_t page = (first + done) / job->page_size, slot = (first + done) % job->page_size;
    int64_t place = (of->sequence * job->key_heads + of->key_head) * job->page_size + slot;
    if (job->query_starts)
      place =
          (job->page_table[of->sequence * inputs[3].shape.at[1] + page] * job->page_size + slot) *
              job->key_heads +
          of->key_head;
    length = smaller(count - done, job->page_size - slot);
    list_lines(row_in(&inputs[1], place, job->depth), key_step, length, length, keys + done);
    list_lines(row_in(&inputs[2], place, job->value_depth), value_step, length, length,
               values + done);
  }
}

static row row_of(const chunk *part, sequence of, int64_t query, int64_t head) {
  const attention *job = part->job;
  const karat_attention_params *params = &job->call->params.attention;
  row each = {job->query_starts ? (of.first_token + query) * job->heads + head
                                : (part->sequence * job->heads + head) * of.queries + query,
              .end = of.keys, .sink = job->sinks ? job->sinks[head] : -INFINITY};
  if (params->causal != KARAT_CAUSAL_NONE) {  // ATT-3.
    const int64_t next =
        query + 1 + (params->causal == KARAT_CAUSAL_BOTTOM_RIGHT ? of.keys - of.queries : 0);
    each.end = clamp(next, 0, of.keys);
    if (params->window > 0 && next > params->window)
      each.first = smaller(next - params->window, each.end);
  }
  const int64_t *steps = job->mask_steps;
  if (job->mask)
    each.mask =
        row_in(job->mask, part->sequence * steps[0] + head * steps[1] + query * steps[2], 1);
  return each;
}

// A sequence's last chunks come first, since they see the most keys.
static void attend_chunks(const void *shared, int64_t first, int64_t end, int thread) {
  (void)first, (void)end;
  const attention *job = shared;
  const int64_t group = job->heads / job->key_heads;
  chunk part = {job, .scratch = (char *)job->call->scratch.data + thread * job->thread_bytes};
  int64_t taken = (*job->next_chunk)++;
  for (int64_t passed = 0; part.sequence < job->sequences; part.sequence++) {
    const sequence of = sequence_of(job, part.sequence);
    const int64_t rows = of.queries * group, chunks = karat_divide_up(rows, job->most_rows);
    for (; taken < passed + chunks * job->key_heads; taken = (*job->next_chunk)++) {
      const int64_t start = (chunks - 1 - (taken - passed) % chunks) * job->most_rows;
      part.key_head = (taken - passed) / chunks;
      part.count = smaller(job->most_rows, rows - start);
      for (int64_t i = 0, query = start / group, head = start % group; i < part.count; i++) {
        part.rows[i] = row_of(&part, of, query, part.key_head * group + head);
        if (++head == group) head = 0, query++;
      }
      (part.count <= FEW_ROWS ? attend_in_strips : attend_in_tiles)(&part);
    }
    passed += chunks * job->key_heads;
  }
}

size_t ISA(karat_cpu_attention_scratch)(const karat_call *call) {
  const attention job = attention_of(call);
  return (size_t)(job.threads * job.thread_bytes);
}

static const char *path_of(const attention *job) {
  static const char *const paths[] = {"empty", "strips", "tiles", "tiles and strips"};
  int taken = 0;
  for (int64_t i = 0; job->threads && i < (job->query_starts ? job->sequences : 1); i++) {
    const int64_t rows = sequence_of(job, i).queries * (job->heads / job->key_heads),
                  last = rows % job->most_rows;
    if (rows >= job->most_rows) taken |= job->most_rows <= FEW_ROWS ? 1 : 2;
    if (last > 0) taken |= last <= FEW_ROWS ? 1 : 2;
  }
  return paths[taken];
}

karat_status ISA(karat_cpu_attention)(karat_call *call) {
  attention job = attention_of(call);
  _Atomic int64_t next_chunk = 0;
  job.next_chunk = &next_chunk;
  call->path = path_of(&job);
  karat_cpu_divide(job.threads, job.threads, job.bytes, attend_chunks, &job);
  return KARAT_OK;
}
