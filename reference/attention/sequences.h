// Where a planned call of either attention keeps its queries and keys (ATT-1 and ATT-2), and which
// keys a query sees (ATT-3). A row is one head of one token.
#ifndef KARAT_REFERENCE_ATTENTION_SEQUENCES_H_
#define KARAT_REFERENCE_ATTENTION_SEQUENCES_H_

#include "karat/ops.h"

typedef struct karat_attention {
  const karat_tensor *q, *k, *v;
  const karat_tensor *mask, *sinks, *key_lengths, *page_table, *query_starts;  // Or NULL.
  int64_t sequences, heads, key_heads, depth, value_depth;
  int64_t page_size;  // Without a table, each sequence is one page.
  karat_causal causal;
  int64_t window;
  float scale, softcap, k_scale, v_scale;
} karat_attention;

typedef struct karat_sequence {
  int64_t number, first_token, queries, keys;
} karat_sequence;

typedef struct karat_query {
  karat_sequence sequence;
  int64_t head, index;
} karat_query;

typedef struct karat_key_range {
  int64_t first, end;  // It is empty unless first < end.
} karat_key_range;

// Needs no data.
karat_attention karat_attention_of(const karat_call *planned);

karat_sequence karat_sequence_of(const karat_attention *call, int64_t number);

// In `q`, `output` and `output_lse`.
int64_t karat_query_row(const karat_attention *call, karat_query query);

// In `k` and `v`.
int64_t karat_key_row(const karat_attention *call, int64_t sequence, int64_t key_head, int64_t key);

// The element of `mask` for key 0, and how far apart those of the keys lie.
int64_t karat_mask_start(const karat_attention *call, karat_query query, int64_t *step);

// Where a query stands among its sequence's keys.
int64_t karat_position_of(const karat_attention *call, karat_query query);

karat_key_range karat_visible_keys(const karat_attention *call, karat_query query);

#endif  // KARAT_REFERENCE_ATTENTION_SEQUENCES_H_
