// GPT-2's byte-level byte-pair encoding, from a model's vocab.json and merges.txt.
#ifndef KARAT_EXAMPLES_GPT2_TOKENIZER_H_
#define KARAT_EXAMPLES_GPT2_TOKENIZER_H_

#include <stdint.h>

#include "conformance/base/error.h"

typedef struct gpt2_tokenizer gpt2_tokenizer;

// Every token must be below `vocabulary`. NULL on error.
gpt2_tokenizer *gpt2_tokenizer_open(const char *folder, int64_t vocabulary, GError **error);
void gpt2_tokenizer_free(gpt2_tokenizer *tokenizer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gpt2_tokenizer, gpt2_tokenizer_free)

int32_t gpt2_end_of_text(const gpt2_tokenizer *tokenizer);

// An array of int32_t. NULL if the text is not UTF-8.
GArray *gpt2_encode(const gpt2_tokenizer *tokenizer, const char *text, GError **error);

// Tokens may end within a character. Bytes that are not UTF-8 become U+FFFD, and so does a NUL.
char *gpt2_decode(const gpt2_tokenizer *tokenizer, const GArray *tokens);

#endif  // KARAT_EXAMPLES_GPT2_TOKENIZER_H_
