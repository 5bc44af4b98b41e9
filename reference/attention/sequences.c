#include "reference/attention/sequences.h"

#include "reference/kernels.h"
#include "reference/plan.h"

static const karat_tensor *optional(const karat_call *call, int input) {
  return karat_has_input(call, input) ? karat_input(call, input) : NULL;
}

static int64_t entry(const karat_tensor *tensor, int64_t index) {
  return ((const int32_t *)tensor->data)[index];
}

karat_attention karat_attention_of(const karat_call *planned) {
  const karat_attention_params *params = &planned->params.attention;
  const karat_tensor *inputs = planned->inputs;
  const bool paged = planned->op == KARAT_PAGED_ATTENTION;
  return (karat_attention){&inputs[0],
                           &inputs[1],
                           &inputs[2],
                           .mask = paged ? NULL : optional(planned, 3),
                           .sinks = optional(planned, paged ? 6 : 5),
                           .key_lengths = optional(planned, paged ? 5 : 4),
                           .page_table = paged ? &inputs[3] : NULL,
                           .query_starts = paged ? karat_input(planned, 4) : NULL,
                           .sequences = inputs[paged ? 3 : 0].shape.at[0],
                           .heads = inputs[0].shape.at[1],
                           .key_heads = inputs[1].shape.at[paged ? 2 : 1],
                           .depth = inputs[1].shape.at[3],
                           .value_depth = inputs[2].shape.at[3],
                           .page_size = inputs[1].shape.at[paged ? 1 : 2],
                           .causal = params->causal,
                           .window = params->window,
                           .scale = (float)params->scale,
                           .softcap = (float)params->softcap,
                           .k_scale = paged ? (float)params->k_scale : 1,
                           .v_scale = paged ? (float)params->v_scale : 1};
}

karat_sequence karat_sequence_of(const karat_attention *call, int64_t number) {
  const int64_t keys = call->key_lengths ? entry(call->key_lengths, number) : call->page_size;
  if (!call->page_table) return (karat_sequence){number, 0, call->q->shape.at[2], keys};
  const int64_t first = entry(call->query_starts, number);
  return (karat_sequence){number, first, entry(call->query_starts, number + 1) - first, keys};
}

int64_t karat_query_row(const karat_attention *call, karat_query query) {
  const karat_sequence *of = &query.sequence;
  return call->page_table ? (of->first_token + query.index) * call->heads + query.head
                          : (of->number * call->heads + query.head) * of->queries + query.index;
}

static int64_t page_of(const karat_attention *call, int64_t sequence, int64_t number) {
  return entry(call->page_table, sequence * call->page_table->shape.at[1] + number);
}

int64_t karat_key_row(const karat_attention *call, int64_t sequence, int64_t key_head,
                      int64_t key) {
  const int64_t size = call->page_size;
  if (!call->page_table) return (sequence * call->key_heads + key_head) * size + key;
  return (page_of(call, sequence, key / size) * size + key % size) * call->key_heads + key_head;
}

int64_t karat_mask_start(const karat_attention *call, karat_query query, int64_t *step) {
  const karat_list *shape = &call->mask->shape;
  const int64_t indices[] = {query.sequence.number, query.head, query.index, 0};
  int64_t start = 0;
  *step = 0;
  for (int64_t dim = 0; dim < shape->length; dim++) {
    *step = shape->at[dim] > 1;
    start = start * shape->at[dim] + *step * indices[4 - shape->length + dim];
  }
  return start;
}

int64_t karat_position_of(const karat_attention *call, karat_query query) {
  const karat_sequence *of = &query.sequence;
  return query.index + (call->causal == KARAT_CAUSAL_BOTTOM_RIGHT ? of->keys - of->queries : 0);
}

karat_key_range karat_visible_keys(const karat_attention *call, karat_query query) {
  karat_key_range range = {0, query.sequence.keys};
  if (call->causal == KARAT_CAUSAL_NONE) return range;
  const int64_t next = karat_position_of(call, query) + 1;
  if (next < range.end) range.end = next;
  if (call->window > 0 && next > call->window) range.first = next - call->window;
  return range;
}

static karat_status screen_pages(karat_call *call, const karat_attention *all, karat_sequence of) {
  const int64_t pages = karat_divide_up(of.keys, all->page_size);
  if (of.queries < 0) return karat_refuse(call, KARAT_BAD_ARGUMENT, "query_starts must not fall");
  if (pages > all->page_table->shape.at[1])
    return karat_refuse(call, KARAT_BAD_ARGUMENT,
                        "sequence %" PRId64 " has more keys than its pages hold", of.number);
  for (int64_t i = 0; i < pages; i++) {
    const int64_t page = page_of(all, of.number, i);
    if (page < 0 || page >= all->k->shape.at[0])
      return karat_refuse(call, KARAT_BAD_ARGUMENT, "k has no page %" PRId64, page);
  }
  return KARAT_OK;
}

// ATT-12.
karat_status karat_screen_attention(karat_call *call) {
  const karat_attention all = karat_attention_of(call);
  if (all.page_table && (entry(all.query_starts, 0) != 0 ||
                         entry(all.query_starts, all.sequences) != all.q->shape.at[0]))
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "query_starts must run from 0 to q's tokens");
  for (int64_t number = 0; all.key_lengths && number < all.sequences; number++) {
    const karat_sequence of = karat_sequence_of(&all, number);
    if (of.keys < 0 || (!all.page_table && of.keys > all.page_size))
      return karat_refuse(call, KARAT_BAD_ARGUMENT,
                          "sequence %" PRId64 " cannot have %" PRId64 " keys", number, of.keys);
    if (all.page_table && screen_pages(call, &all, of) != KARAT_OK) return KARAT_BAD_ARGUMENT;
  }
  return KARAT_OK;
}
