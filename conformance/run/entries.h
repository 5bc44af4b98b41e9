// What a report keeps of each case (docs/formats.md).
#ifndef KARAT_CONFORMANCE_RUN_ENTRIES_H_
#define KARAT_CONFORMANCE_RUN_ENTRIES_H_

#include "conformance/base/json.h"
#include "conformance/judge/judge.h"

// One of `cases`. The constant strings are interned, and empty where it has no such field.
typedef struct karat_entry {
  int64_t order;  // They are written by this.
  char *id;
  const char *port, *op, *rules;
  karat_grade grade;
  karat_why why;  // KARAT_WHY_COUNT if it has none.
  bool fell_short;
  char *text;  // All of it as JSON, which takes a tenth of the memory of a json_t.
} karat_entry;

// An empty array of them.
GArray *karat_entries_new(void);

// The fields that a verdict gives, to which the caller may add. `op` is NULL if it is unknown.
json_t *karat_report_entry(const char *id, const char *op, const karat_verdict *verdict,
                           karat_level level);

// Takes the fields over. The grade is KARAT_GRADE_COUNT if there is no such status.
karat_entry karat_entry_of(json_t *fields, int64_t order);
void karat_entry_replace(karat_entry *entry, json_t *fields);

#endif  // KARAT_CONFORMANCE_RUN_ENTRIES_H_
