#include "conformance/driver/explain.h"

#include "conformance/driver/resources.h"
#include "conformance/driver/text.h"

#define LINES_SHOWN 16

// Every line is indented and made printable, so that none can pass for a line of Karat's own.
static void append_lines(GString *text, const char *label, const char *lines) {
  g_auto(GStrv) split = g_strsplit(lines, "\n", -1);
  for (int i = 0; split[i]; i++) {
    if (!split[i][0]) continue;
    g_autofree char *line = karat_printable(i < LINES_SHOWN ? split[i] : "...");
    g_string_append_printf(text, "  %-*s%s\n", label[0] ? 8 : 0, i ? "" : label, line);
    if (i >= LINES_SHOWN) break;
  }
}

void karat_explain_verdict(GString *text, const char *id, const char *port, karat_op op,
                           const karat_verdict *verdict) {
  g_autofree char *label = g_ascii_strup(
      verdict->grade == KARAT_GRADE_BOUNDED ? "inexact" : karat_grade_names[verdict->grade], -1);
  g_autofree char *shown_id = karat_printable(id);
  g_autofree char *shown_port = karat_printable(port ? port : "");
  g_string_append_printf(text, "%s  %s%s%s\n", label, shown_id, port ? "          port: " : "",
                         shown_port);
  append_lines(text, "", verdict->detail->str);
  g_autofree char *rule = verdict->rule ? karat_describe_rule(verdict->rule, op) : NULL;
  if (rule) append_lines(text, "rule", rule);
}

void karat_explain_outcome(GString *text, const karat_case *tested, const char *port,
                           const karat_outcome *outcome, const char *command) {
  karat_explain_verdict(text, tested->id, port, tested->call.op, &outcome->verdict);
  if (outcome->placement) append_lines(text, "memory", outcome->placement);
  for (guint i = 0; i < outcome->paths->len; i++)
    append_lines(text, "path", outcome->paths->pdata[i]);
  if (outcome->printed) append_lines(text, "printed", outcome->printed);
  g_string_append_printf(text, "  repeat  %s%s --filter '%s'\n", command,
                         tested->depth == KARAT_FULL ? " --depth full" : "", tested->id);
}
