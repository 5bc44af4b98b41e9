// Data on which every order of summation is exact, so that the bound is 0.
#include <math.h>

#include "conformance/families/product/operand.h"

#define SPARSE_TERMS 48
#define PERTURBED_TERMS 6

// Quicker than karat_draw_between(), for the millions of elements of a layer.
static int draw(karat_rng *rng, int low, int high) {
  return low + (int)((karat_rng_next(rng) >> 32) * (uint64_t)(high - low + 1) >> 32);
}

// A kernel may sum the codes of q4_0 before it takes 8 from them, so they count as larger.
static double weight_of(const karat_operand *side, int limit) {
  return side->scales && side->format == KARAT_Q4_0 ? 16 : (limit + 1) / 2.0;
}

// Lowers the limits until so many products add up to no more than `most`.
static double fit_limits(const karat_operand sides[2], int limits[2], double terms, double most) {
  for (;;) {
    const double product = weight_of(&sides[0], limits[0]) * weight_of(&sides[1], limits[1]);
    int *larger = &limits[limits[1] > limits[0]];
    if (product * terms <= most || *larger == 1) return product;
    *larger = *larger * 2 / 3;
  }
}

static void write_uniform(const karat_operand *side, int limit, int most_shift, int64_t one_in,
                          karat_rng *rng) {
  for (int64_t start = 0; start < side->count; start += side->block) {
    const int shift = side->scales ? draw(rng, 0, most_shift) : 0;
    for (int64_t i = start; i < start + side->block; i++)
      karat_put_whole(
          side, i, one_in == 1 || karat_one_in(rng, one_in) ? draw(rng, -limit, limit) : 0, shift);
  }
}

void karat_write_integers(const karat_operand sides[2], karat_rng *rng) {
  int limits[] = {sides[0].limit, sides[1].limit};
  (void)fit_limits(sides, limits, (double)(sides->length * sides->taps),
                   sides->block > 1 ? 0x1p19 : 0x1p21);
  for (int i = 0; i < 2; i++) write_uniform(&sides[i], limits[i], 2, 1, rng);
}

void karat_write_sparse(const karat_operand sides[2], karat_rng *rng) {
  write_uniform(&sides[0], 2, 0, 1 + sides->length * sides->taps / SPARSE_TERMS, rng);
  write_uniform(&sides[1], 3, 0, 1, rng);
}

// Term i is paired with term i + half. The first `raised` of each half are shifted.
typedef struct design {
  int64_t half, raised;
  int limits[2], shifts[2];
  int64_t thinning;  // One in so many pairs of a row is not 0.
} design;

static design design_for(const karat_operand sides[2], int bits) {
  const int64_t block = sides->block;
  design plan = {sides->length / block / 2 * block,
                 .limits = {MIN(sides[0].limit, 15), MIN(sides[1].limit, 15)}};
  const double terms = (double)(plan.half * sides->taps), goal = ldexp(1, bits),
               product = fit_limits(sides, plan.limits, terms, goal);
  plan.thinning = 1 + (int64_t)(product * terms / goal * 0.99);
  // What is left of the goal goes to as many as half of the terms, so that small ones follow them.
  const double room = (goal - product * terms) / (product * (double)(block * sides->taps));
  const int64_t blocks = MAX(plan.half / block / 2, 1);
  if (room < 2) return plan;
  const int shift =
      CLAMP(ilogb(room / (double)blocks) + 1, 1, MIN(ilogb(room), 2 * KARAT_MOST_SHIFT));
  plan.raised = MIN((int64_t)ldexp(room, -shift), blocks) * block;
  plan.shifts[0] = shift / 2;
  plan.shifts[1] = shift - shift / 2;
  return plan;
}

// A row's pairs have opposite signs, and a column's are equal but for a few.
static void write_pair(const karat_operand *side, karat_side which, const design *plan,
                       int64_t place, int64_t term, int sign, karat_rng *rng) {
  const bool raised = term < plan->raised;
  const int shift = raised ? plan->shifts[which] : 0;
  int value = draw(rng, 1, plan->limits[which]), partner = value;
  if (which == KARAT_ROW) {
    value = plan->thinning == 1 || karat_one_in(rng, plan->thinning) ? sign * value : 0;
    partner = -value;
  } else if (!raised) {
    partner -=
        draw(rng, 0, (int)MAX(plan->half * side->taps / plan->thinning / PERTURBED_TERMS, 1)) == 0;
  }
  karat_put_whole(side, place, value, shift);
  karat_put_whole(side, place + plan->half * side->pitch, partner, shift);
}

void karat_write_cancelling(const karat_operand sides[2], int bits, karat_rng *rng) {
  const design plan = design_for(sides, bits);
  if (plan.half == 0) {
    karat_write_integers(sides, rng);
    return;
  }
  for (karat_side which = KARAT_ROW; which <= KARAT_COLUMN; which++) {
    const karat_operand *side = &sides[which];
    for (int64_t run = 0; run * side->length * side->pitch < side->count; run++) {
      for (int64_t term = 0; term < side->length; term++) {
        if (term >= plan.half && term < 2 * plan.half) continue;
        for (int64_t i = 0; i < side->pitch; i++) {
          const int64_t place = (run * side->length + term) * side->pitch + i;
          if (term < plan.half) {
            write_pair(side, which, &plan, place, term, (run + i) % 2 ? -1 : 1, rng);
          } else {
            karat_put_whole(side, place, draw(rng, -2, 2), 0);  // It has no partner.
          }
        }
      }
    }
  }
}
