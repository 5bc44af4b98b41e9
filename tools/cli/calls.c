#include "tools/cli/calls.h"

#include "conformance/base/files.h"
#include "conformance/generator/call_text.h"
#include "conformance/suite/registry.h"

#define MAX_MEBIBYTES 1
#define MOST_CALLS 2000

typedef struct reader {
  GArray *calls;
  GHashTable *seen;
} reader;

static bool add_call(reader *work, const char *text, GError **error) {
  karat_call call;
  g_autofree char *problem = karat_parse_call(karat_families(), text, &call);
  if (problem) return KARAT_FAIL(error, "%s", problem);
  if (g_hash_table_add(work->seen, karat_call_text(karat_family_of(call.op), &call, " ")))
    g_array_append_val(work->calls, call);
  return work->calls->len <= MOST_CALLS ||
         KARAT_FAIL(error, "there are more than %d different calls", MOST_CALLS);
}

// A line may have a comment, be a fence of Markdown or an item of a list, or be copied from a
// command line, with the option's name, quotation marks of any kind and a backslash. No call has
// any of those.
static char *bare_call(const char *line) {
  g_autoptr(GRegex) extras = g_regex_new(
      "(#|//|^\\s*```).*|\\\\\\s*$|[\"'`\\x{2018}\\x{2019}\\x{201c}\\x{201d}]|"
      "^\\s*(--call[= ]|[-*\\x{2022}]\\s|\\d+[.)]\\s)",
      0, 0, NULL);
  return g_strstrip(g_regex_replace_literal(extras, line, -1, 0, " ", 0, NULL));
}

static bool read_file(reader *work, const char *path, GError **error) {
  g_auto(GStrv) lines = karat_read_lines(path, MAX_MEBIBYTES, error);
  int count = 0;
  for (int i = 0; lines && lines[i]; i++) {
    g_autofree char *text = bare_call(lines[i]);
    count += text[0] != '\0';
    if (!text[0] || add_call(work, text, error)) continue;
    g_prefix_error(error, "%s:%d: ", path, i + 1);
    return false;
  }
  return lines && (count > 0 || KARAT_FAIL(error, "%s has no call", path));
}

GArray *karat_read_calls(char **texts, char **paths, GError **error) {
  g_autoptr(GArray) calls = g_array_new(false, false, sizeof(karat_call));
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  reader work = {calls, seen};
  for (char **text = texts; text && *text; text++) {
    if (add_call(&work, *text, error)) continue;
    g_prefix_error(error, "--call '%.200s': ", *text);
    return NULL;
  }
  for (char **path = paths; path && *path; path++) {
    if (!read_file(&work, *path, error)) return NULL;
  }
  return g_steal_pointer(&calls);
}
