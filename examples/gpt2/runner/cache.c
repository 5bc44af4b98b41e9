#include "examples/gpt2/runner/cache.h"

#include <stdlib.h>
#include <string.h>

#include "examples/gpt2/runner/device.h"
#include "examples/gpt2/runner/link.h"

static gpt2_indices new_indices(karat_list shape) {
  const karat_tensor tensor = gpt2_allocate(KARAT_I32, shape);
  return (gpt2_indices){tensor, gpt2_calloc(karat_element_count(&tensor), sizeof(int32_t))};
}

void gpt2_cache_init(gpt2_cache *cache, const gpt2_setup *setup) {
  const size_t page_bytes = (size_t)setup->config.width * sizeof(float);
  // A step starts at an aligned page, and may have to skip some to get there.
  const int64_t skipped = gpt2_aligned_count(1, page_bytes) - 1;
  *cache = (gpt2_cache){
      .page_table = new_indices(KARAT_LIST(setup->sequences, setup->longest_sequence)),
      .query_starts = new_indices(KARAT_LIST(setup->sequences + 1)),
      .key_lengths = new_indices(KARAT_LIST(setup->sequences)),
      .page_count = setup->cached_tokens + (setup->steps - 1) * skipped,
      .page_bytes = page_bytes,
  };
}

void gpt2_cache_destroy(gpt2_cache *cache) {
  free(cache->page_table.at);
  free(cache->query_starts.at);
  free(cache->key_lengths.at);
}

void gpt2_cache_clear(gpt2_cache *cache) {
  memset(cache->key_lengths.at, 0, karat_byte_count(&cache->key_lengths.tensor));
  cache->used_pages = 0;
}

void gpt2_cache_extend(gpt2_cache *cache, const int32_t *counts) {
  const karat_list *table = &cache->page_table.tensor.shape;
  int32_t *starts = cache->query_starts.at, *lengths = cache->key_lengths.at;
  cache->first_new_page = gpt2_aligned_count(cache->used_pages, cache->page_bytes);
  cache->used_pages = cache->first_new_page;
  for (int64_t sequence = 0; sequence < table->at[0]; sequence++) {
    int32_t *pages = cache->page_table.at + sequence * table->at[1];
    for (int32_t i = 0; i < counts[sequence]; i++)
      pages[lengths[sequence]++] = (int32_t)cache->used_pages++;
    starts[sequence + 1] = starts[sequence] + counts[sequence];
  }
  gpt2_upload(&cache->page_table.tensor, cache->page_table.at);
  gpt2_upload(&cache->query_starts.tensor, starts);
  gpt2_upload(&cache->key_lengths.tensor, lengths);
}
