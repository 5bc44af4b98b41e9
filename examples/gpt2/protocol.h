// What the command and its runner say to each other, over the runner's standard input and output.
// Both are little-endian and are built together, so structures travel as their bytes.
//
//   The command sends                                The runner answers with a gpt2_reply, and
//   gpt2_setup                                       gpt2_port_info
//   Each weight: a karat_list, and its floats        Nothing, once all are in the port's memory
//   gpt2_step, a count for each sequence, the tokens The last logits of each sequence that had any
//
// Steps repeat until the command closes the pipe. Counts and tokens are int32_t.
#ifndef KARAT_EXAMPLES_GPT2_PROTOCOL_H_
#define KARAT_EXAMPLES_GPT2_PROTOCOL_H_

#include "karat/port.h"

typedef struct gpt2_config {
  int64_t vocabulary, context, layers, heads, width, mlp_width;
  double epsilon;
} gpt2_config;

typedef struct gpt2_setup {
  gpt2_config config;
  int64_t threads;  // 0 leaves that to the port.
  // Limits, by which the runner allocates everything at the start.
  int64_t sequences, longest_sequence, steps;
  int64_t step_tokens, cached_tokens;  // Of all sequences together.
} gpt2_setup;

// The weights, in the order in which they are sent: the model's own, and then those of each layer.
// A norm and a linear map each have a weight and a bias.
enum { GPT2_TOKEN_EMBEDDING, GPT2_POSITION_EMBEDDING, GPT2_FINAL_NORM, GPT2_MODEL_WEIGHTS = 4 };
enum {
  GPT2_ATTENTION_NORM = 0,
  GPT2_QUERY = 2,
  GPT2_KEY = 4,
  GPT2_VALUE = 6,
  GPT2_ATTENTION_OUTPUT = 8,
  GPT2_MLP_NORM = 10,
  GPT2_MLP_UP = 12,
  GPT2_MLP_DOWN = 14,
  GPT2_LAYER_WEIGHTS = 16
};

typedef struct gpt2_step {
  int64_t restart;  // Unless it is 0, the cache is emptied first.
} gpt2_step;

typedef struct gpt2_reply {
  char failure[4 * KARAT_TEXT_SIZE];  // Unless this is empty, the runner has ended.
} gpt2_reply;

typedef struct gpt2_port_info {
  char port[KARAT_TEXT_SIZE], device[KARAT_TEXT_SIZE];
  bool emulated;
} gpt2_port_info;

#endif  // KARAT_EXAMPLES_GPT2_PROTOCOL_H_
