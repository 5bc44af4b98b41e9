// attention and paged_attention. A row is one head of one query, and the rows of a sequence that
// share a key head go through its blocks of keys together. No matrix of scores is kept.
#ifndef KARAT_ACCELERATED_CPU_ATTENTION_ATTENTION_H_
#define KARAT_ACCELERATED_CPU_ATTENTION_ATTENTION_H_

#include "accelerated/cpu/exponentials.h"
#include "accelerated/cpu/product/pack.h"

#define BLOCK INT64_C(128)        // Keys (ATT-5).
#define MOST_ROWS INT64_C(128)    // That go together.
#define FEW_ROWS (LANES / 2 + 1)  // Up to here the lanes have keys, and from here on rows.

typedef struct attention {
  const karat_call *call;
  const karat_tensor *mask;  // Or NULL, like the next four.
  const int32_t *key_lengths, *page_table, *query_starts;
  const float *sinks;
  int64_t sequences, heads, key_heads, depth, value_depth, page_size;
  int64_t mask_steps[4];  // In elements, for each sequence, head, query and key.
  float scale, softcap, v_scale;
  int64_t most_rows, most_keys;  // That any chunk has, and any block.
  struct {
    int64_t queries, keys, values, block_sums, totals;
  } offsets;  // In a thread's scratch, in bytes.
  int64_t thread_bytes;
  double bytes;  // As threads.h counts work.
  int threads;
  _Atomic int64_t *next_chunk;  // Threads take chunks as they finish, since their costs differ.
} attention;

typedef struct row {
  int64_t place;       // In `q`, `output` and `output_lse`.
  int64_t first, end;  // The keys that it sees (ATT-3). Neither falls from one row to the next.
  const char *mask;
  float sink;
} row;

typedef struct chunk {
  const attention *job;
  char *scratch;
  int64_t sequence, key_head, count;
  row rows[MOST_ROWS];
} chunk;

#define list_keys ISA(karat_cpu_list_keys)
#define attend_in_tiles ISA(karat_cpu_attend_in_tiles)
#define attend_in_strips ISA(karat_cpu_attend_in_strips)

// Where `count` keys from `first` on lie, and their values.
void list_keys(const chunk *of, int64_t first, int64_t count, const char **keys,
               const char **values);

void attend_in_tiles(const chunk *part);
void attend_in_strips(const chunk *part);

// The floats between rows that are widened. One more vector keeps them in different sets of the
// cache.
static inline int64_t pitch_of(int64_t depth) { return round_up(depth, 16) + 16; }

static inline char *row_in(const karat_tensor *tensor, int64_t place, int64_t depth) {
  return (char *)tensor->data + bytes_of(tensor->dtype, place * depth);
}

// ATT-4, without the mask.
static inline floats score_of(floats dot, float scale, float softcap) {
  return softcap != 0 ? softcap * hyperbolic_tangent(dot * scale * (1 / softcap)) : dot * scale;
}

// What a block's scores are taken from. Where all are -infinity, this gives them the weight 0.
static inline floats offset_of(floats largest) { return only(largest != -INFINITY, largest); }

// ATT-6's m and l, with a row in each lane.
typedef struct softmax {
  floats largest, sum;
} softmax;

// ATT-7.
static inline softmax begin_softmax(const row *rows, int64_t count) {
  floats sinks = splat(-INFINITY);
  for (int64_t i = 0; i < smaller(count, LANES); i++) sinks[i] = rows[i].sink;
  return (softmax){sinks, only(sinks != -INFINITY, splat(1))};
}

// ATT-6. It gives a and b, which are 1 and 0 where the block is passed over.
static inline void merge(softmax *total, softmax block, floats factors[2]) {
  const ints takes_part = block.sum != 0;
  const floats largest = blend(block.largest > total->largest, block.largest, total->largest);
  factors[0] = blend(takes_part, exponential(total->largest - largest), splat(1));
  factors[1] = only(takes_part, exponential(block.largest - largest));
  *total = (softmax){largest, fused(block.sum, factors[1], total->sum * factors[0])};
}

// Writes ATT-11's output, and returns the factors of ATT-6 and ATT-10.
static inline floats end_softmax(const attention *job, softmax total, const row *rows,
                                 int64_t count) {
  float *lse = job->call->outputs[1].data;
  const floats sums = blend(total.sum != 0, total.largest + logarithm(total.sum), splat(-INFINITY));
  for (int64_t i = 0; lse && i < smaller(count, LANES); i++) lse[rows[i].place] = sums[i];
  return only(total.sum != 0, job->v_scale / total.sum);
}

static inline bool has_nan(const float *values, int64_t vectors, int64_t pitch) {
  ints found = {0};
  for (int64_t i = 0; i < vectors; i++) found |= is_nan(load(values + i * pitch));
  return sign_bits(found) != 0;
}

#endif  // KARAT_ACCELERATED_CPU_ATTENTION_ATTENTION_H_
