// The data of a case of attention. Each choice is a word of its id (docs/cases.md).
#ifndef KARAT_CONFORMANCE_FAMILIES_ATTENTION_RECIPE_H_
#define KARAT_CONFORMANCE_FAMILIES_ATTENTION_RECIPE_H_

#include "conformance/cases/draw.h"
#include "conformance/families/attention/attention.h"

// In a patchwork each query has one of the kinds before that.
typedef enum karat_scores {
  KARAT_SCORES_BELL,
  KARAT_SCORES_MILD,
  KARAT_SCORES_SHARP,
  KARAT_SCORES_FLAT,
  KARAT_SCORES_NEEDLE,
  KARAT_SCORES_HALF,
  KARAT_SCORES_PAIR,
  KARAT_SCORES_HIDDEN,
  KARAT_SCORES_FIRST,
  KARAT_SCORES_FEW,
  KARAT_SCORES_RISING,
  KARAT_SCORES_FALLING,
  KARAT_SCORES_FAR_BELOW,
  KARAT_SCORES_FAR_ABOVE,
  KARAT_SCORES_PATCHWORK,
  KARAT_SCORES_OUTLIERS,
  KARAT_SCORES_NAN_QUERIES,
  KARAT_SCORES_NAN_KEY,
  KARAT_SCORES_NAN_REQUEST,
  KARAT_SCORES_CALIBRATED,
  KARAT_SCORES_TIES,
  KARAT_SCORES_LARGE_KEYS,
  KARAT_SCORES_SMALL_KEYS,
  KARAT_SCORES_UNEVEN_KEYS,
  KARAT_SCORES_NAN_EARLY,
  KARAT_SCORES_COUNT
} karat_scores;

// In a patchwork each column has one of the kinds before that.
typedef enum karat_values {
  KARAT_VALUES_BELL,
  KARAT_VALUES_SPARSE,
  KARAT_VALUES_OFFSET,
  KARAT_VALUES_THOUSANDS,
  KARAT_VALUES_ONES,
  KARAT_VALUES_PATCHWORK,
  KARAT_VALUES_SUBNORMAL,
  KARAT_VALUES_SPECIALS,
  KARAT_VALUES_LARGE,
  KARAT_VALUES_SMALL,
  KARAT_VALUES_UNEVEN,
  KARAT_VALUES_KEYS,
  KARAT_VALUES_EARLY_SPECIAL,
  KARAT_VALUES_COUNT
} karat_values;

// In a patchwork each row has one of the kinds before that. Those after it are forms of a whole
// mask.
typedef enum karat_masks {
  KARAT_MASK_BIAS,
  KARAT_MASK_ALIBI,
  KARAT_MASK_PADDING,
  KARAT_MASK_CAUSAL,
  KARAT_MASK_BLOCKS,
  KARAT_MASK_RANDOM,
  KARAT_MASK_ZERO,
  KARAT_MASK_EMPTY,
  KARAT_MASK_PATCHWORK,
  KARAT_MASK_CAUSAL_BIAS,
  KARAT_MASK_TREE,
  KARAT_MASK_DOCUMENTS,
  KARAT_MASK_BAND,
  KARAT_MASK_PREFIX,
  KARAT_MASK_PADDED_CAUSAL,
  KARAT_MASK_RELATIVE,
  KARAT_MASK_SHIFTED,
  KARAT_MASK_CHOSEN,
  KARAT_MASK_RAISED,
  KARAT_MASK_NEARLY_CAUSAL,
  KARAT_MASK_NEARLY_ZERO,
  KARAT_MASK_NEARLY_SHARED,
  KARAT_MASK_COUNT
} karat_masks;

typedef enum karat_lengths {
  KARAT_FULL_LENGTHS,
  KARAT_RAGGED,
  KARAT_NO_CONTEXT,
  KARAT_STAGGERED,
  KARAT_DRAFTS,
  KARAT_SORTED,
  KARAT_ONE_LONG,
  KARAT_ONE_SHORT,
  KARAT_ROUND,
  KARAT_EMPTY_TAIL,
  KARAT_NEW_PROMPT,
  KARAT_LENGTHS_COUNT
} karat_lengths;

// How the sequences share the tokens of a paged call.
typedef enum karat_shares {
  KARAT_EVEN,
  KARAT_MIXED,
  KARAT_DECODES_FIRST,
  KARAT_PROMPTS_FIRST,
  KARAT_NEARLY_EVEN,
  KARAT_IDLE_TAIL,
  KARAT_SHARES_COUNT
} karat_shares;

typedef enum karat_pages {
  KARAT_SHUFFLED,
  KARAT_ORDERED,
  KARAT_SHARED,
  KARAT_FORKED,
  KARAT_REVERSED,
  KARAT_RUNS,
  KARAT_INTERLEAVED,
  KARAT_ONE_PROMPT,
  KARAT_BRANCHING,
  KARAT_BEAMS,
  KARAT_REJOINED,
  KARAT_LOOPING,
  KARAT_PAGES_COUNT
} karat_pages;

typedef enum karat_poison {
  KARAT_NO_POISON,
  KARAT_NAN_PAST_LENGTH,
  KARAT_NAN_IN_UNUSED_PAGES,
  KARAT_NO_PAGE_IN_TABLE,
  KARAT_NULL_PAGE,
  KARAT_STALE_TABLE,
  KARAT_POISON_COUNT
} karat_poison;

typedef struct karat_recipe {
  karat_scores scores;
  karat_values values;
  karat_masks mask;
  karat_lengths lengths;
  int64_t longest;  // The most keys that a sequence has, if it has a length.
  karat_shares shares;
  karat_pages pages;
  bool odd_sinks;
  karat_poison poison;
  // GEN-8: the call before was the step of decoding before, with the same pages or with others. Or
  // it was the layer before, which has the same batch and other options.
  enum { KARAT_ANY_STEP, KARAT_NEXT_STEP, KARAT_NEXT_STEP_MOVED, KARAT_NEXT_LAYER } step;
  bool is_step_before;
} karat_recipe;

// A call's extents and parameters. `keys` is what the longest sequence has.
typedef struct karat_attention_sizes {
  karat_op op;
  karat_dtype type;
  int64_t sequences, key_heads, group, queries, keys, depth, value_depth;
  karat_attention_params params;
  bool sinks;
  // For `attention`. A mask has a bit for each of its dimensions that is not broadcast, the keys'
  // lowest.
  bool lengths;
  int mask_dims, mask_rank;  // The rank is -1 without a mask.
  int64_t padding;           // Keys past the longest sequence.
  // For `paged_attention`, where `queries` is the mean of a sequence.
  int64_t page_size, spare_pages, spare_entries;
  bool fp8;
} karat_attention_sizes;

// calls.c.

karat_call karat_attention_call(const karat_attention_sizes *sizes);

// Two causal heads of 64 that share their keys, in pages of 16 if there are pages, and no options.
karat_attention_sizes karat_plain_sizes(karat_op op, karat_dtype type, int64_t sequences,
                                        int64_t queries, int64_t keys);

// Everything but the numbers of sequences, queries and keys, which are 1. Options that few kernels
// have are rare, so that a kernel without them still meets most cases.
karat_attention_sizes karat_draw_options(karat_op op, karat_dtype type, karat_rng *rng);

// Once the sizes are known: a window to suit them if the call has one, and the scale of its head.
void karat_fit_options(karat_attention_sizes *sizes, karat_rng *rng);

karat_recipe karat_draw_recipe(const karat_attention_sizes *sizes, karat_rng *rng);

// About as many fma as it takes, with the widening of its keys and its exponentials.
double karat_attention_work(const karat_attention_sizes *of);

void karat_emit_attention(karat_sink *sink, karat_case made, karat_recipe recipe);

// With options that are fitted, and a recipe that is drawn.
void karat_emit_drawn_attention(karat_sink *sink, karat_attention_sizes sizes, karat_rng *rng);

// Calls that servers and libraries treat apart, and which no draw of sizes would give.
void karat_list_special_attentions(karat_sink *sink, karat_op op, karat_dtype type);

// Many queries with many keys, in heads that are small for that.
void karat_list_long_attentions(karat_sink *sink, karat_op op, karat_dtype type);

// Batches, masks and tables in the forms that models and schedulers give them.
void karat_list_attention_traffic(karat_sink *sink, karat_op op, karat_dtype type);
void karat_draw_attention_traffic(karat_sink *sink, karat_op op, karat_rng *rng);

// The parts of a case's `fill`, in their order. Each takes a call that has data for every input.

void karat_write_sequences(const karat_attention *call, const karat_recipe *recipe, karat_rng *rng);
void karat_write_table(const karat_attention *call, const karat_recipe *recipe, karat_rng *rng);
void karat_write_mask(const karat_attention *call, const karat_recipe *recipe, karat_rng *rng);
void karat_write_heads(const karat_attention *call, const karat_recipe *recipe, karat_rng *rng);

#endif  // KARAT_CONFORMANCE_FAMILIES_ATTENTION_RECIPE_H_
