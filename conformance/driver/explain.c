#include "conformance/driver/explain.h"

#include <string.h>

#include "conformance/base/text.h"
#include "conformance/suite/conventions.h"
#include "conformance/suite/rules.h"

// The last line of a traceback, or of a sanitizer's report, is the one that names the cause.
#define FIRST_LINES_SHOWN 10
#define LAST_LINES_SHOWN 14

void karat_explain_lines(GString *text, const char *label, const char *lines) {
  g_auto(GStrv) split = g_strsplit(lines ? lines : "", "\n", -1);
  const int last_left_out = (int)g_strv_length(split) - LAST_LINES_SHOWN - 1;
  for (int i = 0; split[i]; i++) {
    const bool cut = i == FIRST_LINES_SHOWN && i < last_left_out;
    if (!split[i][0] && !cut) continue;
    g_autofree char *line = karat_printable(cut ? "..." : split[i]);
    g_string_append_printf(text, "  %-*s%s\n", label[0] ? 8 : 0, i ? "" : label, line);
    if (cut) i = last_left_out;
  }
}

void karat_explain_heading(GString *text, const char *status, const char *id, const char *port) {
  g_autofree char *label = g_ascii_strup(strcmp(status, "bounded") == 0 ? "inexact" : status, -1);
  g_autofree char *line = g_strconcat(label, "  ", id, port ? "          port: " : "", port, NULL);
  g_autofree char *shown = karat_printable(line);
  g_string_append_printf(text, "%s\n", shown);
}

void karat_explain_rule(GString *text, const char *label, const char *id) {
  const karat_rule *rule = karat_rule_named(id);
  g_autofree char *line =
      rule ? g_strdup_printf("%s  %s   %s", id, rule->title, rule->page) : g_strdup(id);
  karat_explain_lines(text, label, line);
}

void karat_explain_verdict(GString *text, const char *id, const char *port,
                           const karat_verdict *verdict) {
  karat_explain_heading(text, karat_grade_names[verdict->grade], id, port);
  karat_explain_lines(text, "", verdict->detail->str);
  karat_explain_rule(text, "rule", verdict->rule);
  g_autofree char *names = karat_conventions_name(karat_matches_of(verdict)),
                  *words = karat_conventions_text(karat_matches_of(verdict));
  if (names) g_string_append_printf(text, "  matches %s: %s\n", names, words);
}

json_t *karat_besides_json(karat_outcome *outcome) {
  json_t *besides = NULL;
  for (guint i = 1; i < karat_outcome_count(outcome); i++) {
    const karat_verdict *verdict = karat_outcome_verdict(outcome, i);
    if (verdict->grade < KARAT_GRADE_FAIL || !karat_outcome_is_new_kind(outcome, i)) continue;
    g_autofree char *detail = g_strchomp(g_strdup(verdict->detail->str));
    if (!besides) besides = json_array();
    json_array_append_new(
        besides, json_pack("{ss ss* so}", "status", karat_grade_names[verdict->grade], "rule",
                           verdict->rule, "detail", karat_json_text(detail)));
  }
  return besides;
}

void karat_explain_outcome(GString *text, const karat_case *tested, const char *port,
                           const karat_outcome *outcome, const char *command) {
  karat_explain_verdict(text, tested->id, port, &outcome->verdict);
  karat_explain_lines(text, "memory", outcome->placement);
  karat_explain_lines(text, "threads", outcome->threads);
  for (guint i = 0; i < outcome->paths->len; i++)
    karat_explain_lines(text, "path", outcome->paths->pdata[i]);
  karat_explain_lines(text, "printed", outcome->printed);
  g_string_append_printf(text, "  repeat  %s%s --filter '%s'\n", command,
                         tested->depth == KARAT_FULL ? " --depth full" : "", tested->id);
}
