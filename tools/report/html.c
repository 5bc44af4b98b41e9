// The report as one page, which has no script and loads nothing.
#include <string.h>

#include "conformance/base/resources.h"
#include "conformance/run/coverage.h"
#include "conformance/suite/rules.h"
#include "tools/report/formats.h"
#include "tools/report/html_findings.h"
#include "tools/report/summary.h"

#define STYLE "tools/report/report.css"
#define FAILURES_LISTED 200

// A port that ran, or the files of `karat check`.
typedef struct column {
  const json_t *port;
  const char *name;
  karat_summary summary;
} column;

static void clear_column(void *each) { karat_summary_clear(&((column *)each)->summary); }

static GArray *columns_of(const karat_report *report) {
  const json_t *ports = json_object_get(report->head, "ports");
  GArray *columns = g_array_sized_new(false, false, sizeof(column), 1);
  g_array_set_clear_func(columns, clear_column);
  for (size_t i = 0; i < (ports ? json_array_size(ports) : 1); i++) {
    const json_t *port = json_array_get(ports, i);
    const char *name = karat_text_at(port, "name");
    if (!json_object_get(port, "skipped"))
      g_array_append_vals(columns,
                          &(column){port, port ? name : "files", karat_summarise(report, name)}, 1);
  }
  return columns;
}

// NOLINTBEGIN(bugprone-macro-parentheses): a declared name takes none.
#define EACH_COLUMN(each, columns)                           \
  for (const column *each = (const column *)(columns)->data; \
       (each) < (const column *)(columns)->data + (columns)->len; (each)++)

// NOLINTEND(bugprone-macro-parentheses)

static void write_verdict(GString *page, const karat_report *report, const GArray *columns) {
  const json_t *head = report->head, *shard = json_object_get(head, "shard");
  int ran = 0, short_of_level = 0;
  EACH_COLUMN(each, columns) {
    ran += (int)karat_tally_ran(&each->summary.total);
    short_of_level += (int)each->summary.total.short_of_level;
  }
  const bool passed = json_is_true(json_object_get(head, "passed")),
             complete = karat_report_is_complete(report);
  karat_append_markup(page,
                      "<h1>Karat report <span class=\"verdict %s\">%s</span></h1>\n<p>%d of the %d "
                      "cases that ran fell short.",
                      passed ? "exact" : "fail",
                      !complete ? "Incomplete"
                      : passed  ? "Passed"
                                : "Failed",
                      short_of_level, ran);
  if (!complete)
    karat_append_markup(page, " The run ended early: %s.", karat_why_incomplete(report));
  if (shard)
    karat_append_markup(page, " This is shard %d of %d.", (int)karat_number_at(shard, "index"),
                        (int)karat_number_at(shard, "count"));
  g_autofree char *filters = karat_join_texts(json_object_get(head, "filters"), ", "),
                  *excluded = karat_join_texts(json_object_get(head, "excluded"), ", ");
  if (filters[0]) karat_append_markup(page, " Only <code>%s</code> was run.", filters);
  if (excluded[0]) karat_append_markup(page, " <code>%s</code> was left out.", excluded);
  g_string_append(page, "</p>\n");
}

static const char *class_of(const karat_tally *tally) {
  if (tally->short_of_level) return "fail";
  if (karat_tally_ran(tally) == 0) return "quiet";
  return tally->grades[KARAT_GRADE_WAIVED]    ? "waived"
         : tally->grades[KARAT_GRADE_BOUNDED] ? "bounded"
                                              : "exact";
}

static void write_families(GString *page, const json_t *ports, const GArray *columns) {
  const karat_family families = KARAT_FAMILY_COUNT + (karat_op_count() > KARAT_OP_COUNT);
  g_string_append(page, "<table><tr><th>Port");
  for (karat_family family = 0; family < families; family++)
    karat_append_markup(page, "<th>%s", karat_family_names[family]);
  g_string_append(page, "<th>Unsupported\n");
  EACH_COLUMN(each, columns) {
    karat_append_markup(page, "<tr><th>%s%s", each->name,
                        json_is_true(json_object_get(each->port, "emulated")) ? " (emulated)" : "");
    for (karat_family family = 0; family < families; family++) {
      const karat_tally *tally = &each->summary.by_family[family];
      g_autofree char *cell = karat_tally_cell(tally), *counts = karat_tally_text(tally);
      karat_append_markup(page, "<td class=\"%s\" title=\"%s\">%s", class_of(tally), counts, cell);
    }
    karat_tally rest = {.grades[KARAT_GRADE_UNSUPPORTED] =
                            each->summary.total.grades[KARAT_GRADE_UNSUPPORTED]};
    memcpy(rest.unsupported, each->summary.total.unsupported, sizeof rest.unsupported);
    g_autofree char *unsupported = karat_tally_text(&rest);
    karat_append_markup(page, "<td class=\"quiet\">%s\n", unsupported[0] ? unsupported : "0");
  }
  for (size_t i = 0; i < json_array_size(ports); i++) {
    const json_t *port = json_array_get(ports, i);
    if (json_object_get(port, "skipped"))
      karat_append_markup(page, "<tr><th>%s<td class=\"quiet\" colspan=\"%d\">skipped: %s\n",
                          karat_text_at(port, "name"), families + 1,
                          karat_text_at(port, "skipped"));
  }
  g_string_append(page, "</table>\n");
}

static void write_coverage(GString *page, const GArray *columns) {
  EACH_COLUMN(each, columns) {
    g_autofree char *text = karat_coverage_text(each->port);
    if (text[0])
      karat_append_markup(page, "<h2>Not tested in %s</h2>\n<pre class=\"code\">%s</pre>\n",
                          each->name, text);
  }
}

static void write_rule_cell(GString *page, const json_t *findings, const column *each,
                            const char *rule) {
  g_autofree char *joined = karat_join_texts(json_object_get(each->port, "untested_rules"), " ");
  g_auto(GStrv) untested = g_strsplit(joined, " ", -1);
  const int cases = g_strv_contains((const char *const *)untested, rule)
                        ? 0
                        : GPOINTER_TO_INT(g_hash_table_lookup(each->summary.rules, rule));
  for (size_t i = 0; i < json_array_size(findings); i++) {
    const json_t *finding = json_array_get(findings, i);
    if (strcmp(karat_text_at(finding, "port"), each->name) != 0 ||
        (strcmp(karat_text_at(finding, "rule"), rule) != 0 &&
         strcmp(karat_text_at(finding, "also"), rule) != 0))
      continue;
    karat_append_markup(page, "<td class=\"fail\">%d, <a href=\"#finding-%d\">broken</a>", cases,
                        (int)i + 1);
    return;
  }
  karat_append_markup(page, cases ? "<td>%d" : "<td class=\"quiet\">untested", cases);
}

static void write_rules(GString *page, const json_t *findings, const GArray *columns) {
  g_string_append(page,
                  "<h2>Rule coverage</h2>\n<p class=\"quiet\">The number of cases that test each "
                  "rule, and ran.</p>\n<table class=\"rules\"><tr><th>Rule");
  EACH_COLUMN(each, columns) karat_append_markup(page, "<th>%s", each->name);
  for (const karat_rule *rule = karat_rules(); rule->id; rule++) {
    karat_append_markup(page, "\n<tr><th><b>%s</b> %s", rule->id, rule->title);
    EACH_COLUMN(each, columns) write_rule_cell(page, findings, each, rule->id);
  }
  g_string_append(page, "</table>\n");
}

static void write_value(GString *page, const json_t *value) {
  g_autofree char *text = json_is_array(value) ? karat_join_texts(value, " ")
                          : value              ? json_dumps(value, JSON_ENCODE_ANY)
                                               : g_strdup("");
  karat_append_markup(page, "%s", json_is_string(value) ? json_string_value(value) : text);
}

// A column for each key, under the report's own name for it.
static void write_records(GString *page, const json_t *records, const char *const *keys) {
  g_string_append(page, "<table><tr>");
  for (const char *const *key = keys; *key; key++) karat_append_markup(page, "<th>%s", *key);
  for (size_t i = 0; i < json_array_size(records); i++) {
    g_string_append(page, "\n<tr>");
    for (const char *const *key = keys; *key; key++) {
      g_string_append(page, "<td>");
      write_value(page, json_object_get(json_array_get(records, i), *key));
    }
  }
  g_string_append(page, "</table>\n");
}

static void write_fields(GString *page, const json_t *object, const char *const *keys) {
  g_string_append(page, "<dl>");
  for (; *keys; keys++) {
    if (!json_object_get(object, *keys)) continue;
    karat_append_markup(page, "<dt>%s</dt><dd class=\"code\">", *keys);
    write_value(page, json_object_get(object, *keys));
    g_string_append(page, "</dd>\n");
  }
  g_string_append(page, "</dl>\n");
}

static void write_record(GString *page, const karat_report *report, const GArray *columns) {
  const json_t *waivers = json_object_get(report->head, "waivers");
  if (waivers) {
    g_string_append(page, "<h2>Waivers</h2>\n");
    write_records(page, waivers,
                  (const char *[]){"library", "line", "cases", "rule", "status", "matches",
                                   "reason", "expires", "state", "waived", NULL});
  }
  g_string_append(page, "<h2>What was tested</h2>\n");
  write_fields(page, report->head,
               (const char *[]){"karat_version", "spec_version", "depth", "fresh", "within",
                                "calls", "level", "guard_pages", "case_list", "seal", NULL});
  EACH_COLUMN(each, columns) {
    if (!each->port) continue;
    karat_append_markup(page, "<h3>%s</h3>\n", each->name);
    write_fields(
        page, each->port,
        (const char *[]){"device", "emulated", "digest", "owns_memory", "lost_connections", NULL});
    write_records(
        page, json_object_get(each->port, "kernels"),
        (const char *[]){"op", "types", "level", "alignment", "overread_bytes",
                         "flushes_subnormals", "optional_outputs", "plans", "needs_scratch",
                         "integer_bits", "strided", "in_place", "operand_bits", "accumulator_bits",
                         "function_bits", "batch_invariant", NULL});
  }
}

static void write_failures(GString *page, const karat_report *report) {
  g_autoptr(json_t) failures = json_array();
  for (guint i = 0; i < report->entries->len && json_array_size(failures) < FAILURES_LISTED; i++) {
    const karat_entry *entry = &g_array_index(report->entries, karat_entry, i);
    if (entry->fell_short) json_array_append_new(failures, json_loads(entry->text, 0, NULL));
  }
  if (json_array_size(failures) == 0) return;
  karat_append_markup(page, "<details><summary>The first %d cases that fell short</summary>\n",
                      (int)json_array_size(failures));
  write_records(page, failures, (const char *[]){"port", "id", "status", "rule", "detail", NULL});
  g_string_append(page, "</details>\n");
}

void karat_write_html(GString *text, const karat_report *report) {
  const json_t *ports = json_object_get(report->head, "ports"),
               *findings = json_object_get(report->head, "findings");
  g_autoptr(GArray) columns = columns_of(report);
  g_autofree char *style = NULL;
  (void)karat_read_resource(STYLE, &style, NULL);
  g_string_append_printf(text,
                         "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                         "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src "
                         "'none'; style-src 'unsafe-inline'\">\n"
                         "<meta name=\"viewport\" content=\"width=device-width, "
                         "initial-scale=1\">\n<title>Karat report</title>\n<style>\n%s</style>\n",
                         style ? style : "");
  write_verdict(text, report, columns);
  write_families(text, ports, columns);
  karat_write_html_findings(text, findings);
  write_failures(text, report);
  write_coverage(text, columns);
  if (ports) write_rules(text, findings, columns);
  write_record(text, report, columns);
  g_string_append(text, "</html>\n");
}
