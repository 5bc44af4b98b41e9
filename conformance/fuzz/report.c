// The reader of reports, and then all that `karat report` makes of one.
#include <string.h>

#include "conformance/base/resources.h"
#include "conformance/fuzz/target.h"
#include "tools/report/formats.h"
#include "tools/report/stored.h"

GPtrArray *karat_fuzz_seeds(void) {
  GPtrArray *seeds = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
  const char *const paths[] = {"tools/report/stored/run.json", "tools/report/stored/check.json",
                               "tools/report/stored/findings.json"};
  for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
    g_autofree char *path = karat_resource(paths[i]);
    g_ptr_array_add(seeds, karat_fuzz_read(path));
  }
  return seeds;
}

static void check_plain(const GString *text) {
  g_assert_true(g_utf8_validate_len(text->str, text->len, NULL));
  for (const char *at = text->str; *at; at++) g_assert_true(*at == '\n' || !g_ascii_iscntrl(*at));
}

static void check_xml(const GString *text) {
  static const GMarkupParser parser = {0};
  g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, NULL, NULL);
  g_assert_true(g_markup_parse_context_parse(context, text->str, (gssize)text->len, NULL) &&
                g_markup_parse_context_end_parse(context, NULL));
}

bool karat_fuzz_one(const uint8_t *data, size_t size) {
  char *paths[] = {(char *)karat_fuzz_file(data, size), (char *)karat_fuzz_file(data, size), NULL};
  g_auto(karat_report) report = {0};
  g_autoptr(GError) error = NULL;
  const bool sound = karat_report_read(&report, paths[0], &error);
  g_assert_true(sound ? !error : error != NULL);
  if (!sound) return false;

  g_autoptr(GString) text = g_string_new(NULL);
  karat_write_junit(text, &report);
  check_xml(text);
  karat_write_findings(text, json_object_get(report.head, "findings"));
  karat_write_html(text, &report);
  check_plain(text);

  // With no seal and no cases, the second is merged into the first as far as can be.
  karat_report parts[2], merged;
  for (int i = 0; i < 2; i++) {
    g_assert_true(karat_report_read(&parts[i], paths[i], NULL));
    json_object_del(parts[i].head, "seal");
  }
  g_array_set_size(parts[1].entries, 0);
  (void)karat_report_begin(&merged, (karat_report_files){0}, "run", NULL);
  g_assert_true((karat_report_merge(&merged, parts, paths, &error) == KARAT_EXIT_TROUBLE) ==
                (error != NULL));
  for (int i = 0; i < 3; i++) karat_report_clear(i < 2 ? &parts[i] : &merged);
  return true;
}
