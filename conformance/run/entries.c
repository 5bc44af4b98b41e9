#include "conformance/run/entries.h"

#include <string.h>

#include "conformance/base/text.h"
#include "conformance/suite/conventions.h"

static void clear_entry(void *pointer) {
  karat_entry *entry = pointer;
  g_free(entry->id);
  g_free(entry->text);
}

GArray *karat_entries_new(void) {
  GArray *entries = g_array_new(false, false, sizeof(karat_entry));
  g_array_set_clear_func(entries, clear_entry);
  return entries;
}

json_t *karat_report_entry(const char *id, const char *op, const karat_verdict *verdict,
                           karat_level level) {
  json_t *entry = json_pack("{so ss? ss sb ss*}", "id", karat_json_text(id), "op", op, "status",
                            karat_grade_names[verdict->grade], "fell_short",
                            karat_falls_short(verdict->grade, level), "rule", verdict->rule);
  g_autofree char *detail = g_strchomp(g_strdup(verdict->detail->str));
  if (detail[0]) json_object_set_new(entry, "detail", karat_json_text(detail));
  if (verdict->grade == KARAT_GRADE_UNSUPPORTED)
    json_object_set_new(entry, "why", json_string(karat_why_names[verdict->why]));
  g_autofree char *matches = karat_conventions_name(karat_matches_of(verdict));
  if (matches) json_object_set_new(entry, "matches", json_string(matches));
  if (verdict->unjudged) json_object_set_new(entry, "unjudged", json_integer(verdict->unjudged));
  return entry;
}

karat_entry karat_entry_of(json_t *fields, int64_t order) {
  karat_entry entry = {order,
                       g_strdup(karat_text_at(fields, "id")),
                       g_intern_string(karat_text_at(fields, "port")),
                       g_intern_string(karat_text_at(fields, "op")),
                       g_intern_string(karat_text_at(fields, "rules")),
                       .fell_short = json_is_true(json_object_get(fields, "fell_short")),
                       .text = json_dumps(fields, JSON_ENCODE_ANY)};
  while (entry.grade < KARAT_GRADE_COUNT &&
         strcmp(karat_grade_names[entry.grade], karat_text_at(fields, "status")) != 0)
    entry.grade++;
  while (entry.why < KARAT_WHY_COUNT &&
         strcmp(karat_why_names[entry.why], karat_text_at(fields, "why")) != 0)
    entry.why++;
  json_decref(fields);
  return entry;
}

void karat_entry_replace(karat_entry *entry, json_t *fields) {
  clear_entry(entry);
  *entry = karat_entry_of(fields, entry->order);
}
