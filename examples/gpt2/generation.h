// Greedy decoding of a batch of prompts.
#ifndef KARAT_EXAMPLES_GPT2_GENERATION_H_
#define KARAT_EXAMPLES_GPT2_GENERATION_H_

#include "examples/gpt2/checkpoint.h"

typedef struct gpt2_sequence {
  GArray *tokens;  // Of int32_t: the prompt's, and then the generated ones.
  guint prompt_length;
  GChecksum *digest;  // Of the logits from which each token was chosen.
  GArray *logits;     // Of float: those logits, unless this is NULL.
  bool ended;
} gpt2_sequence;

typedef struct gpt2_phase {
  int64_t tokens;
  double seconds;
} gpt2_phase;

typedef struct gpt2_generation {
  const char *port;
  int new_tokens, threads;
  bool use_cache;
  int32_t end_of_text;
  GArray *sequences;  // Of gpt2_sequence. Each has a token, and room in the context for the rest.

  // gpt2_generate() sets these.
  gpt2_port_info port_info;
  gpt2_phase prefill;   // The first step, and the prompts' tokens.
  gpt2_phase decoding;  // The other steps, and the tokens that they chose.
} gpt2_generation;

// Appends `new_tokens` to each sequence, or fewer if it comes to the end of its text.
bool gpt2_generate(gpt2_generation *run, const gpt2_checkpoint *checkpoint, GError **error);

#endif  // KARAT_EXAMPLES_GPT2_GENERATION_H_
