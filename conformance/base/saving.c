#include "conformance/base/saving.h"

#include <string.h>

bool karat_loses_nothing(const char *path, const GString *bytes) {
  if (!g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK)) return true;
  g_autoptr(GMappedFile) file =
      g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, false, NULL) : NULL;
  return file && g_mapped_file_get_length(file) == bytes->len &&
         memcmp(g_mapped_file_get_contents(file), bytes->str, bytes->len) == 0;
}

bool karat_save(const char *path, const GString *bytes, GError **error) {
  return g_file_set_contents_full(
      path, bytes->str, (gssize)bytes->len,
      G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0666, error);
}
