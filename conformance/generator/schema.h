// A declaration once it has been read, and the calls that it describes.
#ifndef KARAT_CONFORMANCE_GENERATOR_SCHEMA_H_
#define KARAT_CONFORMANCE_GENERATOR_SCHEMA_H_

#include "conformance/generator/family.h"

#define KARAT_MAX_FORMS 24
#define KARAT_MAX_FORM_RANK 8

typedef struct karat_term {
  int dim;  // -1 for a number.
  int64_t number;
} karat_term;

typedef struct karat_extent {
  karat_term first, second;
  char sign;    // Between them, or 0 if there is no second.
  bool spread;  // Over any number of axes.
} karat_extent;

typedef struct karat_form {
  int input, rank;
  char *type;
  karat_extent extents[KARAT_MAX_FORM_RANK];
  int param;  // That of its condition, or -1.
  char *value;
} karat_form;

// Each list of words ends with NULL.
typedef struct karat_schema {
  karat_op op;
  const karat_op_info *info;
  const karat_declaration *declared;
  int dim_count, form_count;
  bool spreads;
  karat_form forms[KARAT_MAX_FORMS];
  char **types, **data[KARAT_MAX_INPUTS], **values[KARAT_MAX_PARAMS], **refused[KARAT_MAX_PARAMS];
} karat_schema;

// NULL if the operation has no declaration. A malformed one ends the process.
const karat_schema *karat_schema_of(const karat_op_def *def);

// One choice of everything that a declaration leaves open.
typedef struct karat_setting {
  const karat_schema *schema;
  int type;
  int64_t sizes[KARAT_MAX_DIMS];
  int axes;                            // That the dimension with "..." is spread over.
  int forms[KARAT_MAX_INPUTS];         // Which of those that apply, modulo their number.
  const char *data[KARAT_MAX_INPUTS];  // NULL leaves an optional input out.
  const char *values[KARAT_MAX_PARAMS];
} karat_setting;

// Small sizes that differ from each other, and the first of everything else.
karat_setting karat_usual_setting(const karat_schema *schema);

karat_setting karat_without_optional(karat_setting setting);

// Gives a dimension the nearest size that it can have, which is the next larger one in its range.
void karat_set_size(karat_setting *setting, int dim, int64_t size);

// Whether the setting's combination of types takes this turn, or else leaves it to others.
bool karat_takes_turn(const karat_schema *schema, int type, uint64_t turn);

double karat_work_of(const karat_setting *setting);
double karat_most_small_work(const karat_schema *schema);

// Halves the largest dimensions until the work is at most this. `kept` has a bit for each to spare.
void karat_limit_work(karat_setting *setting, double most, unsigned kept);

karat_call karat_call_of(const karat_setting *setting);

// Gives a call the parameters that one of the combinations has letters for, and its inputs the
// types.
void karat_set_type_params(const karat_schema *schema, int type, karat_call *call);
void karat_set_types(const karat_schema *schema, int type, karat_call *call);

// The extent of an axis must be some number of times its `multiple`, and axes with one key must
// have the same number. The key is -1 where the signature does not say.
int karat_key_of_axis(const karat_schema *schema, const karat_call *call, int input, int64_t axis,
                      int64_t *multiple);

#endif  // KARAT_CONFORMANCE_GENERATOR_SCHEMA_H_
