// Where each token's key and value lie in the cache, as paged_attention wants to be told.
//
// A page holds one token, and pages are handed out in the order in which tokens come. So a step's
// new keys are neighbours whichever sequences they belong to, and the matmul that computes them
// writes them straight into the cache. No key is ever copied.
#ifndef KARAT_EXAMPLES_GPT2_RUNNER_CACHE_H_
#define KARAT_EXAMPLES_GPT2_RUNNER_CACHE_H_

#include "examples/gpt2/protocol.h"

// An input of i32, and the host's copy of it.
typedef struct gpt2_indices {
  karat_tensor tensor;
  int32_t *at;
} gpt2_indices;

typedef struct gpt2_cache {
  gpt2_indices page_table, query_starts, key_lengths;
  int64_t page_count, first_new_page, used_pages;
  size_t page_bytes;
} gpt2_cache;

void gpt2_cache_init(gpt2_cache *cache, const gpt2_setup *setup);
void gpt2_cache_destroy(gpt2_cache *cache);

// Forgets every token.
void gpt2_cache_clear(gpt2_cache *cache);

// Gives each sequence pages for so many more tokens, and uploads the indices.
void gpt2_cache_extend(gpt2_cache *cache, const int32_t *counts);

#endif  // KARAT_EXAMPLES_GPT2_RUNNER_CACHE_H_
