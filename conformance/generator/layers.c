#include "conformance/generator/layers.h"

#include "conformance/generator/call_text.h"

static void *read_layers(void *def) {
  const karat_family_def *const families[] = {def, NULL};
  GArray *layers = g_array_new(false, false, sizeof(karat_layer));
  for (const karat_layer_text *text = families[0]->layers; text->name; text++) {
    karat_layer layer = {.name = text->name};
    const char *problem = karat_parse_call(families, text->call, &layer.call);
    if (problem) g_error("the layer %s: %s", layer.name, problem);
    g_array_append_val(layers, layer);
  }
  return layers;
}

const karat_layer *karat_layers_of(const karat_family_def *family, size_t *count) {
  static GOnce once[KARAT_FAMILY_USER + 1];
  const GArray *layers = g_once(&once[family->id], read_layers, (void *)family);
  *count = layers->len;
  return (const karat_layer *)layers->data;
}
