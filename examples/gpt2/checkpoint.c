#include "examples/gpt2/checkpoint.h"

#include <float.h>
#include <inttypes.h>
#include <string.h>

#include "conformance/base/files.h"

// Far above any GPT-2, and low enough that no product of sizes overflows.
#define MAX_SIZE (1 << 20)

json_t *gpt2_read_object(const char *path, GError **error) {
  g_autofree char *text = karat_read_text(path, 64, error);
  if (!text) return NULL;
  json_error_t fault;
  g_autoptr(json_t) object = json_loads(text, 0, &fault);
  if (json_is_object(object)) return g_steal_pointer(&object);
  (void)KARAT_FAIL(error, "%s is not a JSON object: %s", path,
                   object ? "it is an array" : fault.text);
  return NULL;
}

static bool read_size(const json_t *object, const char *key, int64_t *size, GError **error) {
  *size = karat_number_at(object, key);
  return (*size >= 1 && *size <= MAX_SIZE) ||
         KARAT_FAIL(error, "`%s` must be an integer from 1 to %d", key, MAX_SIZE);
}

// Settings that would make it another model. One that is left out has GPT-2's value.
static bool check_architecture(const json_t *object, GError **error) {
  g_autoptr(json_t) usual =
      json_pack("{ss ss sb sb sb}", "model_type", "gpt2", "activation_function", "gelu_new",
                "scale_attn_weights", true, "scale_attn_by_inverse_layer_idx", false,
                "tie_word_embeddings", true);
  const char *key;
  json_t *wanted;
  json_object_foreach(usual, key, wanted) {
    const json_t *given = json_object_get(object, key);
    if (!given || json_equal(given, wanted)) continue;
    g_autofree char *text = json_dumps(wanted, JSON_ENCODE_ANY);
    return KARAT_FAIL(error, "`%s` must be %s, as in GPT-2", key, text);
  }
  return true;
}

static bool parse_config(const json_t *object, gpt2_config *config, GError **error) {
  if (!check_architecture(object, error) ||
      !read_size(object, "vocab_size", &config->vocabulary, error) ||
      !read_size(object, "n_positions", &config->context, error) ||
      !read_size(object, "n_layer", &config->layers, error) ||
      !read_size(object, "n_head", &config->heads, error) ||
      !read_size(object, "n_embd", &config->width, error))
    return false;
  if (config->width % config->heads != 0) return KARAT_FAIL(error, "`n_head` must divide `n_embd`");

  const json_t *inner = json_object_get(object, "n_inner");
  config->mlp_width = 4 * config->width;
  if (inner && !json_is_null(inner) && !read_size(object, "n_inner", &config->mlp_width, error))
    return false;
  const json_t *epsilon = json_object_get(object, "layer_norm_epsilon");
  config->epsilon = json_number_value(epsilon);
  return (json_is_number(epsilon) && config->epsilon >= 0 && config->epsilon <= FLT_MAX) ||
         KARAT_FAIL(error, "`layer_norm_epsilon` must be a number of f32 that is not negative");
}

// Where a weight is in the file: it is one of `parts` equal blocks of a tensor's columns.
typedef struct source {
  char name[64];
  karat_list shape;
  int part, parts;
} source;

// A row of the tables below. The row after it, for its bias, is left empty.
typedef struct module {
  const char *name;
  int64_t inputs, outputs;  // Without inputs, its weight is a vector.
  int part, parts;
} module;

static source source_of(const gpt2_checkpoint *checkpoint, int64_t index) {
  const gpt2_config *config = &checkpoint->config;
  const int64_t width = config->width;
  const module of_model[GPT2_MODEL_WEIGHTS] = {
      [GPT2_TOKEN_EMBEDDING] = {"wte", config->vocabulary, width, 0, 1},
      [GPT2_POSITION_EMBEDDING] = {"wpe", config->context, width, 0, 1},
      [GPT2_FINAL_NORM] = {"ln_f", 0, width, 0, 1},
  };
  const module of_layer[GPT2_LAYER_WEIGHTS] = {
      [GPT2_ATTENTION_NORM] = {"ln_1", 0, width, 0, 1},
      [GPT2_QUERY] = {"attn.c_attn", width, 3 * width, 0, 3},
      [GPT2_KEY] = {"attn.c_attn", width, 3 * width, 1, 3},
      [GPT2_VALUE] = {"attn.c_attn", width, 3 * width, 2, 3},
      [GPT2_ATTENTION_OUTPUT] = {"attn.c_proj", width, width, 0, 1},
      [GPT2_MLP_NORM] = {"ln_2", 0, width, 0, 1},
      [GPT2_MLP_UP] = {"mlp.c_fc", width, config->mlp_width, 0, 1},
      [GPT2_MLP_DOWN] = {"mlp.c_proj", config->mlp_width, width, 0, 1},
  };

  char layer[32] = "";
  const module *row;
  if (index < GPT2_MODEL_WEIGHTS) {
    row = &of_model[index];
  } else {
    index -= GPT2_MODEL_WEIGHTS;
    row = &of_layer[index % GPT2_LAYER_WEIGHTS];
    g_snprintf(layer, sizeof layer, "h.%" PRId64 ".", index / GPT2_LAYER_WEIGHTS);
  }
  const bool is_bias = !row->name;
  if (is_bias) row--;
  source found = {.part = row->part, .parts = row->parts};
  g_snprintf(found.name, sizeof found.name, "%s%s%s.%s", checkpoint->prefix, layer, row->name,
             is_bias ? "bias" : "weight");
  found.shape = is_bias || row->inputs == 0 ? KARAT_LIST(row->outputs)
                                            : KARAT_LIST(row->inputs, row->outputs);
  return found;
}

static char *shape_text(const karat_list *shape) {
  g_autoptr(json_t) array = karat_list_to_json(shape);
  return json_dumps(array, 0);
}

static bool check_weights(gpt2_checkpoint *checkpoint, GError **error) {
  // Transformers saves a model that has a head under this prefix.
  const bool prefixed = json_object_get(checkpoint->archive.entries, "transformer.wte.weight");
  checkpoint->prefix = prefixed ? "transformer." : "";
  for (int64_t i = 0; i < gpt2_weight_count(&checkpoint->config); i++) {
    const source wanted = source_of(checkpoint, i);
    karat_tensor tensor;
    if (!karat_archive_describe(&checkpoint->archive, wanted.name, &tensor))
      return KARAT_FAIL(error, "it has no tensor `%s`", wanted.name);
    if (tensor.dtype != KARAT_F32) {
      return KARAT_FAIL(error, "tensor `%s` is %s, and must be f32", wanted.name,
                        karat_dtype_names[tensor.dtype]);
    }
    if (karat_lists_equal(&tensor.shape, &wanted.shape)) continue;
    g_autofree char *actual = shape_text(&tensor.shape), *expected = shape_text(&wanted.shape);
    return KARAT_FAIL(error, "tensor `%s` has the shape %s, but config.json implies %s",
                      wanted.name, actual, expected);
  }
  return true;
}

bool gpt2_checkpoint_open(gpt2_checkpoint *checkpoint, const char *folder, GError **error) {
  *checkpoint = (gpt2_checkpoint){0};
  g_autofree char *config = g_build_filename(folder, "config.json", NULL);
  g_autofree char *weights = g_build_filename(folder, "model.safetensors", NULL);
  g_autoptr(json_t) object = gpt2_read_object(config, error);
  if (!object) return false;
  if (!parse_config(object, &checkpoint->config, error)) {
    g_prefix_error(error, "%s: ", config);
    return false;
  }
  if (karat_archive_open(&checkpoint->archive, weights, error) && check_weights(checkpoint, error))
    return true;
  g_prefix_error(error, "%s: ", weights);
  return false;
}

void gpt2_checkpoint_close(gpt2_checkpoint *checkpoint) {
  karat_archive_close(&checkpoint->archive);
}

int64_t gpt2_weight_count(const gpt2_config *config) {
  return GPT2_MODEL_WEIGHTS + config->layers * GPT2_LAYER_WEIGHTS;
}

karat_tensor gpt2_checkpoint_weight(const gpt2_checkpoint *checkpoint, int64_t index) {
  const source from = source_of(checkpoint, index);
  karat_tensor weight;
  karat_archive_get(&checkpoint->archive, from.name, &weight);
  if (from.parts == 1) return weight;

  const int64_t columns = weight.shape.at[weight.shape.length - 1] /= from.parts;
  float *values = weight.data;
  for (int64_t row = 0; row < karat_element_count(&weight) / columns; row++) {
    memmove(values + row * columns, values + (row * from.parts + from.part) * columns,
            (size_t)columns * sizeof(float));
  }
  return weight;
}
