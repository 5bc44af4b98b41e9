// Prints the table of telling pairs in conformance/families/random/fill_cases.c: for each constant
// of RAND-7 to RAND-9, uniforms whose normals change if it is one ULP larger, and others if it is
// smaller. Random uniforms do not do that for a polynomial's highest terms, whose last bits show as
// rarely as once in 10^10. Each step of a polynomial is monotonic, so a pair shows larger errors
// too.
#include <glib.h>
#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "reference/numerics/coefficients.h"

enum { LOG, SIN, COS, LN2, TWO_OVER_PI, HALF_PI, TWO_PI, HEAD_ONE, TABLE_COUNT };
enum { BATCH = 256, SIEVE_STEPS = 12, PARTNERS = 64 };

// The constants of either type, held as doubles.
typedef struct constants {
  bool single;
  int counts[TABLE_COUNT];
  double tables[TABLE_COUNT][G_N_ELEMENTS(karat_log_f64_terms)];
} constants;

// The uniforms are u and v times 2^-23, or 2^-52.
typedef struct pair {
  int64_t u, v;
} pair;

static int64_t one_in(const constants *in) { return INT64_C(1) << (in->single ? 23 : 52); }
static double rounded(const constants *in, double x) { return in->single ? (float)x : x; }
static double fused(const constants *in, double a, double b, double c) {
  return in->single ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c);
}

static double poly(const constants *in, int table, double x) {
  double sum = in->tables[table][0];
  for (int i = 1; i < in->counts[table]; i++) sum = fused(in, sum, x, in->tables[table][i]);
  return sum;
}

// RAND-7 and RAND-8. The reference cannot serve here, since its constants are fixed.
static double radius_of(const constants *in, int64_t u) {
  int e;
  double m = frexp(fmax((double)u / (double)one_in(in), rounded(in, 1e-7)), &e);
  if (m < rounded(in, sqrt(0.5))) m *= 2, e--;
  const double f = m - 1, *ln2 = in->tables[LN2];
  const double tail = fused(in, poly(in, LOG, f), f * f, e * ln2[1]);
  return rounded(in, sqrt(-2 * rounded(in, fused(in, e, ln2[0], f) + tail)));
}

// RAND-7 and RAND-9, without the signs.
static void sincos_of(const constants *in, int64_t v, double both[2]) {
  const double turns = (double)v / (double)one_in(in), shift = 1.5 * (double)one_in(in);
  const double *two_pi = in->tables[TWO_PI], *half_pi = in->tables[HALF_PI];
  const double angle = fused(in, turns, two_pi[0], turns * two_pi[1]);
  const double k = fused(in, angle, in->tables[TWO_OVER_PI][0], shift) - shift;
  const double a = fused(in, -k, half_pi[0], angle), r = fused(in, -k, half_pi[1], a);
  const double low = fused(in, -k, half_pi[2], fused(in, -k, half_pi[1], a - r));
  const double z = rounded(in, r * r), head = fused(in, -r / 2, r, in->tables[HEAD_ONE][0]);
  const double rest = fused(in, -r, low, fused(in, -r / 2, r, 1 - head));
  const double s = rounded(in, r + fused(in, r * z, poly(in, SIN, z), low));
  const double c = rounded(in, head + fused(in, z * z, poly(in, COS, z), rest));
  both[0] = fabs((int)k % 2 ? c : s);
  both[1] = fabs((int)k % 2 ? s : c);
}

static bool tells(const constants *right, const constants *wrong, pair uniforms) {
  double ours[2], theirs[2];
  sincos_of(right, uniforms.v, ours);
  sincos_of(wrong, uniforms.v, theirs);
  const double our_radius = radius_of(right, uniforms.u);
  const double their_radius = radius_of(wrong, uniforms.u);
  return rounded(right, ours[0] * our_radius) != rounded(right, theirs[0] * their_radius) ||
         rounded(right, ours[1] * our_radius) != rounded(right, theirs[1] * their_radius);
}

// Whether this table's function differs at x, and a partner for x then shows that in a normal.
static bool try_input(const constants *right, const constants *wrong, int table, int64_t x,
                      pair *found) {
  if (table == LOG || table == LN2) {
    *found = (pair){x, 0};  // The cosine is 1.
    return radius_of(right, x) != radius_of(wrong, x);
  }
  double ours[2], theirs[2];
  sincos_of(right, x, ours);
  sincos_of(wrong, x, theirs);
  if (ours[0] == theirs[0] && ours[1] == theirs[1]) return false;
  for (int64_t i = 0; i < PARTNERS; i++) {
    *found = (pair){one_in(right) / 2 + one_in(right) / 2 / PARTNERS * i, x};
    if (tells(right, wrong, *found)) return true;
  }
  g_error("no radius shows the difference at %#" PRIx64 ": raise PARTNERS", x);
}

// Walks down from the end of the polynomial's range, where its high terms weigh most. Nearly all
// differences vanish within its first steps, which a vectorised sieve finds out quickly.
static void search_f64(const constants *right, const constants *wrong, int table, int term,
                       pair *found) {
  double ours[SIEVE_STEPS] = {0}, theirs[SIEVE_STEPS] = {0};
  const int steps = MIN(SIEVE_STEPS, right->counts[table]);
  memcpy(ours + SIEVE_STEPS - steps, right->tables[table], steps * sizeof(double));
  memcpy(theirs + SIEVE_STEPS - steps, wrong->tables[table], steps * sizeof(double));
  const int stride = 1009;
  const double two_pi = right->tables[TWO_PI][0];
  for (int64_t top = (int64_t)((table == LOG ? 0.7071 : 0.12499) * 0x1p52);;
       top -= (int64_t)BATCH * stride) {
    double gaps[BATCH];
    int64_t hits = term >= SIEVE_STEPS;
    for (int i = 0; i < BATCH; i++) {
      const double uniform = ((double)top - i * stride) * 0x1p-52, angle = uniform * two_pi;
      const double x = table == LOG ? 2 * uniform - 1 : angle * angle;
      double a = ours[0], b = theirs[0];
#pragma GCC unroll 16
      for (int step = 1; step < SIEVE_STEPS; step++)
        a = fma(a, x, ours[step]), b = fma(b, x, theirs[step]);
      gaps[i] = a - b;
      hits |= a != b;
    }
    for (int64_t i = 0; hits && i < BATCH; i++) {
      if (gaps[i] == 0 && term < SIEVE_STEPS) continue;
      if (try_input(right, wrong, table, top - i * stride, found)) return;
    }
  }
}

static bool search(const constants *right, const constants *wrong, int table, int term,
                   pair *found) {
  if (!right->single && table == TWO_OVER_PI) {
    // It only picks the quadrant, and one ULP moves the ends of those by less than two uniforms.
    for (int64_t eighth = 1; eighth < 8; eighth += 2) {
      for (int64_t step = -16; step <= 16; step++) {
        if (try_input(right, wrong, table, eighth * (one_in(right) / 8) + step, found)) return true;
      }
    }
    return false;
  }
  if (!right->single) {
    search_f64(right, wrong, table, term, found);
    return true;
  }
  for (int64_t x = one_in(right) - 1; x >= 0; x--) {
    if (try_input(right, wrong, table, x, found)) return true;
  }
  return false;
}

// In f64 the other constants show either at once, or less often than once in 10^11.
static bool is_in_reach(const constants *in, int table, int term) {
  return in->single || table == LOG || table == TWO_OVER_PI || (table == SIN && term >= 2) ||
         (table == COS && term >= 1);
}

static void print_pairs(const constants *right) {
  static const char *const names[] = {"LOG",         "SIN",     "COS",  "LN2",
                                      "TWO_OVER_PI", "HALF_PI", "2 pi", "head's 1"};
  g_autoptr(GArray) pairs = g_array_new(false, false, sizeof(pair));
  printf("%s:\n", right->single ? "f32" : "f64");
  for (int table = 0; table < TABLE_COUNT; table++) {
    for (int change = 0; change < 2 * right->counts[table]; change++) {
      if (!is_in_reach(right, table, change / 2)) continue;
      constants wrong = *right;
      double *term = &wrong.tables[table][change / 2];
      const float towards = change % 2 ? -INFINITY : INFINITY;
      *term = right->single ? nextafterf((float)*term, towards) : nextafter(*term, towards);

      bool told = false;
      for (guint i = 0; i < pairs->len; i++)
        told |= tells(right, &wrong, g_array_index(pairs, pair, i));
      pair found;
      if (told) continue;
      if (search(right, &wrong, table, change / 2, &found)) {
        g_array_append_val(pairs, found);
        printf("{%#" PRIx64 ", %#" PRIx64 "},\n", found.u, found.v);
      } else {
        printf("// No pair tells %s[%d] from %a.\n", names[table], change / 2, *term);
      }
      (void)fflush(stdout);
    }
  }
}

#define LOAD(in, table, terms)                     \
  for (size_t i = 0; i < G_N_ELEMENTS(terms); i++) \
  (in).tables[table][(in).counts[table]++] = (terms)[i]

int main(void) {
  constants f32 = {true,
                   {[TWO_PI] = 2, [HEAD_ONE] = 1},
                   {[TWO_PI] = {0x1.921fb6p+2, -0x1.777a5cp-23}, [HEAD_ONE] = {1}}};
  LOAD(f32, LOG, karat_log_f32_terms);
  LOAD(f32, SIN, karat_sin_f32_terms);
  LOAD(f32, COS, karat_cos_f32_terms);
  LOAD(f32, LN2, karat_ln2_f32_terms);
  LOAD(f32, TWO_OVER_PI, karat_two_over_pi_f32_terms);
  LOAD(f32, HALF_PI, karat_half_pi_f32_terms);
  print_pairs(&f32);

  constants f64 = {false, {0}, {[TWO_PI] = {0x1.921fb54442d18p+2}, [HEAD_ONE] = {1}}};
  LOAD(f64, LOG, karat_log_f64_terms);
  LOAD(f64, SIN, karat_sin_f64_terms);
  LOAD(f64, COS, karat_cos_f64_terms);
  LOAD(f64, LN2, karat_ln2_f64_terms);
  LOAD(f64, TWO_OVER_PI, karat_two_over_pi_f64_terms);
  LOAD(f64, HALF_PI, karat_half_pi_f64_terms);
  print_pairs(&f64);
  return 0;
}
