// The data of generated cases. A kind of it is written as
//
//   PATTERN[_times2pN][_by_row][+PATTERN@PLACE]
//
// A PATTERN is one of values.h, or "integers": whole numbers from -3 to 3, whose sums are exact in
// any order. It may be scaled by 2^N, and each row by a power of two of its own. Then one element
// of one row may be replaced: the row's "first", its "middle", its "last", or the one that starts
// its "tail" past 32 lanes.
#ifndef KARAT_CONFORMANCE_GENERATOR_DATA_H_
#define KARAT_CONFORMANCE_GENERATOR_DATA_H_

#include "conformance/generator/schema.h"

// For a later input, whose data the declaration's `fill` writes along with the first input's. An id
// leaves these out at its end.
#define KARAT_SAME "same"

// Writes a kind that has no "+". Any but a floating-point tensor gets random bits.
void karat_write_data(karat_tensor *tensor, const char *kind, karat_rng *rng);

// Data in which each row has a kind of its own, so that one call of any size meets many.
#define KARAT_PATCHWORK "patchwork"

// A kind of row, which is one of karat_write_data()'s unless it has a function.
typedef struct karat_row_kind {
  const char *name;
  void (*write)(karat_tensor *row, karat_rng *rng);
} karat_row_kind;

// Writes a kind that has a function in this list, or a patchwork of all of the list. False for any
// other kind. The list ends with an entry of zeros.
bool karat_write_rows(karat_tensor *tensor, const char *kind, const karat_row_kind *kinds,
                      karat_rng *rng);

// A bell, with a NaN or an infinity of either sign in one place.
void karat_write_row_with_special(karat_tensor *row, karat_rng *rng);

// Names the case after its call and its data, and sends it. `data` has a kind for each input that
// the call has. `huge` is NULL for any but a huge case.
void karat_emit_call(karat_sink *sink, const karat_call *call, const char *const *data,
                     const karat_huge_layout *huge);

// The same for a case that has its call, and perhaps its circumstances.
void karat_emit_case(karat_sink *sink, karat_case made, const char *const *data);

// GEN-8: the same for a call that comes just after one with the usual parameters.
void karat_emit_case_after(karat_sink *sink, const karat_call *call, const karat_call *earlier,
                           const char *const *data);

void karat_emit_setting(karat_sink *sink, const karat_setting *setting);

// In each combination of types whose turn it is.
void karat_emit_in_each_type(karat_sink *sink, karat_setting setting);

// Kinds that no declaration needs to list, since every floating-point input gets them.
#define KARAT_SPECIAL_COUNT 16
#define KARAT_OUTLIER_COUNT 4  // The first so many are a large number, in each place.
enum {
  KARAT_NAN_LAST = KARAT_OUTLIER_COUNT,
  KARAT_INFINITY_LAST = 2 * KARAT_OUTLIER_COUNT,
  KARAT_INFINITY_IN_MIDDLE,
  KARAT_INFINITY_IN_TAIL,
  KARAT_INFINITY_FIRST
};
const char *karat_with_special(const char *kind, int number);

#endif  // KARAT_CONFORMANCE_GENERATOR_DATA_H_
