// What the kernels for attention share: where queries and keys lie, and a query's running softmax.

// Both have these parameters.
#define ATTENTION                                                                                  \
  karat_items items, karat_attention_arguments a, TENSOR(q), TENSOR(k), TENSOR(v), TENSOR(output), \
      TENSOR(lse), TENSOR(splits), TENSOR(mask), TENSOR(page_table), TENSOR(query_starts),         \
      TENSOR(key_lengths), TENSOR(sinks)

typedef struct {
  tensor q, k, v, output, mask;
  __global float *lse, *splits;
  const __global int *page_table, *query_starts, *key_lengths;
  const __global float *sinks;
} operands;

#define OPERANDS                                                                             \
  {                                                                                          \
    TYPED(q, a.type), TYPED(k, a.cache_type), TYPED(v, a.cache_type), TYPED(output, a.type), \
        TYPED(mask, a.type), AT(float, lse), AT(float, splits), AT(int, page_table),         \
        AT(int, query_starts), AT(int, key_lengths), AT(float, sinks)                        \
  }

typedef struct {
  long number, first_token, queries, keys;
} sequence;

long first_token_of(const karat_attention_arguments *a, const operands *t, long number) {
  return a->paged ? t->query_starts[number] : number * a->queries;
}

// The host does not know each sequence's share of the tokens. So the tiles of a key head lie in
// slots, of which a sequence has at most one to spare.
long first_slot_of(const karat_attention_arguments *a, const operands *t, long number) {
  return first_token_of(a, t, number) * (long)a->group.value / KARAT_TILE_ROWS + number;
}

// The last sequence that starts at or before a slot, or else a token.
sequence find_sequence(const karat_attention_arguments *a, const operands *t, long place,
                       bool is_slot) {
  long number = 0;
  for (long end = a->sequences; end - number > 1;) {
    const long middle = (number + end) / 2;
    if ((is_slot ? first_slot_of(a, t, middle) : first_token_of(a, t, middle)) <= place) {
      number = middle;
    } else {
      end = middle;
    }
  }
  const long first = first_token_of(a, t, number);
  const sequence found = {number, first, first_token_of(a, t, number + 1) - first,
                          t->key_lengths ? t->key_lengths[number] : (long)a->page_size.value};
  return found;
}

// In `q`, `output` and `lse`.
long query_row(const karat_attention_arguments *a, const sequence *of, long head, long query) {
  return a->paged ? (of->first_token + query) * a->heads.value + head
                  : (of->number * a->heads.value + head) * a->queries + query;
}

// In `k` and `v` (ATT-1 and ATT-2).
long key_row(const karat_attention_arguments *a, const operands *t, const sequence *of,
             long key_head, ulong key) {
  if (!a->paged) return (of->number * a->key_heads.value + key_head) * a->page_size.value + key;
  const long slot = split(&key, a->page_size),
             page = t->page_table[of->number * a->most_pages + key];
  return (page * a->page_size.value + slot) * a->key_heads.value + key_head;
}

typedef struct {
  long first, end;  // It is empty unless first < end.
} key_range;

// ATT-3. Neither end falls as the query rises.
key_range visible_keys(const karat_attention_arguments *a, const sequence *of, long query) {
  key_range seen = {0, of->keys};
  if (a->causal == KARAT_CAUSAL_NONE) return seen;
  const long next =
      query + 1 + (a->causal == KARAT_CAUSAL_BOTTOM_RIGHT ? of->keys - of->queries : 0);
  if (a->window > 0 && next > a->window) seen.first = next - a->window;
  seen.end = clamp(next, 0L, of->keys);
  return seen;
}

// ATT-6's m and l, for eight rows.
typedef struct {
  float8 largest, sum;
} running;

// ATT-6's a and b.
typedef struct {
  float8 kept, added;
} merging;

// ATT-7.
float sink_of(const operands *t, long head) { return t->sinks ? t->sinks[head] : -INFINITY; }
float sum_of_sink(float sink) { return sink == -INFINITY ? 0.0f : 1.0f; }

// A block in which no key takes part has only zeros, and changes nothing.
merging merge_block(running *total, running block) {
  const int8 empty = block.sum == 0.0f;
  const float8 top = larger(total->largest, block.largest);
  // From `?:` here, the compiler makes a negated mask that Oclgrind 21.10 computes wrongly.
  const merging by = {select(exp_of(total->largest - top), (float8)(1), empty),
                      select(exp_of(block.largest - top), (float8)(0), empty)};
  total->largest = top;
  total->sum = fma(block.sum, by.added, total->sum * by.kept);
  return by;
}

// ATT-6, ATT-10 and ATT-11, for a row's outputs from `column` on.
void put_outputs(const karat_attention_arguments *a, const operands *t, long row, long column,
                 float largest, float sum, float8 values) {
  const float factor = sum == 0.0f ? 0.0f : exact_divide(a->v_scale, sum);
  store(t->output, row * a->value_depth + column, lanes_within(a->value_depth - column),
        fma(values, (float8)(factor), (float8)(0)));
  if (t->lse && column == 0) t->lse[row] = sum == 0.0f ? -INFINITY : largest + log_of_sum(sum);
}

// Where a row's result for one block of keys lies in scratch.
ulong split_place(const karat_attention_arguments *a, long row, long block) {
  return (row * a->splits.value + block) * (KARAT_SPLIT_HEADER + a->value_depth);
}
