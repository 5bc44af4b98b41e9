// One side of a product, for writing data whose sums are known in advance.
#ifndef KARAT_CONFORMANCE_FAMILIES_PRODUCT_OPERAND_H_
#define KARAT_CONFORMANCE_FAMILIES_PRODUCT_OPERAND_H_

#include "conformance/families/product/product.h"

// Its elements lie as [runs][length][pitch], and a sum goes along `length`. In a convolution that
// is the channels of one group, and a sum has `taps` such runs.
typedef struct karat_operand {
  karat_tensor *tensor, *scales;  // The second is NULL unless the first holds codes.
  karat_block_format format;
  int64_t count;  // Of elements, or of codes.
  int64_t length, pitch, taps;
  int64_t block;  // The elements that must share a shift.
  int limit;      // It holds every whole number up to this one, of either sign,
  int least;      // times 2^least and up to 2^KARAT_MOST_SHIFT times that.
  int zero_point;
} karat_operand;

#define KARAT_MOST_SHIFT 10

// For a call that has its inputs' data.
karat_operand karat_operand_of(const karat_product *product, karat_side side);

// Writes value * 2^(least + shift). Integers take no shift.
void karat_put_whole(const karat_operand *to, int64_t place, int value, int shift);

// Writes a code, or a block's scale, which is rounded to its type.
void karat_put_code(const karat_operand *to, int64_t place, float value);
void karat_put_scale(const karat_operand *to, int64_t block, float scale);

// whole_numbers.c. On each kind of data, every order of summation is exact.

// Numbers as large as that allows.
void karat_write_integers(const karat_operand sides[2], karat_rng *rng);

// A row has few that are not 0, so that even a sum in f16 is exact.
void karat_write_sparse(const karat_operand sides[2], karat_rng *rng);

// The first half of each sum climbs to about 2^bits, and the second half takes nearly all of that
// away. So a small output shows every bit that was lost on the way.
void karat_write_cancelling(const karat_operand sides[2], int bits, karat_rng *rng);

// oddities.c. Each changes a few values of inputs that have been written.
void karat_prune(const karat_product *product);
void karat_mask_rows(const karat_product *product);  // For a matmul that does not transpose a.
void karat_write_odd_scales(const karat_product *product, karat_rng *rng);
void karat_make_epilogue_plain(const karat_product *product);
void karat_write_odd_multipliers(const karat_product *product);
void karat_write_wrapping_bias(const karat_product *product, karat_rng *rng);

// patchwork.c. These too change inputs that have been written.
void karat_prune_two_of_four(const karat_product *product, const karat_operand *weights,
                             karat_rng *rng);
void karat_kill_blocks(const karat_operand *side, karat_rng *rng);
void karat_make_patchwork(const karat_product *product, const karat_operand sides[2],
                          karat_rng *rng);

#endif  // KARAT_CONFORMANCE_FAMILIES_PRODUCT_OPERAND_H_
