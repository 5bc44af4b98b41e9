#include "tools/cli/tally.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define SHOWN_OF_A_KIND 3

// The order in which a reader wants them.
static karat_grade nth_grade(int n) { return (karat_grade)((n + 1) % KARAT_GRADE_COUNT); }

void karat_tally_add(karat_tally *tally, const karat_verdict *verdict, karat_level level) {
  tally->grades[verdict->grade]++;
  tally->short_of_level += karat_falls_short(verdict->grade, level);
  tally->unjudged += verdict->unjudged;
}

int64_t karat_tally_ran(const karat_tally *tally) {
  int64_t ran = 0;
  for (int grade = KARAT_GRADE_EXACT; grade < KARAT_GRADE_INVALID; grade++)
    ran += tally->grades[grade];
  return ran;
}

char *karat_tally_text(const karat_tally *tally) {
  GString *text = g_string_new(NULL);
  for (int n = 0; n < KARAT_GRADE_COUNT; n++) {
    const int64_t count = tally->grades[nth_grade(n)];
    if (count)
      g_string_append_printf(text, "%s%" PRId64 " %s", text->len ? ", " : "", count,
                             karat_grade_names[nth_grade(n)]);
  }
  if (tally->unjudged)
    g_string_append_printf(text, "; %" PRId64 " elements unjudged", tally->unjudged);
  return g_string_free(text, false);
}

json_t *karat_tally_json(const karat_tally *tally) {
  json_t *counts = json_object();
  for (int n = 0; n < KARAT_GRADE_COUNT; n++)
    json_object_set_new(counts, karat_grade_names[nth_grade(n)],
                        json_integer(tally->grades[nth_grade(n)]));
  return counts;
}

GHashTable *karat_findings_new(void) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

bool karat_findings_admit(GHashTable *findings, karat_op op, const karat_verdict *verdict) {
  char *kind = g_strdup_printf("%s: %s%s%s", karat_ops[op].name, karat_grade_names[verdict->grade],
                               verdict->rule ? ", " : "", verdict->rule ? verdict->rule : "");
  const int count = GPOINTER_TO_INT(g_hash_table_lookup(findings, kind)) + 1;
  g_hash_table_insert(findings, kind, GINT_TO_POINTER(count));
  return count <= SHOWN_OF_A_KIND;
}

void karat_findings_print_rest(GHashTable *findings) {
  g_autoptr(GList) kinds = g_list_sort(g_hash_table_get_keys(findings), (GCompareFunc)strcmp);
  for (const GList *kind = kinds; kind; kind = kind->next) {
    const int count = GPOINTER_TO_INT(g_hash_table_lookup(findings, kind->data));
    if (count > SHOWN_OF_A_KIND)
      printf("... and %d more of %s\n", count - SHOWN_OF_A_KIND, (const char *)kind->data);
  }
}
