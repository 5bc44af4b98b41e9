// Counts of verdicts.
#ifndef KARAT_CONFORMANCE_RUN_TALLY_H_
#define KARAT_CONFORMANCE_RUN_TALLY_H_

#include "conformance/base/json.h"
#include "conformance/judge/judge.h"

typedef struct karat_tally {
  int64_t grades[KARAT_GRADE_COUNT];
  int64_t unsupported[KARAT_WHY_COUNT];  // An old report does not say why.
  int64_t short_of_level;
  int64_t unjudged;
} karat_tally;

void karat_tally_add(karat_tally *tally, const karat_verdict *verdict, karat_level level);

// Cases that got a verdict, good or bad.
int64_t karat_tally_ran(const karat_tally *tally);

// "12 exact, 3 fail, 5 unsupported (4 no kernel, 1 declined)".
char *karat_tally_text(const karat_tally *tally);
json_t *karat_tally_json(const karat_tally *tally);

// "no kernel", and so on.
char *karat_why_text(karat_why why);

// For a table: "12 exact", "3/12 FAIL" or "-".
char *karat_tally_cell(const karat_tally *tally);

#endif  // KARAT_CONFORMANCE_RUN_TALLY_H_
