#include "accelerated/opencl/preamble.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "accelerated/opencl/device.h"
#include "accelerated/opencl/families.h"
#include "reference/numerics/coefficients.h"
#include "reference/random/constants.h"
#include "reference/slice/selection.h"
#include "reference/winograd/matrices.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

static void define(FILE *text, const char *name, int64_t value, const char *suffix) {
  (void)fprintf(text, "#define %s %" PRId64 "%s\n", name, value, suffix);
}
#define PASS_ON(text, name, suffix) define(text, #name, name, suffix)

// Rounds to the type, in which no constant is subnormal. The digits are whole, since printf's point
// depends on the locale.
static void print_real(FILE *text, double value, karat_dtype dtype) {
  const int bits = dtype == KARAT_F64 ? 53 : dtype == KARAT_F16 ? 11 : 24;
  int exponent;
  const double significand = round(ldexp(frexp(value, &exponent), bits));
  (void)fprintf(text, "%s0x%" PRIx64 "p%d%s,", significand < 0 ? "-" : "",
                (uint64_t)fabs(significand), exponent - bits, dtype == KARAT_F64 ? "" : "f");
}

static void define_terms(FILE *text, const char *name, karat_dtype dtype, const float *f32,
                         size_t f32_count, const double *f64, size_t f64_count) {
  const bool wide = dtype == KARAT_F64;
  (void)fprintf(text, "#define %s {", name);
  for (size_t i = 0; i < (wide ? f64_count : f32_count); i++)
    print_real(text, wide ? f64[i] : f32[i], wide ? KARAT_F64 : KARAT_F32);
  (void)fprintf(text, "}\n");
}
#define DEFINE_TERMS(text, name, dtype, stem)                                                  \
  define_terms(text, name, dtype, stem##_f32_terms, COUNT(stem##_f32_terms), stem##_f64_terms, \
               COUNT(stem##_f64_terms))

// RAND-1, and RAND-9 to RAND-11.
static void define_random(FILE *text, karat_dtype dtype) {
  PASS_ON(text, KARAT_PHILOX_ROUNDS, "");
  PASS_ON(text, KARAT_PHILOX_MULTIPLIER_0, "u");
  PASS_ON(text, KARAT_PHILOX_MULTIPLIER_1, "u");
  PASS_ON(text, KARAT_PHILOX_KEY_STEP_0, "u");
  PASS_ON(text, KARAT_PHILOX_KEY_STEP_1, "u");
  PASS_ON(text, KARAT_RESERVED_PER_VALUE, "");
  DEFINE_TERMS(text, "TWO_OVER_PI_TERMS", dtype, karat_two_over_pi);
  DEFINE_TERMS(text, "HALF_PI_TERMS", dtype, karat_half_pi);
  DEFINE_TERMS(text, "SIN_TERMS", dtype, karat_sin);
  DEFINE_TERMS(text, "COS_TERMS", dtype, karat_cos);
}

#define DEFINE_F32_TERMS(text, name, terms) \
  define_terms(text, name, KARAT_F32, terms, COUNT(terms), NULL, 0)

// For the programs that take their types as arguments.
static void define_layers(FILE *text) {
  define(text, "KHR_DOT_PRODUCT", karat_opencl_opened()->khr_dot_product, "");
  define(text, "ARM_DOT_PRODUCT", karat_opencl_opened()->arm_dot_product, "");
  PASS_ON(text, KARAT_I32, "");
  PASS_ON(text, KARAT_I8, "");
  PASS_ON(text, KARAT_F8_E4M3, "");
  PASS_ON(text, KARAT_F8_E5M2, "");
  PASS_ON(text, KARAT_F8_E8M0, "");
  PASS_ON(text, KARAT_F8_E4M3FNUZ, "");
  PASS_ON(text, KARAT_F8_E5M2FNUZ, "");
  PASS_ON(text, KARAT_DTYPE_COUNT, "");
  PASS_ON(text, KARAT_SCALE_CEIL, "");
  PASS_ON(text, KARAT_SCALE_EVEN, "");
  PASS_ON(text, KARAT_SCALE_RCEIL, "");
  PASS_ON(text, KARAT_ROUNDING_FLOAT, "");
  PASS_ON(text, KARAT_ROUNDING_SINGLE, "");
  PASS_ON(text, KARAT_GELU, "");
  PASS_ON(text, KARAT_SILU, "");
  PASS_ON(text, KARAT_CAUSAL_NONE, "");
  PASS_ON(text, KARAT_CAUSAL_BOTTOM_RIGHT, "");
  DEFINE_F32_TERMS(text, "LOG2E_TERMS", karat_log2e_f32_terms);
  DEFINE_F32_TERMS(text, "EXP2_TERMS", karat_exp2_f32_terms);
  DEFINE_F32_TERMS(text, "TAIL_TERMS", karat_tail_f32_terms);
  DEFINE_F32_TERMS(text, "CUBIC_TERMS", karat_cubic_f32_terms);
}

// WINO-2. No entry lies near a tie.
static void define_matrix(FILE *text, const char *name, karat_dtype dtype, int rows, int columns,
                          const double entries[rows][columns]) {
  (void)fprintf(text, "#define %s {", name);
  for (int row = 0; row < rows; row++) {
    (void)fprintf(text, "{");
    for (int column = 0; column < columns; column++) print_real(text, entries[row][column], dtype);
    (void)fprintf(text, "},");
  }
  (void)fprintf(text, "}\n");
}

char *karat_opencl_preamble(karat_family family, karat_dtype dtype, bool native_half) {
  char *preamble = NULL;
  size_t size = 0;
  FILE *text = open_memstream(&preamble, &size);
  if (!text) return NULL;
  define(text, "F32", KARAT_F32, "");
  define(text, "F16", KARAT_F16, "");
  define(text, "BF16", KARAT_BF16, "");
  define(text, "F64", KARAT_F64, "");
  define(text, "TYPE", dtype, "");
  PASS_ON(text, KARAT_MAX_RANK, "");
  PASS_ON(text, KARAT_SLICE_MAX_RANK, "");
  DEFINE_TERMS(text, "LN2_TERMS", dtype, karat_ln2);
  DEFINE_TERMS(text, "LOG_TERMS", dtype, karat_log);
  if (karat_is_layer(family)) define_layers(text);
  if (family == KARAT_FAMILY_RANDOM) define_random(text, dtype);
  if (family == KARAT_FAMILY_WINOGRAD) {
    define(text, "NATIVE_HALF", native_half, "");
    define_matrix(text, "B_ENTRIES", dtype, 6, 6, karat_winograd_b);
    define_matrix(text, "A_ENTRIES", dtype, 4, 6, karat_winograd_a);
    define_matrix(text, "G_ENTRIES", KARAT_F32, 6, 3, karat_winograd_g);
  }
  const bool written = !ferror(text);
  if (fclose(text) == 0 && written) return preamble;
  free(preamble);
  return NULL;
}
