// GPT-2's forward pass, in a port's operations.
#ifndef KARAT_EXAMPLES_GPT2_RUNNER_TRANSFORMER_H_
#define KARAT_EXAMPLES_GPT2_RUNNER_TRANSFORMER_H_

#include "examples/gpt2/runner/cache.h"

#define GPT2_OP_COUNT 4
extern const karat_op gpt2_ops[GPT2_OP_COUNT];

typedef struct gpt2_layer {
  karat_tensor weights[GPT2_LAYER_WEIGHTS];
  karat_tensor keys, values;  // [pages, 1, heads, width / heads]
} gpt2_layer;

typedef struct gpt2_transformer {
  gpt2_setup setup;
  karat_tensor weights[GPT2_MODEL_WEIGHTS];
  gpt2_layer *layers;
  gpt2_cache cache;
  // Each has room for two terms of a sum: the residual stream, and what is to be added to it. They
  // take turns, since a matmul cannot work in place.
  karat_tensor terms[2];
  int turn;
  karat_tensor ones, selection, normed, queries, attended, expanded, activated, logits;
  // On the host.
  float *token_embedding, *position_embedding, *staging;
} gpt2_transformer;

// Allocates all but the weights. The caller provides those, and the host's two embeddings.
void gpt2_transformer_init(gpt2_transformer *model, const gpt2_setup *setup);
void gpt2_transformer_destroy(gpt2_transformer *model);

// Appends `counts[i]` of the tokens to sequence i. The result is in the port's memory, and has a
// row of logits for the last token of each sequence that got any.
karat_tensor gpt2_forward(gpt2_transformer *model, const int32_t *counts, const int32_t *tokens);

#endif  // KARAT_EXAMPLES_GPT2_RUNNER_TRANSFORMER_H_
