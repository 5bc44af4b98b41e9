#include "conformance/run/tally.h"

#include <inttypes.h>

// The order in which a reader wants them.
static karat_grade nth_grade(int n) { return (karat_grade)((n + 1) % KARAT_GRADE_COUNT); }

void karat_tally_add(karat_tally *tally, const karat_verdict *verdict, karat_level level) {
  tally->grades[verdict->grade]++;
  tally->unsupported[verdict->why] += verdict->grade == KARAT_GRADE_UNSUPPORTED;
  tally->short_of_level += karat_falls_short(verdict->grade, level);
  tally->unjudged += verdict->unjudged;
}

int64_t karat_tally_ran(const karat_tally *tally) {
  int64_t ran = tally->grades[KARAT_GRADE_WAIVED];
  for (int grade = KARAT_GRADE_EXACT; grade < KARAT_GRADE_INVALID; grade++)
    ran += tally->grades[grade];
  return ran;
}

char *karat_why_text(karat_why why) {
  return g_strdelimit(g_strdup(karat_why_names[why]), "_", ' ');
}

char *karat_tally_text(const karat_tally *tally) {
  GString *text = g_string_new(NULL);
  for (int n = 0; n < KARAT_GRADE_COUNT; n++) {
    const int64_t count = tally->grades[nth_grade(n)];
    if (count)
      g_string_append_printf(text, "%s%" PRId64 " %s", text->len ? ", " : "", count,
                             karat_grade_names[nth_grade(n)]);
  }
  // Those that are unsupported come last.
  const char *before = " (";
  for (karat_why why = 0; why < KARAT_WHY_COUNT; why++) {
    if (tally->unsupported[why] == 0) continue;
    g_autofree char *words = karat_why_text(why);
    g_string_append_printf(text, "%s%" PRId64 " %s", before, tally->unsupported[why], words);
    before = ", ";
  }
  if (before[0] == ',') g_string_append_c(text, ')');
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

char *karat_tally_cell(const karat_tally *tally) {
  const int64_t ran = karat_tally_ran(tally), waived = tally->grades[KARAT_GRADE_WAIVED];
  if (ran == 0) return g_strdup(tally->unsupported[KARAT_WHY_DECLINED] ? "declined" : "-");
  if (tally->short_of_level)
    return g_strdup_printf("%" PRId64 "/%" PRId64 " FAIL", tally->short_of_level, ran);
  if (waived) return g_strdup_printf("%" PRId64 "/%" PRId64 " waived", waived, ran);
  return g_strdup_printf("%" PRId64 " %s", ran,
                         tally->grades[KARAT_GRADE_BOUNDED] ? "bounded" : "exact");
}
