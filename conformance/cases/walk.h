// Cases are listed by walking through them, so that none is stored and only the chosen ones get
// data.
#ifndef KARAT_CONFORMANCE_CASES_WALK_H_
#define KARAT_CONFORMANCE_CASES_WALK_H_

#include "conformance/cases/case.h"

#define KARAT_LARGE_CASES "*/large"  // A glob.

// Which cases a walk visits. Each list of globs ends with NULL, or is NULL.
typedef struct karat_choice {
  karat_depth depth;
  char **filters;       // An id must match one, if there are any.
  char **excluded;      // And none of these.
  int shard, shards;    // If there are any: only this one, from 0.
  const GArray *calls;  // Of karat_call. If not NULL, their cases take the place of the suite's.
} karat_choice;

bool karat_matches_any(char **globs, const char *id);

// The shard that has a case. It depends on the id alone, and is the same in every release.
int karat_shard_of(const char *id, int shards);

// Returning false ends the walk.
typedef bool (*karat_visitor)(const karat_case *visited, void *context);

// Visits the chosen cases, in the same order every time. A fresh case is among them if a filter
// ends in its number, that of a user's call if a filter spells the call, and a shrunk one if a
// filter is its id. False if the visitor ended the walk.
bool karat_walk_cases(const karat_choice *choice, karat_visitor visit, void *context);

// Their ids.
GPtrArray *karat_ids_of(const karat_choice *choice);

// Visits the fresh case that this number stands for, if the filters let it pass.
bool karat_visit_fresh(const karat_choice *choice, karat_op op, bool large, uint64_t number,
                       karat_visitor visit, void *context);

// See `long_loop` in karat_case.
bool karat_has_long_loop(const karat_call *planned);

// Whether there is anything to compute.
bool karat_has_elements(const karat_call *planned);

// Whether a parameter, an extent, a tensor's size or a pool's padded extent is too large for 32
// bits.
bool karat_needs_64_bits(const karat_call *call);

// Where a family's list sends its cases.
typedef struct karat_sink karat_sink;

// Visits all that one list sends.
void karat_walk_list(void (*list)(karat_sink *sink), karat_visitor visit, void *context);

// The layer that the next large cases come from, for their ids; or NULL for none.
void karat_sink_names_layer(karat_sink *sink, const char *layer);

// Whether the next large cases have outputs too large for a cache. Kernels stream those, in a path
// that depends on alignment and that few cases reach, so these get every placement.
void karat_sink_streams(karat_sink *sink, bool streams);

// Starts a complete enumeration, whose ids end in /every_NAME. Returns whether it is wanted.
bool karat_sink_enumerates(karat_sink *sink, karat_op op, const char *name);

// Whether the walk goes this deep, and may take a case of this operation. Only for saving time.
bool karat_sink_wants(const karat_sink *sink, karat_depth depth);
bool karat_sink_wants_op(const karat_sink *sink, karat_op op);

// Names the case, after "OP/", and hands a copy over. Of cases with one id only the first counts,
// so sweeps may overlap.
G_GNUC_PRINTF(3, 4)
void karat_emit(karat_sink *sink, const karat_case *self, const char *format, ...);

#endif  // KARAT_CONFORMANCE_CASES_WALK_H_
