#include "conformance/base/resources.h"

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
