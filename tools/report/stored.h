// Reports that have been stored: reading, merging, comparing and verifying them.
#ifndef KARAT_TOOLS_REPORT_STORED_H_
#define KARAT_TOOLS_REPORT_STORED_H_

#include "conformance/suite/walk.h"
#include "tools/report/report.h"

// One of `run` or `check`, from any release. Clear the report afterwards in either case.
bool karat_report_read(karat_report *report, const char *path, GError **error);

// Whether it has the seal that it should have, or has never had one.
bool karat_report_is_intact(const karat_report *report);

// The entry of `ports` that has this name, or NULL.
json_t *karat_report_port(const karat_report *report, const char *name);

// Each returns an exit status.

// Fills in and finishes a report that has been begun. It takes the others' cases over.
int karat_report_merge(karat_report *merged, karat_report *parts, char **paths, GError **error);

// These two print what they find.
int karat_report_compare(const karat_report *before, const karat_report *after, GError **error);
int karat_report_verify(const karat_report *report, const karat_choice *choice, char **libraries,
                        GError **error);

#endif  // KARAT_TOOLS_REPORT_STORED_H_
