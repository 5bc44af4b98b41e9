#include "tools/report/report.h"

#include <string.h>

#include "conformance/base/text.h"
#include "tools/report/formats.h"
#include "tools/report/summary.h"

bool karat_can_write_report(karat_report_files files, GError **error) {
  const char *twice =
      karat_is_same_file(files.json, files.junit) ? files.json
      : karat_is_same_file(files.json, files.html) || karat_is_same_file(files.junit, files.html)
          ? files.html
          : NULL;
  if (twice) return KARAT_FAIL(error, "%s is named for two reports", twice);
  // A report that has been saved again may have its keys in any order.
  return karat_can_write(
             "--json", files.json,
             "\\A(\xef\xbb\xbf)?\\s*\\{(?=.*?\"format_version\")(?=.*?\"spec_version\")", error) &&
         karat_can_write("--junit", files.junit, "\\A.{0,100}<testsuites name=\"karat\"", error) &&
         karat_can_write("--html", files.html, "\\A<!DOCTYPE.{0,500}<title>Karat report<", error);
}

bool karat_report_begin(karat_report *report, karat_report_files files, const char *command,
                        GError **error) {
  *report = (karat_report){
      files,
      json_pack("{si ss si ss}", "format_version", KARAT_REPORT_FORMAT, "karat_version",
                KARAT_VERSION, "spec_version", KARAT_SPEC_VERSION, "command", command),
      karat_entries_new(), "cases"};
  return karat_can_write_report(files, error);
}

void karat_report_clear(karat_report *report) {
  g_clear_pointer(&report->head, json_decref);
  g_clear_pointer(&report->entries, g_array_unref);
}

void karat_report_add(karat_report *report, json_t *fields) {
  const karat_entry entry = karat_entry_of(fields, report->entries->len);
  g_array_append_val(report->entries, entry);
}

static void write_json(GString *text, const karat_report *report) {
  g_autofree char *head = json_dumps(report->head, JSON_INDENT(2) | JSON_EMBED);
  g_string_append_printf(text, "{%s,\n  \"%s\": [", g_strchomp(head), report->array);
  for (guint i = 0; i < report->entries->len; i++) {
    g_string_append(text, i ? ",\n    " : "\n    ");
    g_string_append(text, g_array_index(report->entries, karat_entry, i).text);
  }
  g_string_append(text, "\n  ]\n}\n");
}

bool karat_report_write(const karat_report *report, GError **error) {
  const struct {
    const char *path;
    void (*write)(GString *text, const karat_report *report);
  } formats[] = {{report->files.json, write_json},
                 {report->files.junit, karat_write_junit},
                 {report->files.html, karat_write_html}};
  // One that cannot be written does not cost the others.
  bool written = true;
  for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
    if (!formats[i].path) continue;
    g_autoptr(GString) text = g_string_new(NULL);
    formats[i].write(text, report);
    written &= karat_write_file(formats[i].path, text, written ? error : NULL);
  }
  return written;
}

static int by_order(const void *first, const void *second) {
  const karat_entry *a = first, *b = second;
  return (a->order > b->order) - (a->order < b->order);
}

static void keep_earlier_files(karat_report *report, GError *error) {
  char **const paths[] = {&report->files.json, &report->files.junit, &report->files.html};
  for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
    if (!karat_has_contents(*paths[i])) continue;
    g_autofree char *cause = error->message;
    error->message = g_strdup_printf("%s; %s is left as it was", cause, *paths[i]);
    *paths[i] = NULL;
  }
}

// A shard that happens to have no case has done its share.
static bool has_started(const karat_report *report, const GError *error) {
  return !error || report->entries->len > 0 ||
         (json_object_get(report->head, "shard") &&
          g_str_has_prefix(error->message, KARAT_NO_CASE_RAN));
}

int karat_report_finish(karat_report *report, int status, GError **error) {
  if (!karat_report_is_wanted(report)) return status;
  json_t *head = report->head;
  g_array_sort(report->entries, by_order);
  json_object_set_new(head, "passed", json_boolean(status == KARAT_EXIT_PASSED));
  json_object_set_new(head, "complete",
                      json_boolean(!*error && !json_is_false(json_object_get(head, "complete"))));
  if (*error) json_object_set_new(head, "error", karat_json_text((*error)->message));
  if (strcmp(report->array, "cases") == 0 && !json_object_get(head, "unsealed")) {
    g_autofree char *seal = karat_seal_of(report);
    json_object_set_new(head, "seal", json_string(seal));
  }
  if (!has_started(report, *error)) keep_earlier_files(report, *error);
  return karat_report_write(report, *error ? NULL : error) ? status : KARAT_EXIT_TROUBLE;
}
