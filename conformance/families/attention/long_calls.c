// Calls that are long in two ways at once, as real prefills are. Kernels cut those into slices,
// rounds and words of bits, and the second of each is where they go wrong.
#include "conformance/families/attention/recipe.h"

#define DEPTH 16
#define FIRST_DRAW 2000  // For karat_rng_for(), past the numbers of the other large cases.
#define NO_MASK KARAT_MASK_COUNT

typedef struct long_call {
  int64_t sequences, key_heads, queries, keys;
  int causal;
  int64_t window;
  karat_masks mask;
  karat_scores scores;
} long_call;

enum { ALL = KARAT_CAUSAL_NONE, CAUSAL = KARAT_CAUSAL_BOTTOM_RIGHT };

static const long_call calls[] = {
    // Chunks that come late in a context.
    {3, 1, 20, 3000, CAUSAL, 0, NO_MASK, KARAT_SCORES_PATCHWORK},
    {7, 1, 17, 1300, CAUSAL, 0, NO_MASK, KARAT_SCORES_MILD},
    {1, 1, 70, 4500, CAUSAL, 4096, NO_MASK, KARAT_SCORES_PATCHWORK},
    {1, 1, 130, 33000, CAUSAL, 300, NO_MASK, KARAT_SCORES_PATCHWORK},
    {1, 1, 5, 66000, CAUSAL, 0, NO_MASK, KARAT_SCORES_PATCHWORK},
    {1, 1, 64, 8300, ALL, 0, NO_MASK, KARAT_SCORES_FIRST},
    // Many heads or sequences, each with whole tiles.
    {1, 130, 33, 40, CAUSAL, 0, NO_MASK, KARAT_SCORES_PATCHWORK},
    {270, 1, 1, 530, CAUSAL, 0, NO_MASK, KARAT_SCORES_MILD},
    {1, 1, 8300, 40, ALL, 0, NO_MASK, KARAT_SCORES_PATCHWORK},
    // 41 tiles of 64 or of 128, the fewest whose reciprocal in f32 does not divide.
    {1, 3, 2620, 8, ALL, 0, NO_MASK, KARAT_SCORES_BELL},
    {1, 3, 5240, 4, ALL, 0, NO_MASK, KARAT_SCORES_BELL},
    // Masks with many rows, many columns, or both.
    {1, 1, 130, 2300, ALL, 0, KARAT_MASK_BLOCKS, KARAT_SCORES_MILD},
    {1, 1, 64, 4300, ALL, 0, KARAT_MASK_BAND, KARAT_SCORES_MILD},
    {2, 1, 4, 17000, ALL, 0, KARAT_MASK_BLOCKS, KARAT_SCORES_MILD},
    {1, 1, 4200, 77, ALL, 0, KARAT_MASK_PATCHWORK, KARAT_SCORES_BELL},
    {1, 1, 1100, 1100, ALL, 0, KARAT_MASK_DOCUMENTS, KARAT_SCORES_BELL},
};

static void emit_plain(karat_sink *sink, karat_attention_sizes of, const long_call *call) {
  const bool has_mean = call->scores == KARAT_SCORES_FIRST;
  karat_emit_attention(
      sink, (karat_case){.call = karat_attention_call(&of)},
      (karat_recipe){call->scores, has_mean ? KARAT_VALUES_OFFSET : KARAT_VALUES_PATCHWORK,
                     call->mask, KARAT_STAGGERED, .longest = of.keys});
}

// Sinks and a softcap are twice as likely as elsewhere, since these calls are few.
static void emit_with_options(karat_sink *sink, karat_attention_sizes of, karat_rng *rng) {
  const karat_attention_sizes drawn = karat_draw_options(of.op, of.type, rng);
  const int64_t heads = of.key_heads;
  of.sinks = drawn.sinks || karat_one_in(rng, 5);
  of.params.softcap = karat_one_in(rng, 5) ? 30 : drawn.params.softcap;
  of.params.k_scale = drawn.params.k_scale, of.params.v_scale = drawn.params.v_scale;
  of.fp8 = drawn.fp8, of.page_size = drawn.page_size, of.padding = drawn.padding;
  of.lengths |= drawn.lengths;
  if (!of.params.window) of.params.window = drawn.params.window;
  // A group is paid for with key heads or with queries.
  if (heads > 1 || of.queries > 1) of.group = MIN(drawn.group, 4);
  if (heads > 1) of.key_heads = heads / of.group + 1;
  if (heads == 1 && of.queries > 1) of.queries = MAX(of.queries / of.group, 2);
  karat_emit_drawn_attention(sink, of, rng);
}

void karat_list_long_attentions(karat_sink *sink, karat_op op, karat_dtype type) {
  for (const long_call *call = calls; call < calls + G_N_ELEMENTS(calls); call++) {
    const bool masked = call->mask != NO_MASK;
    if (masked && op == KARAT_PAGED_ATTENTION) continue;
    karat_attention_sizes of =
        karat_plain_sizes(op, type, call->sequences, call->queries, call->keys);
    of.key_heads = call->key_heads, of.group = 1, of.depth = of.value_depth = DEPTH;
    of.params.scale = 0.25, of.params.causal = call->causal, of.params.window = call->window;
    of.lengths = call->sequences > 1;
    if (masked) of.mask_dims = 013, of.mask_rank = 4;
    emit_plain(sink, of, call);
    karat_rng rng = karat_rng_for(op, type, FIRST_DRAW + (call - calls));
    if (call->queries < 1000 || call->keys < 1000) emit_with_options(sink, of, &rng);
  }
}
