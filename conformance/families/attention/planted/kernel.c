// The loops over sequences, heads and queries, and what is stored.
#include <stdlib.h>

#include "conformance/families/attention/planted/kernels.h"

static float sink_of(const karat_planted_head *head, int64_t number) {
  const karat_attention *all = &head->all;
  if (!all->sinks) return -INFINITY;
  if (IS(attention_sinks_go_by_key_head)) number /= all->heads / all->key_heads;
  const float sink =
      karat_load_input(head->call, karat_ops[head->call->op].input_count - 1, number);
  return IS(attention_scales_sinks) ? sink * all->scale : sink;
}

static float lse_of(const karat_planted_head *head, karat_partial total, float sink) {
  if (total.sum == 0)
    return IS(attention_empty_lse_is_zero) ? 0 : (head->style->backwards ? INFINITY : -INFINITY);
  if (IS(attention_lse_lacks_sink)) total.sum -= expf(sink - total.largest);
  float largest = total.largest;
  if (head->style->in_base_2)
    largest = (head->style->whole_maximum ? ceilf(largest * KARAT_LOG2E) : largest * KARAT_LOG2E) /
              KARAT_LOG2E;
  const float lse = largest + (isnormal(total.sum) ? karat_log_f32(total.sum) : logf(total.sum));
  if (IS(attention_lse_is_in_base_2)) return lse * KARAT_LOG2E;
  return IS(attention_rounds_lse) ? karat_round(KARAT_BF16, lse) : lse;
}

static void attend(const karat_planted_head *head, karat_query query) {
  const karat_attention *all = &head->all;
  const int64_t row = karat_query_row(all, query);
  const float sink = sink_of(head, query.head);
  const karat_partial total = karat_planted_attend(head, karat_planted_score(head, query), sink);
  if (total.sum == 0 && IS(attention_leaves_empty_rows)) return;
  float scale = IS(attention_swaps_cache_scales) ? all->k_scale : all->v_scale;
  if (IS(attention_ignores_v_scale) || IS(attention_dequantises_to_storage_type)) scale = 1;
  const float factor = total.sum == 0 && !IS(attention_empty_query_is_nan) ? 0 : scale / total.sum;
  for (int64_t d = 0; d < all->value_depth; d++) {
    const float y = fmaf(total.values[d], factor, 0);
    karat_store_output(head->call, 0, row * all->value_depth + d,
                       IS(attention_store_truncates) ? karat_chop(all->q->dtype, y) : y);
  }
  const int64_t by_heads =
      query.head * all->q->shape.at[0] + query.sequence.first_token + query.index;
  if (head->call->outputs[1].data)
    karat_store_output(head->call, 1,
                       IS(attention_lse_has_heads_first) && all->page_table ? by_heads : row,
                       lse_of(head, total, sink));
}

static void run_group(karat_planted_head *head, int64_t key_head) {
  const karat_attention *all = &head->all;
  const int64_t group = all->heads / all->key_heads;
  karat_planted_gather(head, key_head);
  for (int64_t member = 0; member < (IS(attention_groups_have_8_heads) && group > 8 ? 8 : group);
       member++) {
    const int64_t number =
        IS(attention_tiles_heads) ? member * all->key_heads + key_head : key_head * group + member;
    // The heads of a group share a tile of 16 rows, which holds only whole tokens.
    const int64_t tokens =
        IS(attention_packed_rows_lose_a_token) && 16 % group && head->sequence.queries > 16
            ? head->sequence.queries - 1
            : head->sequence.queries;
    for (int64_t i = 0; i < tokens; i++) attend(head, (karat_query){head->sequence, number, i});
  }
}

static karat_status run_sequence(karat_planted_head *head) {
  const int64_t depth = head->all.depth, value_depth = head->all.value_depth;
  const int64_t count = head->count = karat_planted_key_count(&head->all, head->sequence);
  head->keys = calloc((size_t)(count * (depth + value_depth + 3) + depth + 3 * value_depth + 1),
                      sizeof(float));
  if (!head->keys) return KARAT_FAILED;
  head->values = head->keys + count * depth;
  head->scores = head->values + count * value_depth;
  head->weights = head->scores + count;
  head->column = head->weights + count;
  head->query = head->column + count;
  head->sums = head->query + depth;
  for (int64_t key_head = 0; key_head < head->all.key_heads; key_head++) run_group(head, key_head);
  free(head->keys);
  return KARAT_OK;
}

// A sequence without keys is given zeros last of all, for a tile of 4 tokens.
static void clear_past_empty_sequences(const karat_planted_head *head) {
  const karat_attention *all = &head->all;
  const int64_t size = all->heads * all->value_depth;
  for (int64_t number = 0; number < all->sequences; number++) {
    const karat_sequence of = karat_sequence_of(all, number);
    for (int64_t i = of.first_token * size;
         of.keys == 0 && of.queries > 0 && i < (of.first_token + 4) * size &&
         i < all->q->shape.at[0] * size;
         i++)
      karat_store_output(head->call, 0, i, 0);
  }
}

static karat_status run_sequences(karat_planted_head *head) {
  const karat_attention *all = &head->all;
  karat_status status = KARAT_OK;
  for (int64_t number = 0; status == KARAT_OK && number < all->sequences; number++) {
    head->sequence = karat_sequence_of(all, number);
    if (IS(attention_shares_first_length))
      head->sequence.keys = karat_sequence_of(all, all->page_table ? number : 0).keys;
    if (IS(attention_takes_tokens_for_sequences) && all->page_table &&
        all->q->shape.at[0] == all->sequences)
      head->sequence.first_token = number, head->sequence.queries = 1;
    if (head->sequence.queries == 0 && IS(attention_stops_at_empty_sequence)) break;
    if (number > 65534 && IS(attention_grid_has_16_bits)) break;
    if (head->sequence.queries > 0) status = run_sequence(head);
  }
  if (IS(attention_clears_past_empty_sequence) && all->page_table) clear_past_empty_sequences(head);
  return status;
}

static karat_status run_planted(karat_call *call) {
  if (karat_element_count(&call->outputs[1]) == 0) return KARAT_OK;
  karat_call dense = *call;
  void *copies[KARAT_MAX_INPUTS] = {0};
  bool allocated = true;
  for (int i = 3; i < karat_ops[call->op].input_count; i++) {
    karat_tensor *input = karat_input(&dense, i);
    if (input->dtype != KARAT_I32 || !call->input_strides[i]) continue;
    int32_t *indices = copies[i] = malloc(karat_byte_count(input) + 1);
    allocated = allocated && indices;
    for (int64_t j = 0; indices && j < karat_element_count(input); j++)
      indices[j] = ((const int32_t *)input->data)[karat_strided(input, call->input_strides[i], j)];
    input->data = indices;
  }
  karat_planted_head head = {call, karat_attention_of(&dense), .style = karat_planted_style()};
  const karat_status status = allocated ? run_sequences(&head) : KARAT_FAILED;
  for (int i = 0; i < KARAT_MAX_INPUTS; i++) free(copies[i]);
  return status;
}

static karat_status plan_planted(karat_call *call) {
  const karat_attention_params params = call->params.attention;
  if (IS(attention_accepts_window_alone) && params.causal == KARAT_CAUSAL_NONE)
    call->params.attention.window = 0;
  const karat_status status = karat_plan(call);
  call->params.attention = params;
  return status;
}

static void declare(karat_kernel *kernel) {
  const karat_style *style = karat_planted_style();
  kernel->strided = true;
  kernel->operand_bits = style->operand_bits;
  kernel->accumulator_bits = style->accumulator_bits;
  kernel->flushes_subnormals = style->flushes;
  kernel->batch_invariant = style->invariant;
}

const karat_planted_family karat_planted_attention = {plan_planted, run_planted, declare};
