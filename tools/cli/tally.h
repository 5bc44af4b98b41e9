// Counts of verdicts, and which failures are worth printing.
#ifndef KARAT_TOOLS_CLI_TALLY_H_
#define KARAT_TOOLS_CLI_TALLY_H_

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

// One bug fails thousands of cases, so only the first few of each operation, status and rule are
// printed. The table counts them all.
GHashTable *karat_findings_new(void);
bool karat_findings_admit(GHashTable *findings, karat_op op, const karat_verdict *verdict);
void karat_findings_print_rest(GHashTable *findings);

#endif  // KARAT_TOOLS_CLI_TALLY_H_
