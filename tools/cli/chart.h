// The chart of `karat bench`: a row for each operation, and a dot for each workload.
#ifndef KARAT_TOOLS_CLI_CHART_H_
#define KARAT_TOOLS_CLI_CHART_H_

#include "conformance/base/error.h"
#include "conformance/cases/case.h"

typedef struct karat_point {
  const karat_case *workload;
  double ratio;  // The port's speed over that of the fastest other.
} karat_point;

bool karat_draw_chart(const char *path, const char *port, int threads, const GArray *points,
                      GError **error);

// How a chart begins, by which one is told from a user's own drawing.
#define KARAT_CHART_PATTERN "\\A<svg [^>]* font-family='sans-serif' font-size='13'>\n<rect "

#endif  // KARAT_TOOLS_CLI_CHART_H_
