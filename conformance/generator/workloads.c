#include "conformance/generator/workloads.h"

#include <stdio.h>
#include <string.h>

#include "conformance/cases/formats.h"
#include "conformance/generator/call_text.h"
#include "conformance/generator/layers.h"

#define PERIOD 65521  // Of the data. A prime, so that no pitch is a multiple of it.

static void repeat_numbers(karat_tensor *tensor, karat_rng *rng) {
  karat_tensor period = *tensor;
  period.shape = KARAT_LIST(MIN(PERIOD, karat_element_count(tensor)));
  if (karat_is_real(tensor->dtype)) {
    karat_fill_pattern(&period, KARAT_BELL, rng);
  } else {
    karat_fill_bits(&period, rng);
  }
  const size_t step = karat_byte_count(&period), bytes = karat_byte_count(tensor);
  for (size_t at = step; at < bytes; at += step)
    memcpy((char *)tensor->data + at, tensor->data, MIN(step, bytes - at));
}

static void fill(const karat_case *self, karat_call *call, karat_rng *unused) {
  (void)unused;
  const karat_family_def *family = self->recipe;
  for (int i = 0; i < karat_ops[call->op].input_count; i++) {
    karat_rng rng = karat_rng_from(karat_ops[call->op].inputs[i]);
    if (!family->fill_workload || !family->fill_workload(call, i, &rng))
      repeat_numbers(karat_input(call, i), &rng);
  }
}

// It has no golden, like a fresh case.
karat_case karat_workload_of(const karat_family_def *family, karat_call call) {
  return (karat_case){.origin = KARAT_FRESH,
                      .call = call,
                      .fill = fill,
                      .recipe = family,
                      .quick_fill = true,
                      .timed = true};
}

karat_case *karat_add_workload(karat_workloads *all, karat_call call, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *name = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  karat_case each = karat_workload_of(all->family, call);
  (void)snprintf(each.id, sizeof each.id, "%s/%s/%s", karat_ops[call.op].name,
                 karat_type_name_of(&call), name);
  g_array_append_val(all->cases, each);
  return &g_array_index(all->cases, karat_case, all->cases->len - 1);
}

static bool take_inputs(const karat_case *first, void *context) {
  karat_call *call = context, built;
  karat_case_build(first, &built);
  for (int i = 0; i < karat_ops[call->op].input_count; i++)
    memcpy(karat_input(call, i)->data, karat_input(&built, i)->data,
           karat_byte_count(karat_input(call, i)));
  karat_call_release(&built);
  return false;
}

static void fill_as_tested(const karat_case *self, karat_call *call, karat_rng *unused) {
  (void)unused;
  karat_sink_vary(&(karat_sink){self->recipe, &(karat_choice){0}, take_inputs, .context = call},
                  &self->call);
}

void karat_add_tested_workload(karat_workloads *all, const karat_call *call, const char *name,
                               const char *size) {
  karat_add_workload(all, *call, "%s/%s", name, size)->fill = fill_as_tested;
}

void karat_add_layer_workloads(karat_workloads *all) {
  size_t count;
  const karat_layer *layers = karat_layers_of(all->family, &count);
  for (const karat_layer *layer = layers; layer < layers + count; layer++)
    karat_add_tested_workload(all, &layer->call, layer->name, KARAT_LAYER);
}

void karat_add_own_workload(karat_workloads *all, const karat_call *call) {
  g_autofree char *text = karat_call_text(all->family, call, "/");
  karat_add_tested_workload(all, call, strchr(strchr(text, '/') + 1, '/') + 1, "own_call");
}
