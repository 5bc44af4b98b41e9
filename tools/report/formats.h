// A report for people, and for a CI server.
#ifndef KARAT_TOOLS_REPORT_FORMATS_H_
#define KARAT_TOOLS_REPORT_FORMATS_H_

#include "tools/report/report.h"

void karat_write_junit(GString *text, const karat_report *report);
void karat_write_html(GString *text, const karat_report *report);

// Each of `findings`, as the terminal shows it.
void karat_write_findings(GString *text, const json_t *findings);
void karat_print_findings(const json_t *findings);

// Its parts, for other formats. Free the strings with g_free().
char *karat_finding_extent(const json_t *finding);
char *karat_finding_call(const json_t *finding);
char *karat_finding_shared(const json_t *finding);
char *karat_finding_matches(const json_t *finding);
char *karat_finding_resembles(const json_t *finding);
char *karat_finding_besides(const json_t *finding);

// Lines on what an entry of `ports` declined and left untested. They may quote the port.
char *karat_coverage_text(const json_t *port);
void karat_print_coverage(const json_t *port);

// The strings of an array.
char *karat_join_texts(const json_t *array, const char *separator);

// As printf with only %s and %d, and with each string made text in XML and HTML. Line feeds stay,
// and other control characters are spelt out.
G_GNUC_PRINTF(2, 3) void karat_append_markup(GString *text, const char *format, ...);

#endif  // KARAT_TOOLS_REPORT_FORMATS_H_
