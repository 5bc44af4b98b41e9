// The findings of the HTML report, each with its picture.
#ifndef KARAT_TOOLS_REPORT_HTML_FINDINGS_H_
#define KARAT_TOOLS_REPORT_HTML_FINDINGS_H_

#include "tools/report/report.h"

void karat_write_html_findings(GString *page, const json_t *findings);

#endif  // KARAT_TOOLS_REPORT_HTML_FINDINGS_H_
