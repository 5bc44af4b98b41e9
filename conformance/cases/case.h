// A case: a call, the rules that it tests, and how to make its inputs. Cases are listed by walking
// through them, so that none is stored and only the chosen ones get data.
#ifndef KARAT_CONFORMANCE_CASES_CASE_H_
#define KARAT_CONFORMANCE_CASES_CASE_H_

#include <glib.h>
#include <inttypes.h>

#include "conformance/cases/values.h"
#include "karat/ops.h"

typedef enum karat_depth { KARAT_QUICK, KARAT_FULL } karat_depth;

typedef struct karat_case karat_case;
struct karat_case {
  // OP/TYPE/..., made from everything that sets the case apart. It seeds the inputs, so an id means
  // the same call in every release.
  char id[KARAT_TEXT_SIZE];
  char rules[KARAT_TEXT_SIZE];  // Ids, separated by spaces.
  karat_depth depth;            // The least that includes it.
  karat_call call;              // Without data.

  // Changes the inputs of `call`, which hold random bits by then. May be NULL.
  void (*fill)(const karat_case *self, karat_call *call, karat_rng *rng);
  const void *recipe;  // For `fill`.

  // In bytes from an aligned address. Unless the case is about them, they come from the id.
  bool has_offsets;
  uint8_t source_offset, destination_offset;
};

// Where a family's list sends its cases.
typedef struct karat_sink karat_sink;

void karat_case_init(karat_case *self, karat_op op);
void karat_case_input(karat_case *self, int index, karat_dtype dtype, karat_list shape);
void karat_case_offsets(karat_case *self, int source, int destination);
void karat_case_tests(karat_case *self, const char *rules);

// Whether the walk goes this deep. Only for saving time.
bool karat_sink_wants(const karat_sink *sink, karat_depth depth);

// Names the case, after "OP/", and hands a copy over. Of cases with one id only the first counts,
// so sweeps may overlap.
G_GNUC_PRINTF(3, 4)
void karat_emit(karat_sink *sink, const karat_case *self, const char *format, ...);

// A list for an id, such as "2x3" or "1,-1": "none" if it is empty, and "min" and "max" for the
// ends of int64_t. The text lives until the end of the statement.
typedef struct karat_text {
  char text[KARAT_TEXT_SIZE];
} karat_text;
karat_text karat_join(karat_list list, const char *separator);
#define KARAT_DIMS(list) karat_join(list, "x").text
#define KARAT_ITEMS(list) karat_join(list, ",").text

// for (int64_t NAME : values), which C lacks.
#define KARAT_EACH(name, ...)                                                                 \
  for (int64_t name##_values[] = {__VA_ARGS__, 0}, name##_index = 0, name = name##_values[0]; \
       name##_index + 1 < (int64_t)G_N_ELEMENTS(name##_values);                               \
       (name) = name##_values[++name##_index])

// Which cases a walk visits.
typedef struct karat_choice {
  karat_depth depth;
  char **filters;  // Globs, of which an id must match one; NULL for all. Ends with NULL.
} karat_choice;

// Returning false ends the walk.
typedef bool (*karat_visitor)(const karat_case *visited, void *context);

// Visits the chosen cases, in the same order every time. False if the visitor ended the walk.
bool karat_walk_cases(const karat_choice *choice, karat_visitor visit, void *context);

// The case's call with its inputs, which karat_call_release() frees along with any outputs.
void karat_case_build(const karat_case *self, karat_call *call);
void karat_call_release(karat_call *call);

#endif  // KARAT_CONFORMANCE_CASES_CASE_H_
