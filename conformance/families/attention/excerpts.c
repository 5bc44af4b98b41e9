// GEN-12: the parts of a case that are run again. Each is some sequences, with all of their queries
// or a chunk, dense or in new pages. The cases are causal, have no mask, and have sequences with
// equally many queries.
#include "conformance/families/attention/recipe.h"
#include "reference/element.h"

typedef struct selection {
  int64_t first, count;          // Of the sequences.
  int64_t first_query, queries;  // Of each.
  int64_t page_size;             // 0 for a dense call.
} selection;

static void copy_row(const karat_tensor *to, int64_t to_row, const karat_tensor *from,
                     int64_t from_row) {
  const size_t size =
      (size_t)from->shape.at[from->shape.length - 1] * karat_dtype_size(from->dtype);
  memcpy((char *)to->data + (size_t)to_row * size,
         (const char *)from->data + (size_t)from_row * size, size);
}

// A chunk comes before the later tokens have keys.
static int64_t keys_of(const karat_attention *whole, const selection *part, int64_t number) {
  const karat_sequence of = karat_sequence_of(whole, part->first + number);
  return MAX(of.keys - (of.queries - part->first_query - part->queries), 0);
}

static karat_call call_of(const karat_call *planned, const karat_attention *whole,
                          const selection *part) {
  karat_attention_sizes sizes = {part->page_size ? KARAT_PAGED_ATTENTION : KARAT_ATTENTION,
                                 whole->q->dtype,
                                 part->count,
                                 whole->key_heads,
                                 whole->heads / whole->key_heads,
                                 part->queries,
                                 .depth = whole->depth,
                                 .value_depth = whole->value_depth,
                                 .params = planned->params.attention,
                                 .mask_rank = -1,
                                 .page_size = part->page_size};
  for (int64_t i = 0; i < part->count; i++) sizes.keys = MAX(sizes.keys, keys_of(whole, part, i));
  for (int64_t i = 0; i < part->count; i++) sizes.lengths |= keys_of(whole, part, i) != sizes.keys;
  if (!part->page_size) sizes.params.k_scale = sizes.params.v_scale = 0;
  karat_call call = karat_attention_call(&sizes);
  for (int i = 0; i < karat_ops[call.op].input_count; i++)
    karat_input(&call, i)->data = g_malloc0(karat_byte_count(karat_input(&call, i)) + 1);
  return call;
}

// The pages are dealt from the end of the pool.
static void write_sequences(const karat_attention *whole, const selection *part,
                            const karat_attention *to) {
  for (int64_t i = 0; to->key_lengths && i < part->count; i++)
    ((int32_t *)to->key_lengths->data)[i] = (int32_t)keys_of(whole, part, i);
  if (!to->page_table) return;
  const int64_t entries = karat_element_count(to->page_table);
  for (int64_t i = 0; i < entries; i++)
    ((int32_t *)to->page_table->data)[i] = (int32_t)(entries - 1 - i);
  for (int64_t i = 0; i <= part->count; i++)
    ((int32_t *)to->query_starts->data)[i] = (int32_t)(i * part->queries);
}

static void take(const karat_call *planned, selection part, karat_excerpt *excerpt) {
  const karat_attention whole = karat_attention_of(planned);
  excerpt->call = call_of(planned, &whole, &part);
  excerpt->rows = g_new(int64_t, part.count * whole.heads * part.queries);
  const karat_attention to = karat_attention_of(&excerpt->call);
  write_sequences(&whole, &part, &to);
  for (int64_t i = 0; i < part.count; i++) {
    const karat_sequence from = karat_sequence_of(&whole, part.first + i),
                         own = karat_sequence_of(&to, i);
    for (int64_t j = 0; j < whole.heads * part.queries; j++) {
      const int64_t head = j / part.queries, index = j % part.queries,
                    row = karat_query_row(&to, (karat_query){own, head, index});
      excerpt->rows[row] =
          karat_query_row(&whole, (karat_query){from, head, part.first_query + index});
      copy_row(to.q, row, whole.q, excerpt->rows[row]);
    }
    for (int64_t j = 0; j < whole.key_heads * own.keys; j++) {
      const int64_t row = karat_key_row(&to, i, j / own.keys, j % own.keys),
                    source = karat_key_row(&whole, from.number, j / own.keys, j % own.keys);
      copy_row(to.k, row, whole.k, source);
      copy_row(to.v, row, whole.v, source);
    }
  }
}

static char *describe(const selection *part, karat_repetition kind, int64_t sequences) {
  switch (kind) {
    case KARAT_AGAIN:
      return g_strdup("the call is repeated");
    case KARAT_IN_OTHER_CHUNKS:
      return g_strdup_printf("the %" PRId64 " queries from %" PRId64
                             " on come as a chunk of their own",
                             part->queries, part->first_query);
    case KARAT_IN_OTHER_PAGES:
      return g_strdup_printf("the keys lie in other pages, of %" PRId64, part->page_size);
    case KARAT_WITHOUT_PAGES:
      return g_strdup("`attention` gets the same keys without pages");
    default:
      return g_strdup_printf("the %" PRId64 " sequences from %" PRId64
                             " on come without the other %" PRId64,
                             part->count, part->first, sequences - part->count);
  }
}

// A case that has been shrunk may have lost what the parts rely on.
static bool can_be_cut(const karat_attention *whole) {
  bool even = true;
  for (int64_t i = 0; i < whole->sequences; i++)
    even = even && karat_sequence_of(whole, i).queries == karat_sequence_of(whole, 0).queries;
  return even && whole->causal == KARAT_CAUSAL_BOTTOM_RIGHT;
}

bool karat_excerpt_of_attention(const karat_call *planned, int number, karat_excerpt *part) {
  const karat_attention whole = karat_attention_of(planned);
  if (!can_be_cut(&whole)) return false;
  const int64_t queries = karat_sequence_of(&whole, 0).queries,
                size = whole.page_table ? whole.page_size : 0;
  selection chosen = {0, whole.sequences, 0, queries, size};
  // The last step of decoding, one in the middle, a few drafts, and each part of a prefill in two.
  const int64_t chunks[][2] = {{queries - 1, 1},
                               {queries / 2, 1},
                               {queries / 3, MIN(4, queries / 2)},
                               {0, queries / 2},
                               {queries / 2, queries - queries / 2}},
                sizes[] = {size, 1, 64, 256, 0};
  const int chunk_count = queries > 1 ? G_N_ELEMENTS(chunks) : 0,
            size_count = size ? G_N_ELEMENTS(sizes) : 0;
  const int turn = number - 1;
  if (turn >= 0 && turn < chunk_count) {
    part->kind = KARAT_IN_OTHER_CHUNKS, chosen.first_query = chunks[turn][0],
    chosen.queries = chunks[turn][1];
  } else if (turn >= 0 && turn < chunk_count + size_count) {
    chosen.page_size = sizes[turn - chunk_count];
    part->kind = chosen.page_size ? KARAT_IN_OTHER_PAGES : KARAT_WITHOUT_PAGES;
  } else if (!karat_slice_of_batch(whole.sequences, MAX(number - chunk_count - size_count, 0),
                                   &chosen.first, &chosen.count, &part->kind)) {
    return false;
  }
  part->what = describe(&chosen, part->kind, whole.sequences);
  take(planned, chosen, part);
  return true;
}
