// The true result of one query in float64, with the errors that docs/spec/bounds.md allows it.
#ifndef KARAT_CONFORMANCE_FAMILIES_ATTENTION_TRUTH_H_
#define KARAT_CONFORMANCE_FAMILIES_ATTENTION_TRUTH_H_

#include "conformance/judge/narrowing.h"
#include "reference/attention/sequences.h"

#define KARAT_LANES 8  // Rows are padded to whole vectors.

// Half of those lanes. Compilers make poor vector code of the two innermost loops without this.
typedef double karat_doubles __attribute__((vector_size(4 * sizeof(double))));
typedef int64_t karat_words __attribute__((vector_size(4 * sizeof(int64_t))));
#define KARAT_WIDEN(x) ((karat_doubles){(x)[0], (x)[1], (x)[2], (x)[3]})
#define KARAT_MAGNITUDES(x) ((karat_doubles)((karat_words)(x)&INT64_MAX))

// The ways in which a kernel may have read the spec, as a set.
enum {
  KARAT_TOP_LEFT = 1 << 0,
  KARAT_BOTTOM_RIGHT = 1 << 1,
  KARAT_RIGHT_OF_PADDING = 1 << 2,
  KARAT_NEXT_KEY = 1 << 3,
  KARAT_NOT_OWN_KEY = 1 << 4,
  KARAT_LONGER_WINDOW = 1 << 5,
  KARAT_SHORTER_WINDOW = 1 << 6,
  KARAT_NO_WINDOW = 1 << 7,
  KARAT_NOT_CAUSAL = 1 << 8,
  KARAT_TILED_HEADS = 1 << 9,
  KARAT_DEFAULT_SCALE = 1 << 10,
  KARAT_NO_SOFTCAP = 1 << 11,
  KARAT_MASK_BEFORE_CAP = 1 << 12,
  KARAT_SCALED_SINKS = 1 << 13,
  KARAT_NO_SINKS = 1 << 14,
  KARAT_LSE_IN_BASE_2 = 1 << 15,
  KARAT_EMPTY_IS_NAN = 1 << 16,
  KARAT_EMPTY_IS_MEAN = 1 << 17,
  KARAT_PADDING_LEAKS = 1 << 18,
  KARAT_EMPTY_LSE_IS_ZERO = 1 << 19,
  KARAT_LOWEST_MASK_HIDES = 1 << 20
};

// What a comparison allows a kernel's arithmetic.
typedef struct karat_arithmetic {
  double roundoff;   // Of one addition.
  double step_cost;  // In those, for each term of a sum: matrix units cut off several addends.
  double storage;    // Of rounding a probability.
  double underflow;  // The most that a small probability loses.
  double query_share, key_share, value_share;  // That a factor may lose.
  double exp_error, tanh_error;
  double flushed;  // The most that a subnormal input loses.
  // The most that a key or a value loses if it is scaled, and then too small for the storage type.
  double key_floor, value_floor;
} karat_arithmetic;

karat_arithmetic karat_arithmetic_of(const karat_comparison *comparison,
                                     const karat_attention *call);

// One head of a sequence's keys and values, widened. What is not finite has become 0.
typedef struct karat_head {
  int64_t count, depth, value_depth;  // The depths are padded.
  float *keys, *values;
  float *key_sizes;  // The sum of each key's magnitudes, which is not finite if an element is not.
  float *twins;      // For each key, how many others have both its bits and those of its value.
  GArray *specials;  // Of karat_special.
  double largest_value;
} karat_head;

typedef struct karat_special {
  int64_t key, column;
  bool is_nan;
} karat_special;

void karat_read_head(const karat_attention *call, karat_sequence sequence, int64_t key_head,
                     karat_head *head);
void karat_head_clear(karat_head *head);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(karat_head, karat_head_clear)

// One key of one query. Until the query has been weighed, the errors are those of the score.
typedef struct karat_weight {
  double score, weight;
  double worst, usual;  // The errors of its term, for a value of 1.
  double lost;          // The part of those that all small keys may lose alike.
} karat_weight;

typedef enum karat_row_state {
  KARAT_ORDINARY,
  KARAT_EMPTY,     // No key takes part.
  KARAT_BLURRED,   // The weights are too uncertain for a bound.
  KARAT_WILD,      // Kernels differ in what overflows.
  KARAT_UNDEFINED  // A score is a NaN.
} karat_row_state;

typedef struct karat_softmax {
  karat_row_state state;
  karat_key_range seen;
  karat_weight *of;           // For each key of the head. Only those that are seen are written.
  float *query;               // Room for the padded depth.
  bool meets_hidden_special;  // A key that it does not see, or that is masked, is not finite.
  double lse, lse_error;
  double worst_gain, usual_gain;  // The relative errors that all of its outputs share.
  double accumulation;            // The usual error, as a share of a partial sum.
  double drift_share;             // Of the keys' usual errors, which need not cancel.
} karat_softmax;

void karat_weigh_keys(const karat_attention *call, const karat_arithmetic *allowed,
                      const karat_head *head, karat_query query, unsigned reading,
                      karat_softmax *row);

// Outputs before `v_scale`.
typedef struct karat_means {
  double value[KARAT_LANES], worst[KARAT_LANES], random[KARAT_LANES], drift[KARAT_LANES];
} karat_means;

karat_means karat_means_of(const karat_head *head, const karat_softmax *row, int64_t first_column);

#endif  // KARAT_CONFORMANCE_FAMILIES_ATTENTION_TRUTH_H_
