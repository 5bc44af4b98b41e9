// Cases with a tensor near 2^31 or 2^32 elements or bytes (K1). Only the worker ever holds one.
//
// In a **thin** case the huge inputs are zeros but for the few elements that the call selects, and
// the outputs are small. A **cut** case falls into pieces along one axis, each of which is a small
// call of its own.
#ifndef KARAT_CONFORMANCE_CASES_HUGE_H_
#define KARAT_CONFORMANCE_CASES_HUGE_H_

#include "conformance/cases/case.h"
#include "conformance/wire/messages.h"

// What the tensors of a listed case may take together.
#define KARAT_HUGE_CASE_BYTES 12e9

// Piece n of a tensor is `step` + `overlap` long from n * `step` on; the last one is what remains.
typedef struct karat_cut {
  int axis;
  int64_t step, overlap;  // A tensor whose step is 0 is not cut.
} karat_cut;

struct karat_huge_layout {
  // For a thin case: adds the indices of the elements that the call selects.
  void (*touch)(const karat_call *planned, GArray *places);
  // Where it is not just the first input that is thin: a bit for each that is, and what writes the
  // others before `touch`.
  uint8_t thin_inputs;
  void (*fill_rest)(karat_call *planned, karat_rng *rng);

  karat_cut inputs[KARAT_MAX_INPUTS], outputs[KARAT_MAX_TENSORS];
  // Makes the rest of a piece's call, given where its output starts and how long it is. Optional.
  // It may touch data only if no input is cut.
  void (*adjust)(karat_call *piece, int64_t start, int64_t length);
  // Writes the optional outputs, which are small. Without it they are not asked for.
  void (*finish)(karat_call *whole);

  // For indices, or for the bits of f32: each piece adds `rise` to its first column, and the
  // whole's last element is `last`.
  int64_t rise;
  bool has_last;
  int64_t last;
};

// A size of a tensor, in elements, just under or just over a limit.
typedef struct karat_size_limit {
  int64_t limit;
  bool over;
} karat_size_limit;

// Both sides of 2^31 and 2^32 in bytes and in elements, in ascending order. Returns their number.
int karat_size_limits_of(karat_dtype dtype, karat_size_limit limits[8]);

// How many rows of this size come nearest to the limit from below, or pass it by a few.
int64_t karat_rows_at(karat_size_limit limit, int64_t row_size);

// The memory that a case's tensors take. It must have sound parameters.
double karat_huge_bytes(const karat_case *huge);

// Makes the case a huge one. False if it would take too much memory to be listed.
bool karat_case_make_huge(karat_case *self, const karat_huge_layout *layout);

// The whole call, planned, and without data for a huge tensor.
void karat_huge_build(const karat_case *huge, karat_request *request);
void karat_request_release(karat_request *request);

// A thin case has one piece, which is all of it.
int64_t karat_piece_count(const karat_huge_layout *layout, const karat_call *whole);

// A piece's call with its inputs, for karat_call_release() to free. False if memory runs out.
bool karat_piece_build(const karat_huge_layout *layout, const karat_request *whole, int64_t number,
                       karat_call *piece);

// Where a piece of a cut tensor lies in the whole.
karat_window_request karat_piece_window(const karat_tensor *whole, karat_cut cut, int64_t number,
                                        int64_t count);

#endif  // KARAT_CONFORMANCE_CASES_HUGE_H_
