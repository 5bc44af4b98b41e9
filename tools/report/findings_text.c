// Findings as text. They may come from a file, so no field is taken on trust.
#include <stdio.h>
#include <string.h>

#include "conformance/base/text.h"
#include "conformance/cases/calls.h"
#include "conformance/driver/explain.h"
#include "tools/report/formats.h"

#define OPS_NAMED 3

char *karat_join_texts(const json_t *array, const char *separator) {
  GString *text = g_string_new(NULL);
  for (size_t i = 0; i < json_array_size(array); i++) {
    const char *each = json_string_value(json_array_get(array, i));
    if (each) g_string_append_printf(text, "%s%s", i ? separator : "", each);
  }
  return g_string_free(text, false);
}

char *karat_finding_extent(const json_t *finding) {
  const json_t *ops = json_object_get(finding, "ops");
  g_autofree char *names = json_array_size(ops) > OPS_NAMED
                               ? g_strdup_printf("%zu operations", json_array_size(ops))
                               : karat_join_texts(ops, ", ");
  return g_strdup_printf("%" JSON_INTEGER_FORMAT " of %" JSON_INTEGER_FORMAT " cases of %s",
                         karat_number_at(finding, "count"), karat_number_at(finding, "of"), names);
}

char *karat_finding_call(const json_t *finding) {
  const json_t *example = json_object_get(finding, "case");
  g_autoptr(GString) params = g_string_new(NULL);
  const char *name;
  json_t *value;
  json_object_foreach(json_object_get(example, "params"), name, value) {
    g_autofree char *text = json_is_string(value) ? g_strdup(json_string_value(value))
                            : json_is_real(value)
                                ? karat_real_text(json_real_value(value))
                                : json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
    g_string_append_printf(params, "%s%s=%s", params->len ? " " : "", name, text);
  }
  g_autofree char *inputs = karat_join_texts(json_object_get(example, "inputs"), "\n");
  return g_strconcat(inputs, params->len ? "\n" : "", params->str, NULL);
}

char *karat_finding_shared(const json_t *finding) {
  g_autofree char *lines = karat_join_texts(json_object_get(finding, "shared"), "\n");
  const int first = (int)strcspn(lines, "\n");
  return g_strdup_printf(
      "%.*s%s%s", first, lines,
      json_is_true(json_object_get(finding, "always")) ? ", and then always" : "", lines + first);
}

static void append_match(GString *text, const json_t *match) {
  const json_t *same = json_object_get(match, "same_values");
  g_string_append_printf(text, "%s%s: %s\n  a known %s, ", text->len ? "\n" : "",
                         karat_text_at(match, "name"), karat_text_at(match, "text"),
                         karat_text_at(match, "kind"));
  g_string_append(text, !same                ? "which explains"
                        : json_is_true(same) ? "with the same results in"
                                             : "with the same elements wrong in");
  g_string_append_printf(text, " %" JSON_INTEGER_FORMAT " %s", karat_number_at(match, "cases"),
                         same ? "cases that were compared" : "of the failures");
}

char *karat_finding_matches(const json_t *finding) {
  GString *text = g_string_new(NULL);
  const json_t *matches = json_object_get(finding, "matches");
  for (size_t i = 0; i < json_array_size(matches); i++)
    append_match(text, json_array_get(matches, i));
  return g_string_free(text, false);
}

char *karat_finding_resembles(const json_t *finding) {
  GString *text = g_string_new(NULL);
  if (json_object_get(finding, "resembles"))
    append_match(text, json_object_get(finding, "resembles"));
  return g_string_free(text, false);
}

char *karat_finding_besides(const json_t *finding) {
  GString *text = g_string_new(NULL);
  const json_t *besides = json_object_get(json_object_get(finding, "case"), "besides");
  for (size_t i = 0; i < json_array_size(besides); i++) {
    const json_t *other = json_array_get(besides, i);
    const char *rule = karat_text_at(other, "rule"), *detail = karat_text_at(other, "detail");
    g_string_append_printf(text, "%s%s%s%s: %.*s", i ? "\n" : "", karat_text_at(other, "status"),
                           rule[0] ? ", " : "", rule, (int)strcspn(detail, "\n"), detail);
  }
  return g_string_free(text, false);
}

static void write_part(GString *text, const char *label, char *lines) {
  karat_explain_lines(text, label, lines);
  g_free(lines);
}

static void write_finding(GString *text, const json_t *finding) {
  const json_t *example = json_object_get(finding, "case");
  karat_explain_heading(text, karat_text_at(example, "status"), karat_text_at(example, "id"),
                        json_string_value(json_object_get(finding, "port")));
  karat_explain_lines(text, "", karat_text_at(example, "detail"));
  write_part(text, "besides", karat_finding_besides(finding));
  write_part(text, "call", karat_finding_call(finding));
  const char *const circumstances[] = {"memory", "threads", "printed"};
  for (size_t i = 0; i < G_N_ELEMENTS(circumstances); i++)
    karat_explain_lines(text, circumstances[i], karat_text_at(example, circumstances[i]));
  write_part(text, "path", karat_join_texts(json_object_get(example, "paths"), "\n"));
  karat_explain_rule(text, "rule", karat_text_at(finding, "rule"));
  karat_explain_lines(text, " ", karat_text_at(finding, "text"));
  karat_explain_lines(text, "because", karat_text_at(finding, "reason"));
  karat_explain_lines(text, "found", karat_text_at(finding, "measured"));
  karat_explain_lines(text, "keys", karat_text_at(json_object_get(finding, "keys"), "text"));
  karat_explain_rule(text, "also", karat_text_at(finding, "also"));
  write_part(text, "shared", karat_finding_shared(finding));
  write_part(text, "matches", karat_finding_matches(finding));
  write_part(text, "like", karat_finding_resembles(finding));
  karat_explain_lines(text, "repeat", karat_text_at(finding, "repeat"));
  write_part(text, "files", karat_join_texts(json_object_get(finding, "files"), "\n"));
}

void karat_write_findings(GString *text, const json_t *findings) {
  for (size_t i = 0; i < json_array_size(findings); i++) {
    const json_t *finding = json_array_get(findings, i);
    const char *rule = karat_text_at(finding, "rule");
    g_autofree char *extent = karat_finding_extent(finding);
    g_autofree char *line =
        g_strdup_printf("Finding %zu of %zu: %s%s%s", i + 1, json_array_size(findings), rule,
                        rule[0] ? ", in " : "", extent);
    g_autofree char *shown = karat_printable(line);
    g_string_append_printf(text, "\n%s\n", shown);
    write_finding(text, finding);
  }
  if (json_array_size(findings) > 0) g_string_append_c(text, '\n');
}

void karat_print_findings(const json_t *findings) {
  g_autoptr(GString) text = g_string_new(NULL);
  karat_write_findings(text, findings);
  printf("%s", text->str);
}
