// What the files of the casts and block formats share.
#ifndef KARAT_CONFORMANCE_FAMILIES_QUANT_QUANT_H_
#define KARAT_CONFORMANCE_FAMILIES_QUANT_QUANT_H_

#include "conformance/generator/generated.h"
#include "reference/quant/codes.h"

// The kinds of data of each operation.
bool karat_fill_cast(karat_call *call, int input, const char *kind, karat_rng *rng);
bool karat_fill_quantize(karat_call *call, int input, const char *kind, karat_rng *rng);
bool karat_fill_dequantize(karat_call *call, int input, const char *kind, karat_rng *rng);

// lists.c: the cases that no declaration describes.
void karat_list_quant(karat_sink *sink);
void karat_list_large_quant(karat_sink *sink);
void karat_list_huge_quant(karat_sink *sink);

// bound.c.
bool karat_quantize_bound(karat_comparison *comparison);
void karat_dequantize_truth(const karat_call *planned, int output, bool flushes, double *value,
                            double *error);

// One block of a call of quantize.
typedef struct karat_quant_block {
  int64_t number, start, end;
  double extreme;  // QUANT-5's m.
  bool has_subnormal;
} karat_quant_block;

karat_quant_block karat_quant_block_at(const karat_call *call, int64_t number);

// An element over its block's scale, in exact arithmetic. `scales` may be the port's.
double karat_true_quotient(const karat_call *call, const karat_tensor *scales,
                           const karat_quant_block *block, int64_t element);

extern const karat_clue karat_quant_clues[];
extern const karat_convention karat_quant_conventions[];

#endif  // KARAT_CONFORMANCE_FAMILIES_QUANT_QUANT_H_
