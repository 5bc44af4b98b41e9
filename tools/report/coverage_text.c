// A port's coverage in words. It may come from a file, so no field is taken on trust.
#include <stdio.h>
#include <string.h>

#include "conformance/base/text.h"
#include "conformance/driver/invariance.h"
#include "conformance/run/coverage.h"
#include "tools/report/formats.h"

#define REASONS_SHOWN 4

typedef struct reason {
  const char *text, *gist;
  json_int_t count;
  bool varies;
} reason;

static int commonest_first(const void *first, const void *second) {
  const reason *a = first, *b = second;
  return a->count != b->count ? (a->count < b->count) - (a->count > b->count)
                              : strcmp(a->text, b->text);
}

static void append_reasons(GString *text, json_t *counts) {
  g_autoptr(GArray) reasons = g_array_new(false, false, sizeof(reason));
  const char *words;
  json_t *count;
  json_object_foreach(counts, words, count) {
    g_array_append_vals(
        reasons, &(reason){words, karat_gist_of(words), json_integer_value(count), false}, 1);
  }
  g_array_sort(reasons, commonest_first);
  // Of those that differ only in their numbers, the commonest stands for all.
  g_autoptr(GHashTable) first = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < reasons->len; i++) {
    reason *each = &g_array_index(reasons, reason, i),
           *same = g_hash_table_lookup(first, each->gist);
    if (!same) {
      g_hash_table_insert(first, (void *)each->gist, each);
      continue;
    }
    // Unsigned, since the counts of a damaged report may overflow.
    const uint64_t sum = (uint64_t)same->count + (uint64_t)each->count;
    same->count = (json_int_t)sum;
    same->varies = true;
    each->count = 0;
  }
  g_array_sort(reasons, commonest_first);
  for (guint i = 0; i < MIN(g_hash_table_size(first), REASONS_SHOWN); i++) {
    const reason *each = &g_array_index(reasons, reason, i);
    g_autofree char *shown = karat_printable(each->text);
    g_string_append_printf(text, "  %6" JSON_INTEGER_FORMAT "  %s%s\n", each->count, shown,
                           each->varies ? ", and the like" : "");
  }
}

static void add_never_accepted(GPtrArray *names, json_t *offers) {
  const char *name;
  json_t *counts;
  json_object_foreach(offers, name, counts) {
    if (karat_number_at(counts, "accepted") == 0) g_ptr_array_add(names, (void *)name);
  }
}

// Takes the array over.
static void append_list(GString *text, const char *label, json_t *items, const char *separator) {
  g_autofree char *joined = karat_join_texts(items, separator), *shown = karat_printable(joined);
  if (shown[0]) g_string_append_printf(text, "%s %s\n", label, shown);
  json_decref(items);
}

static void append_operation(GString *text, const char *name, json_t *counts,
                             const json_t *all_rules) {
  static const char *const kinds[][2] = {{"declined", "declined"},
                                         {"partly_declined", "declined in some placements"},
                                         {"too_large", "too large"},
                                         {"not_run", "not run"},
                                         {"unjudged", "unjudged"}};
  const json_int_t cases = karat_number_at(counts, "cases");
  g_autoptr(GString) shares = g_string_new(NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(kinds) && cases > 0; i++) {
    const json_int_t count = karat_number_at(counts, kinds[i][0]);
    if (count > 0)
      g_string_append_printf(shares, ", %" JSON_INTEGER_FORMAT " %s (%.3g%%)", count, kinds[i][1],
                             100 * (double)count / (double)cases);
  }
  if (shares->len == 0) return;
  g_string_append_printf(text, "%s: of %" JSON_INTEGER_FORMAT " cases%s\n", name, cases,
                         shares->str);
  append_reasons(text, json_object_get(counts, "reasons"));
  if (karat_number_at(counts, "computed") == 0 && karat_number_at(counts, "not_computed") > 0) {
    g_string_append(text, "  it computed no element\n");
    return;
  }
  g_autoptr(GPtrArray) never = g_ptr_array_new();
  add_never_accepted(never, json_object_get(counts, "settings"));
  add_never_accepted(never, json_object_get(counts, "placements"));
  karat_sort_strings(never);
  append_list(text, "  never ran with", karat_json_texts(never), ", ");
  append_list(text, "  untested in this operation:",
              karat_untested_of(json_object_get(counts, "rules"), all_rules), " ");
}

static void append_invariance(GString *text, const char *name, const json_t *invariance) {
  if (json_object_size(invariance) == 0) return;
  g_string_append_printf(text, "%s: the cases in which every row kept its bits:", name);
  const char *before = "";
  for (karat_repetition kind = 0; kind < KARAT_REPETITION_COUNT; kind++) {
    const json_t *counts = json_object_get(invariance, karat_repetition_names[kind]);
    if (!counts) continue;
    const double same = (double)karat_number_at(counts, "same");
    g_string_append_printf(text, "%s %.0f of %.0f %s", before, same,
                           same + (double)karat_number_at(counts, "changed"),
                           karat_repetition_names[kind]);
    before = ",";
  }
  g_string_append_c(text, '\n');
}

char *karat_coverage_text(const json_t *port) {
  json_t *operations = json_object_get(port, "operations");
  g_autoptr(json_t) all_rules = karat_all_rules_of(operations);
  GString *text = g_string_new(NULL);
  for (karat_op op = 0; op < karat_op_count(); op++) {
    json_t *counts = json_object_get(operations, karat_ops[op].name);
    append_operation(text, karat_ops[op].name, counts, all_rules);
    append_invariance(text, karat_ops[op].name, json_object_get(counts, "invariance"));
  }
  append_list(text, "untested:", json_incref(json_object_get(port, "untested_rules")), " ");
  return g_string_free(text, false);
}

void karat_print_coverage(const json_t *port) {
  g_autofree char *text = karat_coverage_text(port);
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  for (char **line = lines; *line && **line; line++) printf("  %s\n", *line);
}
