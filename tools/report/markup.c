#include "conformance/base/text.h"
#include "tools/report/formats.h"

static void append_text(GString *markup, const char *text) {
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  for (char **line = lines; *line; line++) {
    g_autofree char *printable = karat_printable(*line);
    g_autofree char *escaped = g_markup_escape_text(printable, -1);
    g_string_append_printf(markup, "%s%s", line == lines ? "" : "\n", escaped);
  }
}

// GLib's own would write a control character as a reference, which XML 1.0 forbids.
void karat_append_markup(GString *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  for (const char *at = format; *at; at++) {
    if (*at != '%') {
      g_string_append_c(text, *at);
    } else if (*++at == 's') {
      append_text(text, va_arg(arguments, const char *));
    } else {
      g_assert(*at == 'd');
      g_string_append_printf(text, "%d", va_arg(arguments, int));
    }
  }
  va_end(arguments);
}
