// What sets calls of one operation apart, as a table: a column for each extent, parameter and kind
// of value, and a row for each case.
#ifndef KARAT_CONFORMANCE_DIAGNOSIS_TRAITS_H_
#define KARAT_CONFORMANCE_DIAGNOSIS_TRAITS_H_

#include "conformance/diagnosis/judged_case.h"

#define KARAT_MAX_TRAITS 48
#define KARAT_NO_TRAIT INT32_MIN            // The call has no such thing.
#define KARAT_UNSEEN_TRAIT (INT32_MIN + 1)  // It would have taken too long to find out.
#define KARAT_FAR_TRAIT (1 << 30)  // From here on a number keeps only its sign and its low bits.

typedef enum karat_trait_kind {
  KARAT_NUMBER,
  KARAT_EXTENT,  // A number whose remainders matter.
  KARAT_CHOICE,
  KARAT_FLAG  // Its name is a statement.
} karat_trait_kind;

typedef struct karat_trait {
  const char *name;  // Interned.
  karat_trait_kind kind;
  const char *(*choice)(const struct karat_trait *trait, int32_t value);
  const char *const *choices;
  int64_t usual;  // A parameter's default.
} karat_trait;

typedef struct karat_traits {
  int count;
  karat_trait at[KARAT_MAX_TRAITS];
} karat_traits;

typedef struct karat_row {
  karat_op op;
  bool refused;  // By the spec.
  int32_t values[KARAT_MAX_TRAITS];
} karat_row;

// Fills in the columns too, if their count is 0. Large inputs are read only if `thorough`.
// `op` describes the parameters.
karat_row karat_row_of(const karat_op_info *op, const karat_judged_case *judged, bool thorough,
                       karat_traits *columns);

#endif  // KARAT_CONFORMANCE_DIAGNOSIS_TRAITS_H_
