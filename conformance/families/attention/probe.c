// Which keys a port attends to. With every score equal, and values that mark one key in each
// column, an output is above 0 just if its query has seen that key.
#include <math.h>

#include "conformance/families/attention/attention.h"
#include "conformance/judge/comparison.h"
#include "reference/element.h"

#define MOST_KEYS 512
#define MOST_CALLS 64

typedef struct probe {
  karat_call call;
  karat_attention all;
  karat_query query;  // The first that is drawn.
  int64_t queries, keys;
  bool expected[KARAT_PICTURE_SIZE][MOST_KEYS], seen[KARAT_PICTURE_SIZE][MOST_KEYS];
} probe;

static karat_query query_of(const karat_attention *all, int64_t row) {
  if (!all->page_table) {
    const int64_t queries = all->q->shape.at[2];
    return (karat_query){karat_sequence_of(all, row / queries / all->heads),
                         row / queries % all->heads, row % queries};
  }
  karat_sequence of = karat_sequence_of(all, 0);
  while (row / all->heads >= of.first_token + of.queries)
    of = karat_sequence_of(all, of.number + 1);
  return (karat_query){of, row % all->heads, row / all->heads - of.first_token};
}

static void read_marks(const probe *work, const karat_tensor *output, int64_t first,
                       bool (*to)[MOST_KEYS]) {
  const int64_t depth = work->all.value_depth;
  for (karat_query query = work->query; query.index < work->query.index + work->queries;
       query.index++) {
    for (int64_t d = 0; d < MIN(depth, work->keys - first); d++)
      to[query.index - work->query.index][first + d] =
          fabsf(karat_load(output, karat_query_row(&work->all, query) * depth + d)) > 0;
  }
}

static bool try_keys(probe *work, int64_t first, const karat_tried_port *port) {
  const karat_attention *all = &work->all;
  karat_tensor *values = &work->call.inputs[2], output;
  memset(values->data, 0, karat_byte_count(values));
  for (int64_t key = first; key < MIN(first + all->value_depth, work->keys); key++) {
    for (int64_t head = 0; head < all->key_heads; head++)
      karat_store(values,
                  karat_key_row(all, work->query.sequence.number, head, key) * all->value_depth +
                      key - first,
                  64);
  }
  karat_call expected = work->call;
  const bool ran = karat_expect(&expected, true) == KARAT_OK &&
                   port->compute(port->context, &work->call, &output);
  if (ran) {
    read_marks(work, expected.outputs, first, work->expected);
    read_marks(work, &output, first, work->seen);
    g_free(output.data);
  }
  for (int i = 0; i < KARAT_MAX_TENSORS; i++) g_free(expected.outputs[i].data);
  return ran;
}

// The columns around the first that differs.
static void crop(const probe *work, karat_key_picture *picture) {
  int64_t differing = work->keys;
  for (int64_t i = 0; i < work->queries * work->keys; i++) {
    const int64_t query = i / work->keys, key = i % work->keys;
    if (work->expected[query][key] != work->seen[query][key]) differing = MIN(differing, key);
  }
  const int64_t keys = MIN(work->keys, KARAT_PICTURE_SIZE);
  *picture = (karat_key_picture){
      work->query.sequence.number, work->query.head,
      work->query.index,           CLAMP(differing - keys / 4, 0, work->keys - keys),
      .queries = work->queries,    .keys = keys};
  for (int64_t query = 0; query < work->queries; query++) {
    memcpy(picture->expected[query], work->expected[query] + picture->first_key, (size_t)keys);
    memcpy(picture->seen[query], work->seen[query] + picture->first_key, (size_t)keys);
  }
}

bool karat_probe_keys(const karat_call *failed, int64_t element, const karat_tried_port *port,
                      karat_key_picture *picture) {
  probe *work = &(probe){.call = *failed};
  const karat_attention *all = &work->all;
  work->all = karat_attention_of(&work->call);
  work->query = query_of(all, element / all->value_depth);
  const karat_sequence of = work->query.sequence;
  // With the padding, which a faulty kernel may see.
  work->keys = all->page_table ? (of.keys + all->page_size - 1) / all->page_size * all->page_size
                               : all->page_size;
  work->queries = MIN(of.queries, KARAT_PICTURE_SIZE);
  work->query.index = CLAMP(work->query.index - work->queries / 4, 0, of.queries - work->queries);
  if (work->keys == 0 || work->keys > MOST_KEYS || work->keys > MOST_CALLS * all->value_depth)
    return false;

  for (int i = 0; i < KARAT_MAX_TENSORS; i++) work->call.outputs[i].data = NULL;
  for (int i = 0; i < 3; i++)
    work->call.inputs[i].data = g_malloc0(karat_byte_count(&failed->inputs[i]) + 1);
  bool ran = true;
  for (int64_t first = 0; ran && first < work->keys; first += all->value_depth)
    ran = try_keys(work, first, port);
  for (int i = 0; i < 3; i++) g_free(work->call.inputs[i].data);
  if (ran) crop(work, picture);
  return ran;
}
