#include "tools/cli/standing.h"

#include <stdio.h>
#include <string.h>

#include "conformance/cases/family.h"
#include "conformance/driver/text.h"

karat_standing *karat_standing_new(const char *name) {
  karat_standing *standing = g_new0(karat_standing, 1);
  standing->name = g_strdup(name);
  standing->rules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  return standing;
}

void karat_standing_free(void *standing) {
  karat_standing *self = standing;
  g_free(self->name);
  g_free(self->skipped);
  g_free(self->digest);
  g_hash_table_unref(self->rules);
  g_free(self);
}

// Whether a rule is only about something that the kernel leaves to Karat, or leaves out.
static bool is_left_out(const char *rule, const karat_outcome *outcome) {
  const karat_op_info *op = &karat_ops[outcome->kernel->op];
  const karat_op_rules *rules = karat_rules_of(outcome->kernel->op);
  for (int i = op->required_outputs; i < op->output_count; i++) {
    if (!outcome->kernel->optional_outputs && strcmp(rule, rules->outputs[i]) == 0) return true;
  }
  return !outcome->plans && g_strcmp0(rule, rules->planning) == 0;
}

void karat_standing_add(karat_standing *standing, const karat_case *tested,
                        const karat_outcome *outcome, karat_level level) {
  karat_tally_add(&standing->total, &outcome->verdict, level);
  karat_tally_add(&standing->by_family[karat_ops[tested->call.op].family], &outcome->verdict,
                  level);
  if (!outcome->kernel) return;
  g_auto(GStrv) rules = g_strsplit(tested->rules, " ", -1);
  for (char **rule = rules; *rule; rule++) {
    if (g_hash_table_lookup(standing->rules, *rule)) continue;
    const bool ran =
        outcome->verdict.grade != KARAT_GRADE_UNSUPPORTED && !is_left_out(*rule, outcome);
    g_hash_table_insert(standing->rules, g_strdup(*rule), GINT_TO_POINTER(ran));
  }
}

// By family, then by number.
static int compare_rules(const void *a, const void *b) {
  const int family = strncmp(a, b, strcspn(a, "-") + 1);
  if (family) return family;
  return strlen(a) == strlen(b) ? strcmp(a, b) : (int)strlen(a) - (int)strlen(b);
}

static json_t *untested_rules(const karat_standing *standing) {
  json_t *untested = json_array();
  g_autoptr(GList) rules = g_list_sort(g_hash_table_get_keys(standing->rules), compare_rules);
  for (const GList *rule = rules; rule; rule = rule->next) {
    if (!g_hash_table_lookup(standing->rules, rule->data))
      json_array_append_new(untested, json_string(rule->data));
  }
  return untested;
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

void karat_print_port(const karat_standing *standing, const karat_port_info *port) {
  g_autofree char *name = karat_printable(standing->name);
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

void karat_print_standing(const karat_standing *standing) {
  g_autofree char *name = karat_printable(standing->name);
  g_autofree char *text =
      standing->skipped ? karat_printable(standing->skipped) : karat_tally_text(&standing->total);
  printf("%s: %s%s\n", name, standing->skipped ? "skipped: " : "", text);
  if (standing->drops)
    printf("  the connection was lost and made again: %d times\n", standing->drops);
  g_autoptr(json_t) untested = untested_rules(standing);
  if (json_array_size(untested) > 0) {
    printf("  untested:");
    print_words(json_incref(untested));
    printf("\n");
  }
  (void)fflush(stdout);
}

json_t *karat_standing_json(const karat_standing *standing, const karat_port_info *port) {
  if (!port)
    return json_pack("{so so}", "name", karat_json_text(standing->name), "skipped",
                     karat_json_text(standing->skipped));
  json_t *kernels = json_array();
  for (int i = 0; i < port->kernel_count; i++) {
    const karat_kernel *kernel = &port->kernels[i];
    json_array_append_new(
        kernels,
        json_pack("{ss so ss sI sI sb sb sb sb}", "op", karat_ops[kernel->op].name, "types",
                  types_of(kernel), "level", karat_level_name(kernel->level), "alignment",
                  (json_int_t)kernel->alignment, "overread_bytes",
                  (json_int_t)kernel->overread_bytes, "flushes_subnormals",
                  kernel->flushes_subnormals, "optional_outputs", kernel->optional_outputs, "plans",
                  port->functions[i].plans, "needs_scratch", port->functions[i].needs_scratch));
  }
  g_autofree char *digest =
      standing->digest ? g_strconcat("sha256:", standing->digest, NULL) : NULL;
  return json_pack("{so ss* si so sb sb so so so}", "name", karat_json_text(standing->name),
                   "digest", digest, "lost_connections", standing->drops, "device",
                   karat_json_text(port->device.name), "emulated", port->device.emulated,
                   "owns_memory", port->owns_memory, "counts", karat_tally_json(&standing->total),
                   "untested_rules", untested_rules(standing), "kernels", kernels);
}

void karat_print_table(const GPtrArray *standings) {
  g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
  glong width = strlen("port");
  for (guint i = 0; i < standings->len; i++) {
    g_ptr_array_add(names, karat_printable(((const karat_standing *)standings->pdata[i])->name));
    width = MAX(width, g_utf8_strlen(names->pdata[i], -1));
  }
  printf("\n%-*s", (int)width, "port");
  for (karat_family family = 0; family < KARAT_FAMILY_COUNT; family++)
    printf(" %13s", karat_family_names[family]);
  for (guint i = 0; i < standings->len; i++) {
    printf("\n%s%*s", (const char *)names->pdata[i],
           (int)(width - g_utf8_strlen(names->pdata[i], -1)), "");
    for (karat_family family = 0; family < KARAT_FAMILY_COUNT; family++) {
      const karat_standing *standing = standings->pdata[i];
      g_autofree char *cell = karat_tally_cell(&standing->by_family[family]);
      printf(" %13s", standing->skipped ? "skipped" : cell);
    }
  }
  printf("\n\n");
}
