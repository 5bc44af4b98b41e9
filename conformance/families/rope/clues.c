#include "conformance/families/rope/rope.h"

static bool ignores_positions(const karat_failure *failure) {
  return karat_passes_as(failure, karat_judge_rope, KARAT_POSITIONS_IGNORED);
}

static bool shares_positions(const karat_failure *failure) {
  return karat_passes_as(failure, karat_judge_rope, KARAT_FIRST_SEQUENCE);
}

static bool counts_from_one(const karat_failure *failure) {
  return karat_passes_as(failure, karat_judge_rope, KARAT_NEXT_POSITION);
}

static bool is_not_turned(const karat_failure *failure, int64_t element) {
  return karat_got_at(failure, element) == karat_real_at(failure->call->inputs, element);
}

static bool copies_pairs(const karat_failure *failure) {
  return karat_wrong_share(failure, 1, is_not_turned);
}

const karat_clue karat_rope_clues[] = {
    {"ROPE-1", "each token is turned by its index, and `positions` is ignored", ignores_positions,
     70},
    {"ROPE-1", "every sequence has the positions of the first", shares_positions, 70},
    {"ROPE-1", "each token is turned for the position after its own", counts_from_one, 70},
    {"ROPE-2", "the wrong elements have been copied, and not turned", copies_pairs, 80},
    {0},
};
