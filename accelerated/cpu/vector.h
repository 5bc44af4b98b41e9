// The primitives that each port supplies, and what they must do. A mask has all bits of a lane set,
// or none.
#ifndef KARAT_ACCELERATED_CPU_VECTOR_H_
#define KARAT_ACCELERATED_CPU_VECTOR_H_

#include "accelerated/cpu/lanes.h"

// Each also defines `term`, the type in which integers are multiplied; and KEEP_ORDER(sum), for
// after each step of several chains that take turns.
#ifdef __aarch64__
#include "accelerated/neon/primitives.h"
#else
#include "accelerated/x86/primitives.h"
#include "accelerated/x86/terms.h"
#endif

// NOLINTBEGIN(readability-redundant-declaration)

// Memory. The partial forms take any count up to a whole vector's, and missing lanes load as zeros.

static inline floats load(const void *from);
static inline void store(void *to, floats lanes);
static inline words load_bytes(const void *from, int64_t bytes);
static inline void store_bytes(void *to, int64_t bytes, words lanes);
// A byte for each lane: with its sign, or as the high half of 16 bits.
static inline ints load_signed_bytes(const void *from, int64_t count);
static inline halves load_high_bytes(const void *from, int64_t count);
static inline void store_low_bytes(void *to, int64_t count, ints lanes);
// Four bits for each lane, as QUANT-4 orders them. A loaded lane has other bits above its own.
static inline words load_nibbles(const void *from, int64_t count);
static inline void store_nibbles(void *to, ints lanes);
// Four words from this byte of each line. Lane i of `columns[w]` is word w of line i.
static inline void load_transposed(const char *const lines[LANES], int64_t at, floats columns[4]);

// Arithmetic.

static inline floats splat(float value);
static inline floats fused(floats a, floats b, floats c);
static inline doubles fused_doubles(doubles a, doubles b, doubles c);
static inline float square_root(float value);
// Where `a` is a quiet NaN, these give `b`, which must not be one.
static inline floats higher(floats a, floats b);
static inline floats lower(floats a, floats b);
static inline floats limited(floats lanes, float lowest, float highest);  // A NaN stays one.
static inline words most(words a, words b);
static inline words least(words a, words b);
// The end of NORM-2's tree; the largest of lanes that are not NaNs; and the largest, in every lane.
static inline float add_lanes(floats lanes);
static inline float highest_lane(floats lanes);
static inline words most_of_lanes(words lanes);

// Masks. `only` and `unless` make the other lanes +0.

static inline floats blend(ints wanted, floats a, floats b);
static inline floats by_sign(ints sign, floats negative, floats other);
static inline floats only(ints wanted, floats lanes);
static inline floats unless(ints unwanted, floats lanes);
static inline uint32_t sign_bits(ints lanes);

// Conversions.

static inline words nearest_whole(floats lanes);  // Ties to even. A NaN gives 0 or 2^31.
static inline floats from_f16(halves bits);
static inline halves to_f16(floats lanes);
static inline words extend_halves(halves bits);
static inline doubles doubles_of_floats(halves bits);
static inline doubles doubles_of_ints(halves bits);
static inline floats widen_e2m1(words codes);  // Of the low four bits of each lane.

// Shuffles.

static inline halves low_half(words lanes);
static inline halves high_half(words lanes);
static inline words join_halves(halves low, halves high);
static inline words split_halves(words lanes);  // The low 16 bits of all lanes, and then the high.
static inline floats swap_neighbours(floats lanes);
static inline floats repeat_each(floats lanes);  // The first half of the lanes, each twice.

// Products of integers. A word holds several terms, and each lane of a sum gets their dot product.

#define TERMS_PER_WORD ((int64_t)(4 / sizeof(term)))

// An i8 or u8 of `a`, or of an image, less its zero point is its term plus this. Weights are their
// own terms, and are the second factor of add_dots().
static inline int32_t term_offset(karat_dtype type, int32_t zero_point);
// A vector of terms from up to that many bytes; and a term for each lane, with zeros above it.
static inline words load_terms(karat_dtype type, const void *from, int64_t count,
                               int32_t zero_point);
static inline words load_single_terms(const void *from);
// Four i8 in a lane make sizeof(term) words of terms.
static inline words terms_of(words bytes, int which);
static inline words add_dots(words sum, words a, words b);
#ifndef KARAT_VNNI  // These are for strips, which that build leaves out.
// The same with terms_of(bytes, which). Its sum is settled before it reaches 2^23.
static inline words add_byte_dots(words sum, words terms, words bytes, int which);
static inline ints settle_byte_dots(words sum);
// The same with four i8 and four bytes below 16. Its sum is settled after at most eight steps.
static inline words add_nibble_dots(words sum, words bytes, words nibbles);
static inline ints settle_nibble_dots(words sum);
#endif

// NOLINTEND(readability-redundant-declaration)

#endif  // KARAT_ACCELERATED_CPU_VECTOR_H_
