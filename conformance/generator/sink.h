// Where a family's lists send their cases. The sink names each, and passes the chosen ones on.
#ifndef KARAT_CONFORMANCE_GENERATOR_SINK_H_
#define KARAT_CONFORMANCE_GENERATOR_SINK_H_

#include "conformance/cases/choice.h"

typedef struct karat_family_def karat_family_def;

// A walk sets the members down to `named`, and a list reads none.
typedef struct karat_sink {
  const karat_family_def *family;
  const karat_choice *choice;
  karat_visitor visit;
  void *context;
  GHashTable *seen;   // The ids so far, or NULL where none can come twice.
  GHashTable *named;  // The filters as a set, if all are ids. There may be thousands.
  bool ended;
  karat_origin origin;
  char tag[64];  // The last part of each id, unless the cases are listed ones.
  const char *layer;
  bool streams;
  const char *call;  // The start of each id, after "OP/", for the cases of a user's call.
  bool is_first;     // Of those.
} karat_sink;

// For a list.

// Visits all that another list of the sink's family sends. The visitor's context is the sink.
void karat_walk_list(karat_sink *sink, void (*list)(karat_sink *sink), karat_visitor visit);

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

// For a walk.

// Runs one of the family's lists, unless it is NULL or none of its cases can be wanted.
void karat_sink_list(karat_sink *sink, karat_origin origin, void (*list)(karat_sink *sink));

// Sends the fresh case that this number stands for.
void karat_sink_draw(karat_sink *sink, karat_op op, bool large, uint64_t number);

// The same for each of the family's operations, if the filter ends in a fresh case's number.
void karat_sink_draw_named(karat_sink *sink, const char *filter);

// Sends the cases of a user's call.
void karat_sink_vary(karat_sink *sink, const karat_call *call);

// Whether an id is chosen and new. From then on it is not new.
bool karat_sink_admits(karat_sink *sink, const char *id);

// Whether a filter has no wildcard.
bool karat_is_literal(const char *filter);

#endif  // KARAT_CONFORMANCE_GENERATOR_SINK_H_
