// Text from a port, a file or the user, made safe to show.
#ifndef KARAT_CONFORMANCE_DRIVER_TEXT_H_
#define KARAT_CONFORMANCE_DRIVER_TEXT_H_

#include <glib.h>

// One line of valid UTF-8: control characters and stray bytes become \xNN.
char *karat_printable(const char *text);

// Appends a space and one shell word that stands for exactly this text.
void karat_append_word(GString *command, const char *word);

// By their bytes, so that listings have one order in every locale.
void karat_sort_strings(GPtrArray *strings);

#endif  // KARAT_CONFORMANCE_DRIVER_TEXT_H_
