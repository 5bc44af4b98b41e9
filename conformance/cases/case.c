#include "conformance/cases/case.h"

#include <stdio.h>
#include <string.h>

void karat_case_init(karat_case *self, karat_op op) {
  *self = (karat_case){0};
  karat_call_init(&self->call, op);
}

void karat_case_input(karat_case *self, int index, karat_dtype dtype, karat_list shape) {
  self->call.inputs[index] = (karat_tensor){.dtype = dtype, .shape = shape};
}

void karat_case_offsets(karat_case *self, int source, int destination) {
  self->has_offsets = true;
  self->source_offset = (uint8_t)source;
  self->destination_offset = (uint8_t)destination;
}

static bool has_word(const char *words, const char *word, size_t length) {
  for (const char *at = words; *at; at += strspn(at, " ")) {
    const size_t span = strcspn(at, " ");
    if (span == length && strncmp(at, word, length) == 0) return true;
    at += span;
  }
  return false;
}

bool karat_case_names(const karat_case *self, const char *rule) {
  return has_word(self->rules, rule, strlen(rule));
}

void karat_case_tests(karat_case *self, const char *rules) {
  for (const char *rule = rules; *rule; rule += strspn(rule, " ")) {
    const size_t length = strcspn(rule, " ");
    if (!has_word(self->rules, rule, length)) {
      if (self->rules[0]) g_strlcat(self->rules, " ", sizeof self->rules);
      const size_t used = strlen(self->rules);
      g_strlcpy(self->rules + used, rule, MIN(length + 1, sizeof self->rules - used));
    }
    rule += length;
  }
}

karat_text karat_join(karat_list list, const char *separator) {
  karat_text joined = {"none"};
  size_t length = 0;
  for (int64_t i = 0; i < list.length && length < sizeof joined.text; i++) {
    char *end = joined.text + length;
    const size_t room = sizeof joined.text - length;
    const char *before = i ? separator : "";
    length += (size_t)(list.at[i] == INT64_MIN || list.at[i] == INT64_MAX
                           ? snprintf(end, room, "%s%s", before, list.at[i] < 0 ? "min" : "max")
                           : snprintf(end, room, "%s%" PRId64, before, list.at[i]));
  }
  return joined;
}

static void build(const karat_case *self, karat_rng rng, karat_call *call) {
  *call = self->call;
  for (int i = 0; i < karat_ops[call->op].input_count; i++) {
    call->inputs[i].data = g_malloc(karat_byte_count(&call->inputs[i]) + 1);  // Never NULL.
    karat_fill_bits(&call->inputs[i], &rng);
  }
  karat_call planned = *call;
  // The inputs of a malformed call are not what `fill` expects.
  if (self->fill && karat_plan(&planned) == KARAT_OK) self->fill(self, call, &rng);
}

void karat_case_build(const karat_case *self, karat_call *call) {
  build(self, karat_rng_from(self->id), call);
}

void karat_case_build_earlier(const karat_case *self, karat_call *call) {
  karat_case earlier = self->earlier ? *self->earlier : *self;
  if (self->earlier_recipe) earlier.recipe = self->earlier_recipe;
  karat_rng rng = karat_rng_from(self->id);
  build(&earlier, (karat_rng){karat_rng_next(&rng)}, call);
}

void karat_call_release(karat_call *call) {
  for (int i = 0; i < KARAT_MAX_TENSORS; i++) {
    g_clear_pointer(&call->inputs[i].data, g_free);
    g_clear_pointer(&call->outputs[i].data, g_free);
  }
}
