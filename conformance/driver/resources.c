#include "conformance/driver/resources.h"

#include <string.h>

// Bazel puts a program's files beside it, unless the program is itself among another's files. A
// test's files may belong to another workspace.
char *karat_resource(const char *path) {
  const char *root = g_getenv("KARAT_RUNFILES"), *of_test = g_getenv("TEST_SRCDIR");
  g_autofree char *ours = of_test ? g_build_filename(of_test, "karat", NULL) : NULL;
  if (!root && ours && g_file_test(ours, G_FILE_TEST_IS_DIR)) root = of_test;
  g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
  g_autofree char *beside = g_strconcat(program ? program : "", ".runfiles", NULL);
  return g_build_filename(root ? root : beside, "karat", path, NULL);
}

bool karat_read_resource(const char *path, char **contents, GError **error) {
  g_autofree char *absolute = karat_resource(path);
  if (g_file_get_contents(absolute, contents, NULL, error)) return true;
  g_prefix_error(error, "Karat's own files are incomplete: ");
  return false;
}

char *karat_describe_rule(const char *rule, karat_op op) {
  g_autofree char *path = g_strdup_printf(
      "docs/spec/%s.md",
      g_str_has_prefix(rule, "GEN-") ? "README" : karat_family_names[karat_ops[op].family]);
  g_autofree char *page = NULL;
  g_autofree char *heading = g_strdup_printf("### %s: ", rule);
  const char *found = karat_read_resource(path, &page, NULL) ? strstr(page, heading) : NULL;
  if (!found) return g_strdup_printf("%s   %s", rule, path);
  const char *title = found + strlen(heading);
  return g_strdup_printf("%s  %.*s   %s", rule, (int)strcspn(title, "\r\n"), title, path);
}
