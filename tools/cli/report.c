#include "tools/cli/report.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "tools/cli/options.h"

#define FORMAT_VERSION 1

bool karat_report_begin(karat_report *report, const char *path, const char *command,
                        GError **error) {
  *report = (karat_report){path,
                           json_pack("{si si ss}", "format_version", FORMAT_VERSION, "spec_version",
                                     KARAT_SPEC_VERSION, "command", command),
                           g_string_new(NULL)};
  if (!path) return true;
  if (!path[0] || g_file_test(path, G_FILE_TEST_IS_DIR))
    return KARAT_FAIL(error, "--json needs the name of a file, not '%s'", path);
  g_autofree char *folder = g_path_get_dirname(path);
  const bool writable = access(g_file_test(path, G_FILE_TEST_EXISTS) ? path : folder, W_OK) == 0;
  return writable || KARAT_FAIL(error, "cannot write %s: %s", path, g_strerror(errno));
}

void karat_report_clear(karat_report *report) {
  g_clear_pointer(&report->head, json_decref);
  if (report->cases) g_string_free(g_steal_pointer(&report->cases), true);
}

json_t *karat_json_text(const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  return json_string(valid);
}

json_t *karat_report_entry(const char *id, const char *op, const karat_verdict *verdict,
                           karat_level level) {
  json_t *entry = json_pack("{so ss? ss sb ss*}", "id", karat_json_text(id), "op", op, "status",
                            karat_grade_names[verdict->grade], "fell_short",
                            karat_falls_short(verdict->grade, level), "rule", verdict->rule);
  g_autofree char *detail = g_strchomp(g_strdup(verdict->detail->str));
  if (detail[0]) json_object_set_new(entry, "detail", karat_json_text(detail));
  if (verdict->unjudged) json_object_set_new(entry, "unjudged", json_integer(verdict->unjudged));
  return entry;
}

void karat_report_add(karat_report *report, json_t *entry) {
  g_autofree char *text = json_dumps(entry, 0);
  g_string_append_printf(report->cases, "%s\n    %s", report->cases->len ? "," : "", text);
  json_decref(entry);
}

// A device or a link, such as /dev/stdout, is written through. Renaming would replace it.
static bool write_file(const char *path, const GString *text, GError **error) {
  if (!g_file_test(path, G_FILE_TEST_IS_SYMLINK) &&
      (g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_test(path, G_FILE_TEST_EXISTS))) {
    return g_file_set_contents(path, text->str, (gssize)text->len, error);
  }
  (void)fflush(stdout);
  FILE *file = fopen(path, "w");
  const bool written = file && fputs(text->str, file) >= 0;
  return (file && fclose(file) == 0 && written) ||
         KARAT_FAIL(error, "cannot write %s: %s", path, g_strerror(errno));
}

int karat_report_finish(karat_report *report, int status, GError **error) {
  if (!report->path) return status;
  json_object_set_new(report->head, "passed", json_boolean(status == KARAT_EXIT_PASSED));
  if (*error) json_object_set_new(report->head, "error", karat_json_text((*error)->message));
  g_autofree char *head = json_dumps(report->head, JSON_INDENT(2) | JSON_EMBED);
  g_string_prepend(report->cases, ",\n  \"cases\": [");
  g_string_prepend(report->cases, g_strchomp(head));
  g_string_prepend_c(report->cases, '{');
  g_string_append(report->cases, "\n  ]\n}\n");
  return write_file(report->path, report->cases, *error ? NULL : error) ? status
                                                                        : KARAT_EXIT_TROUBLE;
}
