// The sequences of a case: their queries and their lengths.
#include "conformance/families/attention/recipe.h"
#include "reference/plan.h"

static int64_t capacity_of(const karat_attention *call) {
  if (!call->page_table) return call->page_size;
  if (call->k->shape.at[0] == 0) return 0;
  return (int64_t)MIN((double)call->page_table->shape.at[1] * (double)call->page_size, INT32_MAX);
}

// The tokens of the sequence with this number, where `even` is its part of those that are left.
static int64_t draw_share(karat_shares shares, int64_t number, int64_t count, int64_t even,
                          karat_rng *rng) {
  const int64_t prompt = karat_draw_between(rng, even, 3 * even + 1), few = count / 4 + 1;
  switch (shares) {
    case KARAT_MIXED:
      return KARAT_DRAW(rng, 0, 1, 1, 1, even, prompt, prompt, prompt);
    case KARAT_DECODES_FIRST:
      return number < count - few ? 1 : MAX(prompt / 2, 1);
    case KARAT_NEARLY_EVEN:
      return number > 0 && karat_one_in(rng, 4) ? karat_draw_between(rng, MIN(even, 1), 2 * even)
                                                : even;
    case KARAT_IDLE_TAIL:
      return number < count - few ? karat_divide_up(even * (count - number), count - few - number)
                                  : 0;
    default:
      return even;
  }
}

static void write_starts(const karat_attention *call, karat_shares shares, karat_rng *rng) {
  const int64_t count = call->sequences, tokens = call->q->shape.at[0];
  const bool mirrored = shares == KARAT_PROMPTS_FIRST;
  int32_t *starts = call->query_starts->data;
  starts[0] = 0, starts[count] = (int32_t)tokens;
  for (int64_t i = 0, left = tokens; i < count; i++) {
    const int64_t even = shares == KARAT_IDLE_TAIL ? karat_divide_up(left, count - i)
                                                   : left / (count - i),
                  share = draw_share(mirrored ? KARAT_DECODES_FIRST : shares, i, count, even, rng);
    left -= i == count - 1 ? left : MIN(share, left);
    starts[mirrored ? count - 1 - i : i + 1] = (int32_t)(mirrored ? left : tokens - left);
  }
}

static int64_t draw_length(int64_t longest, int64_t queries, karat_rng *rng) {
  const int64_t edge = karat_draw_column(longest, rng), any = karat_draw_between(rng, 1, longest),
                length = KARAT_DRAW(rng, 0, 1, queries, edge, edge + 1, edge + 1, any, any, any,
                                    longest - 1);
  // Mostly a sequence's own tokens are among its keys.
  return length == 0 || karat_one_in(rng, 6) ? length : MAX(length, queries);
}

// `odd` is the sequence that differs from the others, in the kinds that have one.
static int64_t length_in_batch(const karat_attention *call, karat_lengths kind, int64_t number,
                               int64_t odd, int64_t longest, karat_rng *rng) {
  const int64_t count = call->sequences, queries = karat_sequence_of(call, number).queries;
  // A sequence's own tokens are among its keys, unless its queries are padded too.
  const int64_t own = call->page_table || queries < longest ? queries : 1;
  switch (kind) {
    case KARAT_NO_CONTEXT:
      return queries;
    case KARAT_STAGGERED:
      return MAX(longest - 2 * number - number / 16, 0);
    case KARAT_DRAFTS:
      return MAX(longest - (count - 1 - number), 0);
    case KARAT_RAGGED:
      return number == odd ? longest : draw_length(longest, queries, rng);
    case KARAT_SORTED:
      return MAX(longest * (odd % 2 ? number + 1 : count - number) / count, own);
    case KARAT_ONE_LONG:
      if (number == odd) return longest;
      return own + (number % 2 ? 0 : karat_rng_below(rng, longest / 16 + 2));
    case KARAT_ONE_SHORT:
      return number == odd ? draw_length(longest, own, rng) : longest;
    case KARAT_ROUND: {
      const int64_t unit = KARAT_DRAW(rng, call->page_table ? call->page_size : 32, 64, 256, 512),
                    units = karat_draw_between(rng, 1, MAX(longest / unit, 1));
      return units * unit + KARAT_DRAW(rng, 0, 0, 1, queries, queries - 1);
    }
    case KARAT_EMPTY_TAIL:
      return number > 2 * (count - 1) / 3 ? 0 : longest - karat_rng_below(rng, longest / 2 + 1);
    case KARAT_NEW_PROMPT:
      return queries == longest ? longest : karat_draw_between(rng, MIN(queries, longest), longest);
    default:
      return longest;
  }
}

static int64_t most_queries(const karat_attention *call) {
  int64_t most = 0;
  for (int64_t i = 0; i < call->sequences; i++)
    most = MAX(most, karat_sequence_of(call, i).queries);
  return most;
}

static void write_lengths(const karat_attention *call, const karat_recipe *recipe, karat_rng *rng) {
  int64_t longest = MIN(recipe->longest, capacity_of(call));
  if (recipe->lengths == KARAT_NEW_PROMPT) longest = MIN(longest, most_queries(call));
  int32_t *lengths = call->key_lengths->data;
  memset(lengths, 0, karat_byte_count(call->key_lengths));
  if (longest == 0 || call->sequences == 0) return;
  int64_t full = karat_rng_below(rng, call->sequences);
  while (full < call->sequences - 1 && karat_sequence_of(call, full).queries == 0) full++;
  for (int64_t i = 0; i < call->sequences; i++) {
    const int64_t queries = karat_sequence_of(call, i).queries,
                  length = length_in_batch(call, recipe->lengths, i, full, longest, rng);
    lengths[i] = (int32_t)MIN(recipe->step ? MAX(length, queries + 1) : length, longest);
  }
}

void karat_write_sequences(const karat_attention *call, const karat_recipe *recipe,
                           karat_rng *rng) {
  karat_rng fixed = {(uint64_t)recipe->longest}, *lasting = recipe->step ? &fixed : rng;
  if (call->query_starts) write_starts(call, recipe->shares, lasting);
  if (call->key_lengths) write_lengths(call, recipe, lasting);
  if (call->page_table)
    karat_write_table(call, recipe, recipe->step == KARAT_NEXT_STEP_MOVED ? rng : lasting);
  for (int64_t i = 0; recipe->is_step_before && call->key_lengths && i < call->sequences; i++) {
    const karat_sequence each = karat_sequence_of(call, i);  // It may have more queries than keys.
    ((int32_t *)call->key_lengths->data)[i] = (int32_t)MAX(each.keys - each.queries, 0);
  }
}

void karat_mend_attention(karat_call *call) {
  const karat_attention all = karat_attention_of(call);
  int32_t *lengths = all.key_lengths ? all.key_lengths->data : NULL;
  for (int64_t i = 0; lengths && i < all.sequences; i++)
    lengths[i] = (int32_t)CLAMP(lengths[i], 0, capacity_of(&all));
  if (!all.page_table || !lengths) return;
  const int64_t tokens = all.q->shape.at[0], pages = all.k->shape.at[0],
                width = all.page_table->shape.at[1];
  int32_t *starts = all.query_starts->data, *table = all.page_table->data;
  const int64_t first = starts[0];
  starts[0] = 0;
  for (int64_t i = 0; i < all.sequences; i++) {
    starts[i + 1] =
        (int32_t)(i == all.sequences - 1 ? tokens
                                         : CLAMP(starts[i + 1] - first, starts[i], tokens));
    for (int64_t j = 0; j * all.page_size < lengths[i]; j++)
      table[i * width + j] = (int32_t)((table[i * width + j] & INT32_MAX) % pages);
  }
}
