#include "conformance/fuzz/target.h"

#include <sys/syscall.h>
#include <unistd.h>

const char *karat_fuzz_file(const void *data, size_t size) {
  static int file;
  static char path[32];
  if (!file) file = (int)syscall(SYS_memfd_create, "input", 0);
  g_assert_true(file > 0 && ftruncate(file, 0) == 0 &&
                pwrite(file, data, size, 0) == (ssize_t)size);
  g_snprintf(path, sizeof path, "/proc/self/fd/%d", file);
  return path;
}

GBytes *karat_fuzz_read(const char *path) {
  char *contents = NULL;
  gsize size = 0;
  g_assert_true(g_file_get_contents(path, &contents, &size, NULL));
  return g_bytes_new_take(contents, size);
}
