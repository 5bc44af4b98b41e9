#include <string.h>

#include "tools/report/stored.h"
#include "tools/report/summary.h"

#define MAX_MEBIBYTES 1024

json_t *karat_report_port(const karat_report *report, const char *name) {
  const json_t *ports = json_object_get(report->head, "ports");
  for (size_t i = 0; i < json_array_size(ports); i++) {
    if (strcmp(karat_text_at(json_array_get(ports, i), "name"), name) == 0)
      return json_array_get(ports, i);
  }
  return NULL;
}

bool karat_report_is_intact(const karat_report *report) {
  g_autofree char *seal = karat_seal_of(report);
  // Seals came in the same release as that field.
  return json_object_get(report->head, "seal")
             ? strcmp(seal, karat_text_at(report->head, "seal")) == 0
             : !json_object_get(report->head, "complete") ||
                   json_is_true(json_object_get(report->head, "unsealed"));
}

// A report is read without the formulas that made it, so these get rows that have only a name.
static void note_user_op(const char *name) {
  if (g_str_has_prefix(name, KARAT_USER_PREFIX) && karat_user_op_named(name) < 0)
    (void)karat_add_user_op((karat_op_info){.name = g_intern_string(name)});
}

static bool take_over(karat_report *report, json_t *whole, GError **error) {
  const json_t *version = json_object_get(whole, "format_version"),
               *cases = json_object_get(whole, "cases");
  const char *command = karat_text_at(whole, "command");
  if (!json_is_integer(version))
    return KARAT_FAIL(error, "it has no `format_version`, so it is no report of Karat's");
  if (json_integer_value(version) != KARAT_REPORT_FORMAT)
    return KARAT_FAIL(
        error, "it has format version %" JSON_INTEGER_FORMAT ", and this Karat knows version %d",
        json_integer_value(version), KARAT_REPORT_FORMAT);
  if (!json_is_array(cases) || !g_strv_contains((const char *[]){"run", "check", NULL}, command))
    return KARAT_FAIL(error, "it is not the report of `karat run` or `karat check`");
  json_object_clear(report->head);
  json_object_update(report->head, whole);
  json_object_del(report->head, "cases");
  for (size_t i = 0; i < json_array_size(cases); i++) {
    karat_report_add(report, json_incref(json_array_get(cases, i)));
    const karat_entry *entry = &g_array_index(report->entries, karat_entry, i);
    if (!entry->id[0] || entry->grade == KARAT_GRADE_COUNT)
      return KARAT_FAIL(error, "entry %zu of its `cases` lacks an `id` or a known `status`", i);
    note_user_op(karat_text_at(json_array_get(cases, i), "op"));
    const bool known =
        (i > 0 && entry->port == entry[-1].port) || karat_report_port(report, entry->port);
    if (!known && strcmp(command, "run") == 0)
      return KARAT_FAIL(error,
                        "entry %zu of its `cases` has a `port` that is not among its `ports`", i);
  }
  return true;
}

bool karat_report_read(karat_report *report, const char *path, GError **error) {
  (void)karat_report_begin(report, (karat_report_files){0}, "", NULL);
  g_autofree char *text = karat_read_text(path, MAX_MEBIBYTES, error);
  if (!text) return false;
  json_error_t fault;
  g_autoptr(json_t) whole = json_loads(text, JSON_REJECT_DUPLICATES, &fault);
  if (!whole) return KARAT_FAIL(error, "%s:%d: it is not JSON: %s", path, fault.line, fault.text);
  if (take_over(report, whole, error)) return true;
  g_prefix_error(error, "%s: ", path);
  return false;
}
