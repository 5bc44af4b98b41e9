// Known failures, which do not fail a run (docs/command.md).
#ifndef KARAT_CONFORMANCE_RUN_WAIVERS_H_
#define KARAT_CONFORMANCE_RUN_WAIVERS_H_

#include <jansson.h>

#include "conformance/diagnosis/suspects.h"
#include "conformance/driver/adapters.h"

typedef struct karat_waiver {
  const karat_adapter *adapter;  // The library that it comes with, or NULL for the user's own.
  const char *file;              // For messages.
  int line;
  char *cases, *reason;
  char *port, *rule, *status, *matches, *expires;  // NULL where the line has none.
  karat_convention_set conventions;                // What `matches` names: these,
  karat_change_id change;                          // or this.
  bool expired;
  int64_t met, waived;  // Cases that ran and that its pattern and port match; and those it waived.
  bool needed;          // For a part of a case at least.
} karat_waiver;

// An array of karat_waiver, which is empty if there is no path. NULL on error.
GArray *karat_waivers_read(const char *path, GError **error);

// Adds those that come with a library. They cover no other port, whatever its name.
bool karat_waivers_add_adapter(GArray *waivers, const karat_adapter *adapter, GError **error);

// Those that are for a port. `adapter` is NULL for any but a library that was run by name.
GPtrArray *karat_waivers_for(GArray *waivers, const karat_adapter *adapter, const char *port);

// The patterns of those that can cover a crash or a breach, which must not hide other placements.
char **karat_thorough_patterns(const GArray *waivers);

// The known faults that one thread has started, to compare failures with.
typedef struct karat_known_faults {
  karat_session *sessions[KARAT_CHANGE_COUNT];
  int misses[KARAT_CHANGE_COUNT];
} karat_known_faults;

void karat_known_faults_clear(karat_known_faults *faults);

// What the waivers make of one case. The arrays hold karat_waiver pointers.
typedef struct karat_cover {
  GPtrArray *met, *used;
  bool whole;  // It falls short, and those that are used cover all that is wrong with it.
  // Otherwise: each of these would cover the rest, if its rule turned out to be the cause.
  GPtrArray *candidates;
} karat_cover;

void karat_cover_clear(karat_cover *cover);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(karat_cover, karat_cover_clear)

// Changes no waiver. If some failures are not covered, the worst of them becomes the case's own.
karat_cover karat_cover_of(const GPtrArray *waivers, karat_judged_case *judged, karat_level level,
                           karat_known_faults *faults);

json_t *karat_waivers_json(const GArray *waivers);

#endif  // KARAT_CONFORMANCE_RUN_WAIVERS_H_
