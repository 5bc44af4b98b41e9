// The results of a generation, for a reader or for a program.
#ifndef KARAT_EXAMPLES_GPT2_REPORT_H_
#define KARAT_EXAMPLES_GPT2_REPORT_H_

#include "examples/gpt2/generation.h"
#include "examples/gpt2/tokenizer.h"

GString *gpt2_text_report(const gpt2_generation *run, const gpt2_tokenizer *tokenizer);
GString *gpt2_json_report(const gpt2_generation *run, const gpt2_tokenizer *tokenizer);

// A safetensors file with a tensor [new tokens, vocabulary] for each prompt, named 0, 1 and so on.
GString *gpt2_logits_file(const gpt2_generation *run, int64_t vocabulary);

#endif  // KARAT_EXAMPLES_GPT2_REPORT_H_
