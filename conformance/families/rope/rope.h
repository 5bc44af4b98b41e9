// What the family's definition is made of.
#ifndef KARAT_CONFORMANCE_FAMILIES_ROPE_ROPE_H_
#define KARAT_CONFORMANCE_FAMILIES_ROPE_ROPE_H_

#include "conformance/generator/generated.h"

enum { KARAT_COS = 1, KARAT_SIN, KARAT_POSITIONS };

// data.c.
bool karat_fill_rope(karat_call *call, int input, const char *kind, karat_rng *rng);
void karat_mend_rope(karat_call *call);

// schedule.c.
void karat_list_ropes(karat_sink *sink);
void karat_list_large_ropes(karat_sink *sink);
void karat_list_huge_ropes(karat_sink *sink);
void karat_draw_rope(karat_sink *sink, karat_op op, karat_rng *rng);
void karat_draw_large_rope(karat_sink *sink, karat_op op, karat_rng *rng);

// bound.c, and the ways in which a kernel may have read the spec, as a set.
bool karat_rope_bound(karat_comparison *comparison);
enum {
  KARAT_OTHER_PAIRING = 1,
  KARAT_BACKWARDS = 2,
  KARAT_NEXT_POSITION = 4,
  KARAT_POSITIONS_IGNORED = 8,
  KARAT_FIRST_SEQUENCE = 16
};
void karat_judge_rope(karat_comparison *comparison, unsigned reading);

extern const karat_clue karat_rope_clues[];
extern const karat_convention karat_rope_conventions[];

#endif  // KARAT_CONFORMANCE_FAMILIES_ROPE_ROPE_H_
