// The sequences of a case: their queries, their lengths and their pages.
#include "conformance/families/attention/recipe.h"
#include "conformance/generator/data.h"
#include "reference/plan.h"

static int64_t capacity_of(const karat_attention *call) {
  if (!call->page_table) return call->page_size;
  if (call->k->shape.at[0] == 0) return 0;
  return (int64_t)MIN((double)call->page_table->shape.at[1] * (double)call->page_size, INT32_MAX);
}

// A mixed batch has steps of decoding, empty sequences, and prompts that share the other tokens.
static void write_starts(const karat_attention *call, bool mixed, karat_rng *rng) {
  const int64_t count = call->sequences, tokens = call->q->shape.at[0];
  int32_t *starts = call->query_starts->data;
  starts[0] = 0;
  for (int64_t i = 0; i < count; i++) {
    const int64_t left = tokens - starts[i], even = left / (count - i),
                  prompt = karat_draw_between(rng, even, 3 * even + 1),
                  share = mixed ? KARAT_DRAW(rng, 0, 1, 1, 1, even, prompt, prompt, prompt) : even;
    starts[i + 1] = (int32_t)(starts[i] + (i == count - 1 ? left : MIN(share, left)));
  }
}

static int64_t draw_length(int64_t longest, int64_t queries, karat_rng *rng) {
  const int64_t edge = karat_draw_column(longest, rng), any = karat_draw_between(rng, 1, longest),
                length = KARAT_DRAW(rng, 0, 1, queries, edge, edge + 1, edge + 1, any, any, any,
                                    longest - 1);
  // Mostly a sequence's own tokens are among its keys.
  return length == 0 || karat_one_in(rng, 6) ? length : MAX(length, queries);
}

static void write_lengths(const karat_attention *call, const karat_recipe *recipe, karat_rng *rng) {
  const int64_t longest = MIN(recipe->longest, capacity_of(call));
  int32_t *lengths = call->key_lengths->data;
  memset(lengths, 0, karat_byte_count(call->key_lengths));
  if (longest == 0 || call->sequences == 0) return;
  int64_t full = karat_rng_below(rng, call->sequences);
  while (full < call->sequences - 1 && karat_sequence_of(call, full).queries == 0) full++;
  for (int64_t i = 0; i < call->sequences; i++) {
    const int64_t queries = karat_sequence_of(call, i).queries;
    int64_t length = recipe->lengths == KARAT_NO_CONTEXT ? queries : longest;
    if (recipe->lengths == KARAT_STAGGERED) length = MAX(longest - 2 * i - i / 16, 0);
    if (recipe->lengths == KARAT_DRAFTS) length = MAX(longest - (call->sequences - 1 - i), 0);
    if (recipe->lengths == KARAT_RAGGED && i != full) length = draw_length(longest, queries, rng);
    lengths[i] = (int32_t)MIN(recipe->step ? MAX(length, queries + 1) : length, longest);
  }
}

// Pages are dealt from a list, which starts again if a user's pool is too small. Its last page is
// dealt last, so it is the one that unused entries name.
static void write_table(const karat_attention *call, const karat_recipe *recipe, karat_rng *rng) {
  const int64_t pages = call->k->shape.at[0], width = call->page_table->shape.at[1];
  int32_t *table = call->page_table->data, *order = g_new0(int32_t, pages + 1);
  for (int64_t i = 0; i < pages; i++) {
    const int64_t other = recipe->pages == KARAT_ORDERED ? i : karat_rng_below(rng, i + 1);
    order[i] = order[other], order[other] = (int32_t)i;
  }
  const int32_t unused = recipe->poison == KARAT_NO_PAGE_IN_TABLE ? -1 : order[MAX(pages - 1, 0)];
  // Each sequence begins with one of two prompts, the last with the first one's, or with neither.
  struct {
    int64_t pages, owner;
  } prompts[3] = {0};
  int64_t dealt = 0;
  for (int64_t i = 0; i < call->sequences; i++) {
    const int64_t keys = karat_sequence_of(call, i).keys,
                  used = karat_divide_up(keys, call->page_size), whole = keys / call->page_size,
                  any = KARAT_DRAW(rng, 0, 0, 0, 1, 1, 2),
                  which = i == 0 || i == call->sequences - 1 ? 0 : any;
    for (int64_t j = 0; j < width; j++) {
      const bool shares = recipe->pages == KARAT_SHARED && j < MIN(prompts[which].pages, whole);
      table[i * width + j] =
          j >= used ? unused
                    : (shares ? table[prompts[which].owner * width + j] : order[dealt++ % pages]);
    }
    if (which < 2 && whole * 2 / 3 > prompts[which].pages)
      prompts[which].pages = whole * 2 / 3, prompts[which].owner = i;
  }
  // Each sequence goes on from the one before, even inside a page.
  for (int64_t i = 1; recipe->pages == KARAT_FORKED && i < call->sequences; i++) {
    const int64_t shared = karat_divide_up(karat_sequence_of(call, i - 1).keys, call->page_size);
    memcpy(table + i * width, table + (i - 1) * width, (size_t)shared * sizeof *table);
  }
  g_free(order);
}

void karat_write_sequences(const karat_attention *call, const karat_recipe *recipe,
                           karat_rng *rng) {
  karat_rng fixed = {(uint64_t)recipe->longest}, *lasting = recipe->step ? &fixed : rng;
  if (call->query_starts) write_starts(call, recipe->mixed, lasting);
  if (call->key_lengths) write_lengths(call, recipe, lasting);
  if (call->page_table) write_table(call, recipe, recipe->step == KARAT_NEXT_STEP ? &fixed : rng);
  for (int64_t i = 0; recipe->is_step_before && call->key_lengths && i < call->sequences; i++)
    ((int32_t *)call->key_lengths->data)[i] -= (int32_t)karat_sequence_of(call, i).queries;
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
