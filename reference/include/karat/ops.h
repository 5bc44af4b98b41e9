// The table of operations, and the spec's checks of their parameters. Case files, the wire format
// and reports all read this table, so that none of them has code for a particular operation.
#ifndef KARAT_OPS_H_
#define KARAT_OPS_H_

#include "karat/port.h"

#ifdef __cplusplus
extern "C" {
#endif

#define KARAT_SPEC_VERSION 1

typedef enum karat_family {
  KARAT_FAMILY_RANDOM,
  KARAT_FAMILY_SLICE,
  KARAT_FAMILY_SPARSE,
  KARAT_FAMILY_POOL,
  KARAT_FAMILY_WINOGRAD,
  KARAT_FAMILY_NORM,
  KARAT_FAMILY_QUANT,
  KARAT_FAMILY_PRODUCT,
  KARAT_FAMILY_SOFTMAX,
  KARAT_FAMILY_ACTIVATION,
  KARAT_FAMILY_ROPE,
  KARAT_FAMILY_ATTENTION,
  KARAT_FAMILY_COUNT,
  KARAT_FAMILY_USER = KARAT_FAMILY_COUNT  // Of a user's own operations. It is not counted.
} karat_family;

// How a parameter is stored in karat_params.
typedef enum karat_param_kind {
  KARAT_PARAM_INT,     // int64_t
  KARAT_PARAM_ARRAY,   // int64_t[length]
  KARAT_PARAM_LIST,    // karat_list
  KARAT_PARAM_BOOL,    // bool
  KARAT_PARAM_CHOICE,  // int32_t, an index into `choices`
  KARAT_PARAM_REAL     // double
} karat_param_kind;

typedef struct karat_param_info {
  const char *name;
  size_t offset;  // In karat_params.
  karat_param_kind kind;
  int length;
  const char *const *choices;  // Ends with NULL.
  // Whether it has a default. That is `fallback` in every entry or, for a list, 0, 1, 2 and so on
  // for as many entries as the operation's first parameter has.
  bool optional;
  int64_t fallback;
  // For an output's type whose default follows from the inputs' types, and is not `fallback`.
  karat_dtype (*implied)(const karat_call *call);
  bool names_type;  // It is the first parameter, and stands for the call's type in an id.
} karat_param_info;

typedef struct karat_op_info {
  const char *name;
  karat_family family;
  int param_count, input_count, output_count;
  int required_outputs;  // Those after them are optional.
  int type_input;        // The input whose type is the call's, or -1 if its first parameter is.
  bool may_view;
  bool moves_data;      // GEN-2: its NaNs keep their bits.
  bool in_place;        // GEN-11: its first output may lie on its first input.
  int optional_inputs;  // How many of the last ones may be left out.
  const karat_param_info *params;
  const char *inputs[KARAT_MAX_INPUTS], *outputs[KARAT_MAX_TENSORS];
  karat_status (*plan)(karat_call *call);  // Use karat_plan().
} karat_op_info;

typedef struct karat_status_info {
  const char *name;
  const char *index_name;  // "row", "dim", or NULL if `error_index` means nothing.
} karat_status_info;

// Only Karat's own programs fill the rows after the built-in ones, with a user's operations.
#define KARAT_MAX_USER_OPS 64
#define KARAT_MAX_OPS (KARAT_OP_COUNT + KARAT_MAX_USER_OPS)
extern karat_op_info karat_ops[KARAT_MAX_OPS];
extern const karat_status_info karat_statuses[KARAT_STATUS_COUNT];
extern const char *const karat_family_names[KARAT_FAMILY_USER + 1];
extern const char *const karat_dtype_names[KARAT_DTYPE_COUNT + 1];  // Ends with NULL.

// Any parameter as a list of integers, and back; a real one as its bits. A list to be stored must
// have the right length: karat_param_length(), where that is not -1.
karat_list karat_param_get(const karat_params *params, const karat_param_info *info);
void karat_param_set(karat_params *params, const karat_param_info *info, const karat_list *value);
int karat_param_length(const karat_param_info *info);

// Gives an optional parameter its default.
void karat_param_reset(karat_call *call, const karat_param_info *info);

// Clears a call, and gives its parameters their defaults. That of `order` depends on `shape`, and
// that of `dtype` on the inputs' types: use karat_param_reset() after setting those.
void karat_call_init(karat_call *call, karat_op op);

// Leaves an optional input out. It becomes an empty tensor, so that loops need not pass over it.
void karat_omit_input(karat_call *call, int index);

static inline bool karat_is_optional_input(const karat_op_info *op, int index) {
  return index >= op->input_count - op->optional_inputs;
}

// What the spec calls float, and what it calls fp8.
static inline bool karat_is_float(karat_dtype dtype) { return dtype <= KARAT_BF16; }
static inline bool karat_is_fp8(karat_dtype dtype) {
  return dtype >= KARAT_F8_E4M3 && dtype != KARAT_F8_E8M0;
}

karat_dtype karat_call_type(const karat_call *call);

// Applies every rule that needs no tensor's elements. Sets the type and shape of each output, and
// `view`; or returns the error, with `error_index` and `note`. It can serve as a kernel's `plan`.
karat_status karat_plan(karat_call *call);

// Whether a shape has no negative extent and passes GEN-7's limit on size.
bool karat_tensor_fits(const karat_tensor *tensor);

bool karat_lists_equal(const karat_list *a, const karat_list *b);

// KARAT_LIST(2, 3) is the karat_list [2, 3]. For C only.
#define KARAT_LIST(...) \
  ((karat_list){sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t), {__VA_ARGS__}})

#ifdef __cplusplus
}
#endif

#endif  // KARAT_OPS_H_
