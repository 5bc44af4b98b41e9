#include "conformance/families/rope/rope.h"

// As Hugging Face's models do it, where each product is rounded to the type too.
static bool computes_in_storage_type(const karat_failure *failure) {
  if (failure->status != KARAT_OK) return false;
  const int64_t bits = karat_format_of(failure->call->inputs[0].dtype)->precision;
  return bits < 24 && karat_would_pass_with(failure, (karat_narrowing){bits, bits, 0});
}

static bool is_half_split(const karat_failure *failure) {
  return failure->call->params.rope.interleaved &&
         karat_passes_as(failure, karat_judge_rope, KARAT_OTHER_PAIRING);
}

static bool is_interleaved(const karat_failure *failure) {
  return !failure->call->params.rope.interleaved &&
         karat_passes_as(failure, karat_judge_rope, KARAT_OTHER_PAIRING);
}

static bool turns_backwards(const karat_failure *failure) {
  return karat_passes_as(failure, karat_judge_rope, KARAT_BACKWARDS);
}

const karat_convention karat_rope_conventions[] = {
    {"narrow-rotation",
     "the tables or the products are rounded to the storage type, which `operand_bits` and "
     "`accumulator_bits` declare: 11 for f16, and 8 for bf16",
     .explains = computes_in_storage_type},
    {"pairs-half-split", "pairs are split in halves, not interleaved", .explains = is_half_split,
     .rule = "ROPE-2"},
    {"pairs-interleaved", "pairs are interleaved, not split in halves", .explains = is_interleaved,
     .rule = "ROPE-2"},
    {"turns-backwards", "the sine has the other sign, so pairs turn backwards",
     .explains = turns_backwards},
    {0},
};
