// Text from a port, a file or the user, made safe to show.
#ifndef KARAT_CONFORMANCE_BASE_TEXT_H_
#define KARAT_CONFORMANCE_BASE_TEXT_H_

#include <glib.h>
#include <jansson.h>

// One line of valid UTF-8: control characters and stray bytes become \xNN.
char *karat_printable(const char *text);

// Prints one such line.
G_GNUC_PRINTF(1, 2) void karat_print_line(const char *format, ...);

// A JSON string from any bytes. NULL stays NULL.
json_t *karat_json_text(const char *text);

// An array of them. NULL stays NULL.
json_t *karat_json_texts(const GPtrArray *texts);

// Appends a space and one shell word that stands for exactly this text.
void karat_append_word(GString *command, const char *word);

// Appends the option before each of the values. There are none if that is NULL.
void karat_append_each(GString *command, const char *option, char **values);

// What messages share that differ only in their numbers, shapes or types. It is interned.
const char *karat_gist_of(const char *text);

// By their bytes, so that listings have one order in every locale.
void karat_sort_strings(GPtrArray *strings);

#endif  // KARAT_CONFORMANCE_BASE_TEXT_H_
