#include "tools/cli/port_totals.h"

#include <stdio.h>
#include <string.h>

#include "conformance/driver/text.h"
#include "tools/report/coverage.h"

karat_port_totals *karat_port_totals_new(const char *name) {
  karat_port_totals *totals = g_new0(karat_port_totals, 1);
  totals->name = g_strdup(name);
  totals->operations = json_object();
  return totals;
}

void karat_port_totals_free(void *totals) {
  karat_port_totals *self = totals;
  g_free(self->name);
  g_free(self->skipped);
  g_free(self->digest);
  json_decref(self->operations);
  g_free(self);
}

void karat_port_totals_add(karat_port_totals *totals, const karat_judged_case *judged,
                           karat_level level) {
  const karat_verdict *verdict = &judged->outcome.verdict;
  karat_tally_add(&totals->total, verdict, level);
  karat_tally_add(&totals->by_family[karat_ops[judged->call->op].family], verdict, level);
  karat_coverage_add(totals->operations, karat_trial_case(judged->trial), &judged->outcome,
                     judged->status);
}

void karat_port_totals_waive(karat_port_totals *totals, karat_op op, karat_grade grade) {
  karat_tally *const tallies[] = {&totals->total, &totals->by_family[karat_ops[op].family]};
  for (size_t i = 0; i < G_N_ELEMENTS(tallies); i++) {
    tallies[i]->grades[grade]--;
    tallies[i]->grades[KARAT_GRADE_WAIVED]++;
    tallies[i]->short_of_level--;
  }
}

static char *declarations_of(const karat_port_info *port, int index) {
  const karat_kernel *kernel = &port->kernels[index];
  GString *text = g_string_new(NULL);
  if (kernel->alignment)
    g_string_append_printf(text, ", needs an alignment of %" PRIu32, kernel->alignment);
  if (kernel->overread_bytes)
    g_string_append_printf(text, ", reads up to %" PRIu32 " bytes past the end",
                           kernel->overread_bytes);
  if (kernel->flushes_subnormals) g_string_append(text, ", flushes subnormals");
  if (kernel->integer_bits == 32) g_string_append(text, ", has 32-bit integers");
  if (port->functions[index].needs_scratch) g_string_append(text, ", needs scratch");
  if (!port->functions[index].plans) g_string_append(text, ", leaves shapes and errors to Karat");
  return g_string_free(text, false);
}

static json_t *types_of(const karat_kernel *kernel) {
  json_t *types = json_array();
  for (karat_dtype dtype = 0; dtype < KARAT_DTYPE_COUNT; dtype++) {
    if (kernel->types & KARAT_TYPE(dtype))
      json_array_append_new(types, json_string(karat_dtype_names[dtype]));
  }
  return types;
}

// Takes the array over.
static void print_words(json_t *words) {
  for (size_t i = 0; i < json_array_size(words); i++)
    printf(" %s", json_string_value(json_array_get(words, i)));
  json_decref(words);
}

void karat_print_port(const karat_port_totals *totals, const karat_port_info *port) {
  g_autofree char *name = karat_printable(totals->name);
  g_autofree char *device = karat_printable(port->device.name);
  printf("%s: on %s%s\n", name, device, port->device.emulated ? " (emulated)" : "");
  for (int i = 0; i < port->kernel_count; i++) {
    g_autofree char *declarations = declarations_of(port, i);
    if (!declarations[0]) continue;
    printf("  %s", karat_ops[port->kernels[i].op].name);
    print_words(types_of(&port->kernels[i]));
    printf(":%s\n", declarations + 1);
  }
  (void)fflush(stdout);
}

void karat_print_totals(const karat_port_totals *totals) {
  g_autofree char *name = karat_printable(totals->name);
  g_autofree char *text =
      totals->skipped ? karat_printable(totals->skipped) : karat_tally_text(&totals->total);
  printf("%s: %s%s\n", name, totals->skipped ? "skipped: " : "", text);
  if (totals->drops) printf("  the connection was lost and made again: %d times\n", totals->drops);
  g_autoptr(json_t) port = json_pack("{sO so}", "operations", totals->operations, "untested_rules",
                                     karat_untested_rules(totals->operations));
  karat_print_coverage(port);
  (void)fflush(stdout);
}

json_t *karat_port_totals_json(const karat_port_totals *totals, const karat_port_info *port) {
  if (!port)
    return json_pack("{so so}", "name", karat_json_text(totals->name), "skipped",
                     karat_json_text(totals->skipped));
  json_t *kernels = json_array();
  for (int i = 0; i < port->kernel_count; i++) {
    const karat_kernel *kernel = &port->kernels[i];
    json_array_append_new(
        kernels,
        json_pack("{ss so ss sI sI sb sb sb sb so*}", "op", karat_ops[kernel->op].name, "types",
                  types_of(kernel), "level", karat_level_name(kernel->level), "alignment",
                  (json_int_t)kernel->alignment, "overread_bytes",
                  (json_int_t)kernel->overread_bytes, "flushes_subnormals",
                  kernel->flushes_subnormals, "optional_outputs", kernel->optional_outputs, "plans",
                  port->functions[i].plans, "needs_scratch", port->functions[i].needs_scratch,
                  "integer_bits", kernel->integer_bits == 32 ? json_integer(32) : NULL));
  }
  g_autofree char *digest = totals->digest ? g_strconcat("sha256:", totals->digest, NULL) : NULL;
  return json_pack("{so sb ss* si so sb sb so so sO so}", "name", karat_json_text(totals->name),
                   "named", totals->named, "digest", digest, "lost_connections", totals->drops,
                   "device", karat_json_text(port->device.name), "emulated", port->device.emulated,
                   "owns_memory", port->owns_memory, "counts", karat_tally_json(&totals->total),
                   "untested_rules", karat_untested_rules(totals->operations), "operations",
                   totals->operations, "kernels", kernels);
}

void karat_print_table(const GPtrArray *all_totals) {
  g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
  glong width = strlen("port");
  for (guint i = 0; i < all_totals->len; i++) {
    g_ptr_array_add(names,
                    karat_printable(((const karat_port_totals *)all_totals->pdata[i])->name));
    width = MAX(width, g_utf8_strlen(names->pdata[i], -1));
  }
  printf("\n%-*s", (int)width, "port");
  for (karat_family family = 0; family < KARAT_FAMILY_COUNT; family++)
    printf(" %13s", karat_family_names[family]);
  for (guint i = 0; i < all_totals->len; i++) {
    printf("\n%s%*s", (const char *)names->pdata[i],
           (int)(width - g_utf8_strlen(names->pdata[i], -1)), "");
    for (karat_family family = 0; family < KARAT_FAMILY_COUNT; family++) {
      const karat_port_totals *totals = all_totals->pdata[i];
      g_autofree char *cell = karat_tally_cell(&totals->by_family[family]);
      printf(" %13s", totals->skipped ? "skipped" : cell);
    }
  }
  printf("\n\n");
}
