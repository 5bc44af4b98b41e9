#include "conformance/cases/case.h"

#include <stdio.h>
#include <string.h>

#define LONG_INPUT_BYTES 1024

void karat_case_init(karat_case *self, karat_op op) {
  *self = (karat_case){0};
  karat_call_init(&self->call, op);
}

void karat_case_input(karat_case *self, int index, karat_dtype dtype, karat_list shape) {
  *karat_input(&self->call, index) = (karat_tensor){.dtype = dtype, .shape = shape};
}

void karat_case_offsets(karat_case *self, int source, int destination) {
  self->has_offsets = true;
  self->source_offset = (uint8_t)source;
  self->destination_offset = (uint8_t)destination;
}

// Every case calls these several times, on words too short for the C library's functions to pay.
static size_t word_length(const char *word) {
  size_t length = 0;
  while (word[length] && word[length] != ' ') length++;
  return length;
}

// Returns NULL if it is there, and otherwise where the words end.
static const char *look_for(const char *words, const char *word, size_t length) {
  for (const char *at = words;; at++) {
    size_t same = 0;
    while (same < length && at[same] == word[same]) same++;
    if (same == length && (at[same] == ' ' || !at[same])) return NULL;
    at += same + word_length(at + same);
    if (!*at) return at;
  }
}

bool karat_case_names(const karat_case *self, const char *rule) {
  return !look_for(self->rules, rule, strlen(rule));
}

void karat_case_tests(karat_case *self, const char *rules) {
  for (const char *rule = rules; *rule; rule += *rule == ' ') {
    const size_t length = word_length(rule);
    const char *end = look_for(self->rules, rule, length);
    if (end) {
      size_t used = (size_t)(end - self->rules);
      g_assert(used + length + 2 <= sizeof self->rules);
      if (used) self->rules[used++] = ' ';
      memcpy(self->rules + used, rule, length);
      self->rules[used + length] = '\0';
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
  // The inputs of a malformed call are not what `fill` expects.
  const bool filled = self->fill && karat_plan(call) == KARAT_OK;
  *call = self->call;
  for (int i = 0; i < karat_ops[call->op].input_count; i++) {
    karat_input(call, i)->data =
        g_malloc(karat_byte_count(karat_input(call, i)) + 1);  // Never NULL.
    if (!filled || !self->quick_fill) karat_fill_bits(karat_input(call, i), &rng);
  }
  if (filled) self->fill(self, call, &rng);
  if (filled && self->mend) self->mend(call);
}

void karat_case_build(const karat_case *self, karat_call *call) {
  build(self, karat_rng_from(self->id), call);
}

// A cache that goes by a few of a tensor's first or last elements does not notice such a change.
static void take_middle(karat_tensor *tensor, const karat_tensor *other) {
  const int64_t rank = tensor->shape.length;
  const size_t size = karat_byte_count(tensor),
               row = karat_dtype_size(tensor->dtype) *
                     (size_t)(rank > 1 ? MAX(tensor->shape.at[rank - 1], 1) : 1);
  const size_t end = size < LONG_INPUT_BYTES ? 0 : size / row / 3 * row;
  memcpy((char *)tensor->data + end, (const char *)other->data + end, size - 2 * end);
}

void karat_case_build_earlier(const karat_case *self, karat_call *call) {
  karat_case earlier = self->earlier ? *self->earlier : *self;
  if (self->earlier_recipe) earlier.recipe = self->earlier_recipe;
  karat_rng rng = karat_rng_from(self->id);
  build(&earlier, (karat_rng){karat_rng_next(&rng)}, call);
  if (self->earlier || !self->changed_inputs || self->changed_inputs == KARAT_ALL_INPUTS) return;

  karat_call other = *call;
  karat_case_build(self, call);
  for (int i = 0; i < karat_ops[call->op].input_count; i++) {
    if (self->changed_inputs >> i & 1) take_middle(karat_input(call, i), karat_input(&other, i));
  }
  karat_call_release(&other);
  if (self->mend) self->mend(call);
}

void karat_call_release(karat_call *call) {
  for (int i = 0; i < KARAT_MAX_INPUTS; i++) g_clear_pointer(&karat_input(call, i)->data, g_free);
  for (int i = 0; i < KARAT_MAX_TENSORS; i++) g_clear_pointer(&call->outputs[i].data, g_free);
}

size_t karat_input_bytes(const karat_call *call) {
  size_t bytes = 0;
  for (int i = 0; i < karat_ops[call->op].input_count; i++)
    bytes += karat_byte_count(karat_input(call, i));
  return bytes;
}
