// A case of a Philox fill, described by where its stream starts.
#ifndef KARAT_CONFORMANCE_FAMILIES_RANDOM_RECIPE_H_
#define KARAT_CONFORMANCE_FAMILIES_RANDOM_RECIPE_H_

#include "conformance/families/random/family.h"
#include "reference/random/philox.h"

// How a fill's key and counter are chosen. What this leaves alone stays random.
typedef struct karat_fill_state {
  bool has_key;
  uint64_t key;
  // The counter is 2^boundary + distance, with random bits above the boundary.
  int boundary;
  int64_t distance;
  // Or the counter is the one that gives `block` to group number `group`.
  bool has_block;
  karat_block block;
  int64_t group;
} karat_fill_state;

// All but the shape. A ranged integer gets a range that is no power of two.
karat_case karat_fill_case(karat_op op, karat_dtype dtype);

// Hands that case of each operation, in each of its types, to a list.
void karat_for_each_fill(karat_sink *sink, void (*list)(karat_sink *sink, karat_case fill));

// Changes the key and the counter of a call that has them.
void karat_set_fill_state(const karat_fill_state *how, karat_call *call);

// Any keys and counters.
karat_case karat_blocks_case(int64_t rows);

// `state` names `how` in the id.
void karat_emit_fill(karat_sink *sink, karat_case fill, karat_list shape, karat_fill_state how,
                     const char *state);

// A fill in which this group comes from this block.
void karat_emit_fill_with_block(karat_sink *sink, karat_case fill, karat_block block,
                                int64_t group);

// A fill whose counter reaches a multiple of 2^boundary after `distance` blocks.
void karat_emit_fill_near_carry(karat_sink *sink, karat_case fill, int64_t count, int64_t boundary,
                                int64_t distance);

#endif  // KARAT_CONFORMANCE_FAMILIES_RANDOM_RECIPE_H_
