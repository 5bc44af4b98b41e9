#include "tools/report/summary.h"

#include "conformance/base/text.h"
#include "conformance/suite/registry.h"

static void count(karat_tally *tally, const karat_entry *entry) {
  tally->grades[entry->grade]++;
  if (entry->why < KARAT_WHY_COUNT) tally->unsupported[entry->why]++;
  tally->short_of_level += entry->fell_short;
}

static void add_to(GHashTable *counts, const char *interned, gsize more) {
  const gsize before = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, interned));
  g_hash_table_insert(counts, (void *)interned, GSIZE_TO_POINTER(before + more));
}

karat_summary karat_summarise(const karat_report *report, const char *port) {
  karat_summary summary = {.rules = g_hash_table_new(g_str_hash, g_str_equal),
                           .ids = g_ptr_array_new()};
  g_autoptr(GHashTable) lists = g_hash_table_new(NULL, NULL);
  port = g_intern_string(port);
  for (guint i = 0; i < report->entries->len; i++) {
    const karat_entry *entry = &g_array_index(report->entries, karat_entry, i);
    if (entry->port != port) continue;
    const karat_op op = karat_op_named(entry->op);
    g_ptr_array_add(summary.ids, entry->id);
    count(&summary.total, entry);
    if (op >= 0) count(&summary.by_family[karat_ops[op].family], entry);
    if (op < 0 || entry->grade == KARAT_GRADE_UNSUPPORTED) continue;
    summary.ran[op]++;
    add_to(lists, entry->rules, 1);
  }
  GHashTableIter each;
  g_hash_table_iter_init(&each, lists);
  for (void *list, *cases; g_hash_table_iter_next(&each, &list, &cases);) {
    g_auto(GStrv) rules = g_strsplit(list, " ", -1);
    for (char **rule = rules; *rule; rule++)
      add_to(summary.rules, g_intern_string(*rule), GPOINTER_TO_SIZE(cases));
  }
  return summary;
}

void karat_summary_clear(karat_summary *summary) {
  g_clear_pointer(&summary->rules, g_hash_table_unref);
  g_clear_pointer(&summary->ids, g_ptr_array_unref);
}

static void add_line(GChecksum *sum, const char *line) {
  g_checksum_update(sum, (const guchar *)line, -1);
  g_checksum_update(sum, (const guchar *)"\n", 1);
}

static char *digest_of(GChecksum *sum) {
  return g_strconcat("sha256:", g_checksum_get_string(sum), NULL);
}

json_t *karat_case_list_of(GPtrArray *ids) {
  g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
  karat_sort_strings(ids);
  for (guint i = 0; i < ids->len; i++) add_line(sum, ids->pdata[i]);
  g_autofree char *digest = digest_of(sum);
  return json_pack("{sI ss}", "count", (json_int_t)ids->len, "digest", digest);
}

// Later releases must give the same for a report of this one, so the lists here never change.
char *karat_seal_of(const karat_report *report) {
  static const char *const fields[] = {
      "spec_version", "command", "depth", "filters", "excluded", "level", "guard_pages",
      "case_list",    "shard",   "ports", "waivers", "complete", "passed"};
  g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
  for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
    const json_t *field = json_object_get(report->head, fields[i]);
    g_autofree char *text =
        json_dumps(field ? field : json_null(), JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY);
    add_line(sum, text);
  }
  for (guint i = 0; i < report->entries->len; i++) {
    const karat_entry *entry = &g_array_index(report->entries, karat_entry, i);
    const char *const lines[] = {entry->port, entry->id, karat_grade_names[entry->grade],
                                 entry->fell_short ? "true" : "false"};
    for (size_t j = 0; j < G_N_ELEMENTS(lines); j++) add_line(sum, lines[j]);
  }
  return digest_of(sum);
}

bool karat_report_is_complete(const karat_report *report) {
  const json_t *complete = json_object_get(report->head, "complete");
  return complete ? json_is_true(complete) : !json_object_get(report->head, "error");
}

bool karat_report_ran_out_of_time(const karat_report *report) {
  return json_object_get(report->head, "within") && !karat_report_is_complete(report) &&
         json_is_true(json_object_get(report->head, "passed"));
}

const char *karat_why_incomplete(const karat_report *report) {
  if (json_object_get(report->head, "error")) return karat_text_at(report->head, "error");
  if (json_object_get(report->head, "within") &&
      (karat_report_ran_out_of_time(report) ||
       !json_is_true(json_object_get(report->head, "fail_fast"))))
    return "--within left cases out";
  return json_is_true(json_object_get(report->head, "fail_fast"))
             ? "--fail-fast"
             : "an operation timed out too often";
}
