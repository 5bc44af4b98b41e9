// A step's tokens are the rows of one matrix, sequence after sequence, with no padding.
#include "examples/gpt2/runner/transformer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "examples/gpt2/runner/device.h"
#include "examples/gpt2/runner/link.h"

const karat_op gpt2_ops[GPT2_OP_COUNT] = {KARAT_LAYER_NORM, KARAT_MATMUL, KARAT_ACTIVATION,
                                          KARAT_PAGED_ATTENTION};

// The operations. Each writes its result at `place`, and returns it.

// Leaves out every input after these.
static void start_call(karat_call *call, karat_op op, int count, const karat_tensor *inputs) {
  karat_call_init(call, op);
  for (int i = 0; i < count; i++) *karat_input(call, i) = inputs[i];
  for (int i = count; i < karat_ops[op].input_count; i++) karat_omit_input(call, i);
}

static karat_tensor matmul(int count, const karat_tensor *inputs, bool transpose_b,
                           const karat_tensor *place) {
  karat_call call;
  start_call(&call, KARAT_MATMUL, count, inputs);
  call.params.matmul = (karat_matmul_params){.dtype = KARAT_F32, .transpose_b = transpose_b};
  return gpt2_run(&call, place);
}

// Here and below, `affine` points to a weight and its bias.
static karat_tensor linear(karat_tensor x, const karat_tensor *affine, const karat_tensor *place) {
  return matmul(3, (karat_tensor[]){x, affine[0], affine[1]}, false, place);
}

static karat_tensor layer_norm(const gpt2_transformer *model, karat_tensor x,
                               const karat_tensor *affine) {
  karat_call call;
  start_call(&call, KARAT_LAYER_NORM, 3, (karat_tensor[]){x, affine[0], affine[1]});
  call.params.norm.epsilon = model->setup.config.epsilon;
  return gpt2_run(&call, &model->normed);
}

static karat_tensor gelu(karat_tensor x, const karat_tensor *place) {
  karat_call call;
  start_call(&call, KARAT_ACTIVATION, 1, &x);
  call.params.activation.function = KARAT_GELU_TANH;
  return gpt2_run(&call, place);
}

static karat_tensor attention(const gpt2_transformer *model, const gpt2_layer *layer,
                              karat_tensor queries) {
  const gpt2_cache *cache = &model->cache;
  const int64_t heads = layer->keys.shape.at[2], head_width = layer->keys.shape.at[3];
  const karat_tensor inputs[] = {
      gpt2_view(&queries, 0, KARAT_LIST(queries.shape.at[0], heads, head_width)),
      layer->keys,
      layer->values,
      cache->page_table.tensor,
      cache->query_starts.tensor,
      cache->key_lengths.tensor};
  karat_call call;
  start_call(&call, KARAT_PAGED_ATTENTION, 6, inputs);
  call.params.attention.scale = 1 / sqrt((double)head_width);
  call.params.attention.causal = KARAT_CAUSAL_BOTTOM_RIGHT;
  const karat_tensor attended = gpt2_run(&call, &model->attended);
  return gpt2_view(&attended, 0, queries.shape);
}

// The residual stream. No operation adds two tensors, but [1 1] times a matrix is the sum of its
// two rows, rounded once (PROD-2). That keeps the stream in the port's memory.

// How many elements apart the two terms lie.
static int64_t term_stride(const gpt2_transformer *model, int64_t rows) {
  return gpt2_aligned_count(rows * model->setup.config.width, sizeof(float));
}

static karat_tensor both_terms(const gpt2_transformer *model, int64_t rows) {
  return gpt2_view(&model->terms[model->turn], 0, KARAT_LIST(2, term_stride(model, rows)));
}

// The sum becomes the first of the next two terms.
static karat_tensor add_terms(gpt2_transformer *model, int64_t rows) {
  const karat_tensor terms = both_terms(model, rows);
  model->turn ^= 1;
  const karat_tensor sum =
      matmul(2, (karat_tensor[]){model->ones, terms}, false, &model->terms[model->turn]);
  return gpt2_view(&sum, 0, KARAT_LIST(rows, model->setup.config.width));
}

static karat_tensor add_linear(gpt2_transformer *model, karat_tensor x,
                               const karat_tensor *affine) {
  const int64_t rows = x.shape.at[0];
  const karat_tensor second =
      gpt2_view(&model->terms[model->turn], term_stride(model, rows), KARAT_LIST(0));
  linear(x, affine, &second);
  return add_terms(model, rows);
}

// The model.

static karat_tensor embed(gpt2_transformer *model, const int32_t *tokens) {
  const int64_t width = model->setup.config.width;
  const int32_t *starts = model->cache.query_starts.at, *lengths = model->cache.key_lengths.at;
  const int64_t rows = starts[model->setup.sequences];
  float *first = model->staging, *second = first + term_stride(model, rows);
  const size_t row_bytes = (size_t)width * sizeof(float);
  for (int64_t sequence = 0; sequence < model->setup.sequences; sequence++) {
    for (int64_t row = starts[sequence]; row < starts[sequence + 1]; row++) {
      const int64_t position = lengths[sequence] - (starts[sequence + 1] - row);
      memcpy(first + row * width, model->token_embedding + tokens[row] * width, row_bytes);
      memcpy(second + row * width, model->position_embedding + position * width, row_bytes);
    }
  }
  const karat_tensor terms = both_terms(model, rows);
  gpt2_upload(&terms, model->staging);
  return add_terms(model, rows);
}

static karat_tensor run_layer(gpt2_transformer *model, const gpt2_layer *layer, karat_tensor x) {
  const karat_tensor *weights = layer->weights;
  const int64_t first_new = model->cache.first_new_page * model->setup.config.width;
  const karat_tensor new_keys = gpt2_view(&layer->keys, first_new, x.shape);
  const karat_tensor new_values = gpt2_view(&layer->values, first_new, x.shape);

  x = layer_norm(model, x, &weights[GPT2_ATTENTION_NORM]);
  linear(x, &weights[GPT2_KEY], &new_keys);
  linear(x, &weights[GPT2_VALUE], &new_values);
  x = attention(model, layer, linear(x, &weights[GPT2_QUERY], &model->queries));
  x = add_linear(model, x, &weights[GPT2_ATTENTION_OUTPUT]);

  x = layer_norm(model, x, &weights[GPT2_MLP_NORM]);
  x = gelu(linear(x, &weights[GPT2_MLP_UP], &model->expanded), &model->activated);
  return add_linear(model, x, &weights[GPT2_MLP_DOWN]);
}

// Gathers each sequence's last row, by a product with rows that have a single 1. That is exact
// while the stream is finite.
static karat_tensor last_rows(gpt2_transformer *model, karat_tensor x) {
  const int32_t *starts = model->cache.query_starts.at;
  const int64_t rows = x.shape.at[0];
  int64_t selected = 0;
  for (int64_t sequence = 0; sequence < model->setup.sequences; sequence++) {
    if (starts[sequence + 1] == starts[sequence]) continue;
    float *row = memset(model->staging + selected++ * rows, 0, (size_t)rows * sizeof(float));
    row[starts[sequence + 1] - 1] = 1;
  }
  if (selected == rows) return x;
  const karat_tensor selection = gpt2_view(&model->selection, 0, KARAT_LIST(selected, rows));
  gpt2_upload(&selection, model->staging);
  return matmul(2, (karat_tensor[]){selection, x}, false, &model->attended);
}

karat_tensor gpt2_forward(gpt2_transformer *model, const int32_t *counts, const int32_t *tokens) {
  gpt2_cache_extend(&model->cache, counts);
  karat_tensor x = embed(model, tokens);
  for (int64_t i = 0; i < model->setup.config.layers; i++)
    x = run_layer(model, &model->layers[i], x);
  x = layer_norm(model, last_rows(model, x), &model->weights[GPT2_FINAL_NORM]);
  return matmul(2, (karat_tensor[]){x, model->weights[GPT2_TOKEN_EMBEDDING]}, true, &model->logits);
}

static karat_tensor new_matrix(int64_t rows, int64_t columns) {
  return gpt2_allocate(KARAT_F32, KARAT_LIST(rows, columns));
}

void gpt2_transformer_init(gpt2_transformer *model, const gpt2_setup *setup) {
  const gpt2_config *config = &setup->config;
  const int64_t rows = setup->step_tokens;
  *model = (gpt2_transformer){
      .setup = *setup,
      .layers = gpt2_calloc(config->layers, sizeof(gpt2_layer)),
      .ones = new_matrix(1, 2),
      .selection = new_matrix(setup->sequences, rows),
      .normed = new_matrix(rows, config->width),
      .queries = new_matrix(rows, config->width),
      .attended = new_matrix(rows, config->width),
      .expanded = new_matrix(rows, config->mlp_width),
      .activated = new_matrix(rows, config->mlp_width),
      .logits = new_matrix(setup->sequences, config->vocabulary),
  };
  gpt2_upload(&model->ones, (float[]){1, 1});
  const int64_t stride = term_stride(model, rows);
  for (int i = 0; i < 2; i++) model->terms[i] = new_matrix(2, stride);
  model->staging = gpt2_calloc(2 * stride + setup->sequences * rows, sizeof(float));

  gpt2_cache_init(&model->cache, setup);
  const karat_list pages =
      KARAT_LIST(model->cache.page_count, 1, config->heads, config->width / config->heads);
  for (int64_t i = 0; i < config->layers; i++) {
    model->layers[i].keys = gpt2_allocate(KARAT_F32, pages);
    model->layers[i].values = gpt2_allocate(KARAT_F32, pages);
  }
}

void gpt2_transformer_destroy(gpt2_transformer *model) {
  gpt2_cache_destroy(&model->cache);
  free(model->layers);
  free(model->token_embedding);
  free(model->position_embedding);
  free(model->staging);
}
