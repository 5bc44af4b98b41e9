// A case: a call, the rules that it tests, and how to make its inputs.
#ifndef KARAT_CONFORMANCE_CASES_CASE_H_
#define KARAT_CONFORMANCE_CASES_CASE_H_

#include <glib.h>
#include <inttypes.h>

#include "conformance/cases/calls.h"
#include "conformance/cases/values.h"
#include "conformance/wire/user_ops.h"

typedef enum karat_depth { KARAT_QUICK, KARAT_FULL } karat_depth;

// All but listed cases say so at the end of their id: /large, /every_NAME, /huge_tensor,
// /fresh_NUMBER, /fresh_large_NUMBER, /own_call or /shrunk_CHANGES.
typedef enum karat_origin {
  KARAT_LISTED,
  KARAT_LARGE,
  KARAT_ENUMERATED,
  KARAT_HUGE_CASE,
  KARAT_FRESH,
  KARAT_FRESH_LARGE,
  KARAT_OWN_CALL,
  KARAT_SHRUNK
} karat_origin;

#define KARAT_ALL_INPUTS UINT8_MAX
#define KARAT_ID_SIZE 512

typedef struct karat_huge_layout karat_huge_layout;

typedef struct karat_case karat_case;
struct karat_case {
  // OP/TYPE/..., made from everything that sets the case apart. It seeds the inputs, so an id means
  // the same call in every release.
  char id[KARAT_ID_SIZE];
  char rules[KARAT_TEXT_SIZE];  // Ids, separated by spaces.
  karat_depth depth;            // The least that includes it.
  karat_origin origin;
  bool long_loop;   // Its tensors are small, but a loop over its extents or its taps would hardly
                    // end.
  karat_call call;  // Without data.
  const karat_huge_layout *huge_layout;  // For a huge case: see huge.h.

  // Changes the inputs of `call`, which hold random bits by then. May be NULL.
  void (*fill)(const karat_case *self, karat_call *call, karat_rng *rng);
  const void *recipe;  // For `fill`.
  // Brings indices back into range once the inputs have been filled, cropped or mixed, since no
  // port is to get one that is not. It leaves a valid call as it is. May be NULL.
  void (*mend)(karat_call *call);

  // GEN-8: the call that is made just before, at the same addresses. By default that is this one
  // with other data, from `earlier_recipe` if there is one.
  const karat_case *earlier;
  const void *earlier_recipe;
  // A bit for each input that is to have other data in that call, however large the case is. Unless
  // that is KARAT_ALL_INPUTS, a long input differs only in its middle third.
  uint8_t changed_inputs;

  // GEN-12: a bit for each input whose first dimension is the batch, as the output's is. If there
  // is any, parts of the batch are also run by themselves.
  uint8_t batched_inputs;

  // Its data is alike throughout, so that a costly bound need only judge where the result is worst.
  bool even_data;
  bool quick_fill;  // `fill` writes all of every input, so that they need no random bits first.

  // In bytes from an aligned address. Unless the case is about them, they come from the id.
  bool has_offsets;
  uint8_t source_offset, destination_offset;
  uint8_t offset_inputs;  // A bit for the one input that has the source's offset, or 0 for all.
  uint8_t shared_input;   // Unless it is 0, this input lies on the one before in one placement.
  bool one_guard;         // It is long and one of many, and is run beside a guard on one side only.
  uint8_t threads;        // One of the numbers to run it with, if the case is about that.
  bool timed;             // A benchmark: it has one placement, with those offsets and threads.
};

void karat_case_init(karat_case *self, karat_op op);
void karat_case_input(karat_case *self, int index, karat_dtype dtype, karat_list shape);
void karat_case_offsets(karat_case *self, int source, int destination);
void karat_case_tests(karat_case *self, const char *rules);
bool karat_case_names(const karat_case *self, const char *rule);

// A list for an id, such as "2x3" or "1,-1": "none" if it is empty, and "min" and "max" for the
// ends of int64_t. The text lives until the end of the statement.
typedef struct karat_text {
  char text[KARAT_TEXT_SIZE];
} karat_text;
karat_text karat_join(karat_list list, const char *separator);
#define KARAT_DIMS(list) karat_join(list, "x").text
#define KARAT_ITEMS(list) karat_join(list, ",").text

// A type of each element size, for KARAT_EACH. Random bits in the float types hold signalling NaNs.
#define KARAT_SIZED_TYPES KARAT_U8, KARAT_F16, KARAT_F32, KARAT_F64

// for (int64_t NAME : values), which C lacks.
#define KARAT_EACH(name, ...)                                                                 \
  for (int64_t name##_values[] = {__VA_ARGS__, 0}, name##_index = 0, name = name##_values[0]; \
       name##_index + 1 < (int64_t)G_N_ELEMENTS(name##_values);                               \
       (name) = name##_values[++name##_index])

// The case's call with its inputs, which karat_call_release() frees along with any outputs.
void karat_case_build(const karat_case *self, karat_call *call);
void karat_case_build_earlier(const karat_case *self, karat_call *call);
void karat_call_release(karat_call *call);

// Of all the inputs of a call that has been planned or built.
size_t karat_input_bytes(const karat_call *call);

#endif  // KARAT_CONFORMANCE_CASES_CASE_H_
