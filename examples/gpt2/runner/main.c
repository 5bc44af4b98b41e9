// The runner loads a port, and computes logits with it for the command. It needs only libc, so it
// can be built for any CPU that a port is for.
#include <stdio.h>
#include <stdlib.h>

#include "examples/gpt2/runner/device.h"
#include "examples/gpt2/runner/link.h"
#include "examples/gpt2/runner/transformer.h"

// Returns the host's copy.
static float *receive_weight(karat_tensor *weight) {
  karat_list shape;
  gpt2_link_receive(&shape, sizeof shape);
  *weight = gpt2_allocate(KARAT_F32, shape);
  float *values = gpt2_calloc(karat_element_count(weight), sizeof(float));
  gpt2_link_receive(values, karat_byte_count(weight));
  gpt2_upload(weight, values);
  return values;
}

static void receive_weights(gpt2_transformer *model) {
  model->token_embedding = receive_weight(&model->weights[GPT2_TOKEN_EMBEDDING]);
  model->position_embedding = receive_weight(&model->weights[GPT2_POSITION_EMBEDDING]);
  for (int i = GPT2_FINAL_NORM; i < GPT2_MODEL_WEIGHTS; i++)
    free(receive_weight(&model->weights[i]));
  for (int64_t layer = 0; layer < model->setup.config.layers; layer++) {
    for (int i = 0; i < GPT2_LAYER_WEIGHTS; i++)
      free(receive_weight(&model->layers[layer].weights[i]));
  }
  gpt2_link_reply(NULL, 0);
}

static void serve_steps(gpt2_transformer *model) {
  const gpt2_setup *setup = &model->setup;
  int32_t *counts = gpt2_calloc(setup->sequences, sizeof *counts);
  int32_t *tokens = gpt2_calloc(setup->step_tokens, sizeof *tokens);
  float *values = gpt2_calloc(karat_element_count(&model->logits), sizeof *values);
  while (gpt2_link_has_more()) {
    gpt2_step step;
    gpt2_link_receive(&step, sizeof step);
    gpt2_link_receive(counts, (size_t)setup->sequences * sizeof *counts);
    size_t total = 0;
    for (int64_t i = 0; i < setup->sequences; i++) total += (size_t)counts[i];
    gpt2_link_receive(tokens, total * sizeof *tokens);

    if (step.restart) gpt2_cache_clear(&model->cache);
    const karat_tensor logits = gpt2_forward(model, counts, tokens);
    gpt2_download(values, &logits);
    gpt2_link_reply(values, karat_byte_count(&logits));
  }
  free(counts);
  free(tokens);
  free(values);
}

int main(int argc, char **argv) {
  if (argc != 2) {
    (void)fputs("This program is started by the gpt2 command, with a port's library.\n", stderr);
    return EXIT_FAILURE;
  }
  gpt2_link_open();
  gpt2_setup setup;
  gpt2_link_receive(&setup, sizeof setup);
  const gpt2_port_info described =
      gpt2_device_open(argv[1], gpt2_ops, GPT2_OP_COUNT, (int)setup.threads);
  gpt2_transformer model;
  gpt2_transformer_init(&model, &setup);
  gpt2_link_reply(&described, sizeof described);

  receive_weights(&model);
  serve_steps(&model);
  gpt2_transformer_destroy(&model);
  gpt2_device_close();
  return EXIT_SUCCESS;
}
