// A model's config.json and model.safetensors, as Hugging Face has them.
#ifndef KARAT_EXAMPLES_GPT2_CHECKPOINT_H_
#define KARAT_EXAMPLES_GPT2_CHECKPOINT_H_

#include "conformance/suite/safetensors.h"
#include "examples/gpt2/protocol.h"

typedef struct gpt2_checkpoint {
  gpt2_config config;
  karat_archive archive;
  const char *prefix;  // Of every tensor's name.
} gpt2_checkpoint;

// Checks that the file has every weight, in the shape that the configuration gives it.
bool gpt2_checkpoint_open(gpt2_checkpoint *checkpoint, const char *folder, GError **error);
void gpt2_checkpoint_close(gpt2_checkpoint *checkpoint);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(gpt2_checkpoint, gpt2_checkpoint_close)

int64_t gpt2_weight_count(const gpt2_config *config);

// A weight by its place in the order of protocol.h. Free its data with g_free().
karat_tensor gpt2_checkpoint_weight(const gpt2_checkpoint *checkpoint, int64_t index);

// Reads a file that holds a JSON object. NULL on error.
json_t *gpt2_read_object(const char *path, GError **error);

#endif  // KARAT_EXAMPLES_GPT2_CHECKPOINT_H_
