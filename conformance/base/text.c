#include "conformance/base/text.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static void append_escaped(GString *out, const char *text, const char *also) {
  while (*text) {
    const gunichar character = g_utf8_get_char_validated(text, -1);
    if (g_unichar_validate(character) && g_unichar_isprint(character) && !strchr(also, *text)) {
      g_string_append_unichar(out, character);
      text = g_utf8_next_char(text);
    } else {
      g_string_append_printf(out, "\\x%02x", (unsigned char)*text++);
    }
  }
}

char *karat_printable(const char *text) {
  GString *out = g_string_new(NULL);
  append_escaped(out, text, "");
  return g_string_free(out, false);
}

void karat_print_line(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *line = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *shown = karat_printable(line);
  puts(shown);
}

json_t *karat_json_text(const char *text) {
  g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
  return json_string(valid);
}

json_t *karat_json_texts(const GPtrArray *texts) {
  json_t *array = texts ? json_array() : NULL;
  for (guint i = 0; texts && i < texts->len; i++)
    json_array_append_new(array, karat_json_text(texts->pdata[i]));
  return array;
}

void karat_append_word(GString *command, const char *word) {
  g_autofree char *printable = karat_printable(word);
  g_string_append_c(command, ' ');
  if (word[0] && !word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_./-")]) {
    g_string_append(command, word);
  } else if (strcmp(printable, word) == 0) {
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append(command, quoted);
  } else {
    g_string_append(command, "$'");
    append_escaped(command, word, "'\\");
    g_string_append_c(command, '\'');
  }
}

void karat_append_each(GString *command, const char *option, char **values) {
  for (char **value = values; value && *value; value++) {
    karat_append_word(command, option);
    karat_append_word(command, *value);
  }
}

const char *karat_gist_of(const char *text) {
  g_autoptr(GString) gist = g_string_new(NULL);
  g_auto(GStrv) words = g_strsplit_set(text, " \t\n", -1);
  for (char **word = words; *word; word++) {
    if (!strpbrk(*word, G_CSET_DIGITS)) g_string_append(gist, *word);
  }
  return g_intern_string(gist->str);
}

static int compare_strings(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

void karat_sort_strings(GPtrArray *strings) { g_ptr_array_sort(strings, compare_strings); }
