// Counts of verdicts.
#ifndef KARAT_TOOLS_REPORT_TALLY_H_
#define KARAT_TOOLS_REPORT_TALLY_H_

#include "conformance/driver/safetensors.h"
#include "conformance/judge/judge.h"

typedef struct karat_tally {
  int64_t grades[KARAT_GRADE_COUNT];
  int64_t short_of_level;
  int64_t unjudged;
} karat_tally;

void karat_tally_add(karat_tally *tally, const karat_verdict *verdict, karat_level level);

// Cases that got a verdict, good or bad.
int64_t karat_tally_ran(const karat_tally *tally);

// "12 exact, 3 fail".
char *karat_tally_text(const karat_tally *tally);
json_t *karat_tally_json(const karat_tally *tally);

// For a table: "12 exact", "3/12 FAIL" or "-".
char *karat_tally_cell(const karat_tally *tally);

#endif  // KARAT_TOOLS_REPORT_TALLY_H_
