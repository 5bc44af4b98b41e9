#include "conformance/base/files.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// A pipe has no size, and is read up to the limit.
static bool read_bytes(FILE *file, size_t most, GString *text) {
  struct stat facts;
  if (fstat(fileno(file), &facts) == 0 && (size_t)facts.st_size > most) return false;
  char chunk[1 << 16];
  for (size_t size; text->len <= most && (size = fread(chunk, 1, sizeof chunk, file)) > 0;)
    g_string_append_len(text, chunk, (gssize)size);
  return text->len <= most;
}

char *karat_read_text(const char *path, int mebibytes, GError **error) {
  FILE *file = fopen(path, "rb");
  g_autoptr(GString) text = g_string_new(NULL);
  const bool fits = file && read_bytes(file, (size_t)mebibytes << 20, text);
  const int cause = !file || ferror(file) ? errno : 0;
  if (file) (void)fclose(file);
  if (cause) {
    (void)KARAT_FAIL(error, "cannot read %s: %s", path, g_strerror(cause));
  } else if (!fits) {
    (void)KARAT_FAIL(error, "%s is larger than %d MiB", path, mebibytes);
  } else if (!g_utf8_validate_len(text->str, text->len, NULL)) {
    (void)KARAT_FAIL(error, "%s is not UTF-8; save it as that", path);
  } else {
    if (g_str_has_prefix(text->str, "\xef\xbb\xbf")) g_string_erase(text, 0, 3);
    return g_string_free(g_steal_pointer(&text), false);
  }
  return NULL;
}

static bool is_stream(const char *path) {
  return g_regex_match_simple("^/(dev/(std|fd/)|proc/)", path, G_REGEX_RAW, 0) ||
         (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR));
}

char **karat_read_lines(const char *path, int mebibytes, GError **error) {
  g_autofree char *text = karat_read_text(path, mebibytes, error);
  if (!text) return NULL;
  // A pattern in UTF-8 would check the rest of the text again after each match.
  g_autoptr(GString) plain = g_string_new(NULL);
  for (const char *at = text; *at; at = g_utf8_next_char(at)) {
    const gunichar each = g_utf8_get_char(at);
    g_string_append_unichar(plain, g_unichar_type(each) == G_UNICODE_SPACE_SEPARATOR ? ' ' : each);
  }
  return g_regex_split_simple("\r\n|\r|\n", plain->str, G_REGEX_RAW, 0);
}

bool karat_has_contents(const char *path) {
  struct stat facts;
  return path && !is_stream(path) && stat(path, &facts) == 0 && facts.st_size > 0;
}

static char *resolved(const char *path) {
  char *real = realpath(path, NULL);
  return real ? real : g_canonicalize_filename(path, NULL);
}

bool karat_is_same_file(const char *a, const char *b) {
  if (!a || !b || is_stream(a)) return false;
  g_autofree char *first = resolved(a), *second = resolved(b);
  return strcmp(first, second) == 0;
}

static bool is_of_kind(const char *path, const char *kind) {
  g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
  g_autoptr(GRegex) pattern = g_regex_new(kind, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
  return file && g_regex_match_full(pattern, g_mapped_file_get_contents(file),
                                    (gssize)g_mapped_file_get_length(file), 0, 0, NULL, NULL);
}

bool karat_can_write(const char *option, const char *path, const char *kind, GError **error) {
  if (!path) return true;
  if (!path[0] || g_file_test(path, G_FILE_TEST_IS_DIR))
    return KARAT_FAIL(error, "%s needs the name of a file, not '%s'", option, path);
  if (karat_has_contents(path) && !is_of_kind(path, kind))
    return KARAT_FAIL(error,
                      "%s would replace %s, which is not what that option writes; name another "
                      "file, or remove this one",
                      option, path);
  g_autofree char *folder = g_path_get_dirname(path);
  const bool writable = access(g_file_test(path, G_FILE_TEST_EXISTS) ? path : folder, W_OK) == 0;
  return writable || KARAT_FAIL(error, "cannot write %s: %s", path, g_strerror(errno));
}

// Renaming would replace a link, so it is done where the link leads. A device, a pipe and a link
// that leads nowhere yet are written through.
bool karat_write_file(const char *path, const GString *text, GError **error) {
  const bool absent = !g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK);
  if (absent || (!is_stream(path) && g_file_test(path, G_FILE_TEST_IS_REGULAR))) {
    g_autofree char *real = realpath(path, NULL);
    return g_file_set_contents(real ? real : path, text->str, (gssize)text->len, error);
  }
  (void)fflush(stdout);
  FILE *file = fopen(path, "a");
  const bool written = file && fputs(text->str, file) >= 0;
  return (file && fclose(file) == 0 && written) ||
         KARAT_FAIL(error, "cannot write %s: %s", path, g_strerror(errno));
}

bool karat_enter_users_folder(GError **error) {
  const char *folder = g_getenv("BUILD_WORKING_DIRECTORY");
  return !folder || chdir(folder) == 0 ||
         KARAT_FAIL(error, "cannot enter %s: %s", folder, g_strerror(errno));
}
