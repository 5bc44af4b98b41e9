// How one port did in a run, and the ways to show that.
#ifndef KARAT_TOOLS_CLI_STANDING_H_
#define KARAT_TOOLS_CLI_STANDING_H_

#include "conformance/diagnosis/specimen.h"
#include "conformance/driver/session.h"
#include "tools/report/tally.h"

typedef struct karat_standing {
  char *name;     // Unique in the run.
  char *skipped;  // Why the port could not run, or NULL.
  char *digest;   // Of its file, or NULL.
  bool named;     // By the user, and not run only for being built in.
  int drops;      // See karat_session_drops().
  karat_tally total, by_family[KARAT_FAMILY_COUNT];
  json_t *operations;  // See tools/report/coverage.h.
} karat_standing;

karat_standing *karat_standing_new(const char *name);
void karat_standing_free(void *standing);

void karat_standing_add(karat_standing *standing, const karat_specimen *judged, karat_level level);

// Counts as waived a case that has been added with this grade.
void karat_standing_waive(karat_standing *standing, karat_op op, karat_grade grade);

// The port's device and declarations, before it runs; and its counts and what was not tested,
// after.
void karat_print_port(const karat_standing *standing, const karat_port_info *port);
void karat_print_standing(const karat_standing *standing);

// `port` is NULL if it was skipped.
json_t *karat_standing_json(const karat_standing *standing, const karat_port_info *port);

// Ports by family.
void karat_print_table(const GPtrArray *standings);

#endif  // KARAT_TOOLS_CLI_STANDING_H_
