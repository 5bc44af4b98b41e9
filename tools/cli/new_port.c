// karat new-port.
#include <errno.h>
#include <stdio.h>

#include "conformance/base/resources.h"
#include "conformance/base/text.h"
#include "tools/cli/options.h"

#define PLACEHOLDER "acme"  // The templates' name for the port.

static const struct {
  const char *resource, *path;
} files[] = {{"tools/template/port.c", "port.c"},
             {"tools/template/CMakeLists.txt", "CMakeLists.txt"},
             {"reference/include/karat/port.h", "karat/port.h"},
             {"reference/include/karat/clock.h", "karat/clock.h"}};

// It goes into C, CMake and shell commands, so it keeps only what is plain in all three.
static char *name_for(const char *folder) {
  g_autofree char *whole = g_canonicalize_filename(folder, NULL),
                  *base = g_path_get_basename(whole);
  g_autofree char *ascii = g_str_to_ascii(g_utf8_validate(base, -1, NULL) ? base : "", "C");
  g_strcanon(ascii, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-", '_');
  return g_ascii_isalnum(ascii[0]) ? g_strndup(ascii, 64) : g_strdup("port");
}

static bool write_files(const char *folder, const char *name, GError **error) {
  for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
    g_autofree char *path = g_build_filename(folder, files[i].path, NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK))
      return KARAT_FAIL(error, "%s exists already, so nothing was written", path);
  }
  g_autofree char *headers = g_build_filename(folder, "karat", NULL);
  if (g_mkdir_with_parents(headers, 0777) != 0)
    return KARAT_FAIL(error, "cannot make %s: %s", folder, g_strerror(errno));
  for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
    g_autofree char *path = g_build_filename(folder, files[i].path, NULL), *contents = NULL;
    if (!karat_read_resource(files[i].resource, &contents, error)) return false;
    g_autoptr(GString) text = g_string_new(contents);
    if (g_str_has_prefix(files[i].resource, "tools/")) g_string_replace(text, PLACEHOLDER, name, 0);
    if (!karat_write_file(path, text, error)) return false;
  }
  return true;
}

int karat_new_port(const karat_options *options, GError **error) {
  const char *folder = options->arguments[0];
  if (!folder || !folder[0] || options->arguments[1]) {
    (void)KARAT_FAIL(error, "new-port takes one folder");
    return KARAT_EXIT_TROUBLE;
  }
  g_autofree char *name = name_for(folder);
  if (!write_files(folder, name, error)) return KARAT_EXIT_TROUBLE;
  g_autoptr(GString) enter = g_string_new(folder[0] == '-' ? "cd --" : "cd");
  karat_append_word(enter, folder);
  printf(
      "Wrote a port with an f32 max pool. Build it and test it, then put your kernel in port.c:\n\n"
      "    %s\n    cc -O2 -shared -fPIC -I. port.c -o lib%s.so\n    karat run ./lib%s.so\n",
      enter->str, name, name);
  return KARAT_EXIT_PASSED;
}
