// The clues that a failure shows: those that any operation has, and its family's.
#ifndef KARAT_CONFORMANCE_DIAGNOSIS_CLUES_H_
#define KARAT_CONFORMANCE_DIAGNOSIS_CLUES_H_

#include "conformance/diagnosis/judged_case.h"
#include "conformance/judge/failure.h"

#define KARAT_MAX_CLUES 32

extern const karat_clue karat_general_clues[];

static const karat_clue *const karat_unwritten_clue = karat_general_clues;

// An operation's clues by number, the general ones first. NULL after the last.
const karat_clue *karat_clue_of(karat_op op, int number);

// A bit for each that a failure shows.
uint32_t karat_clues_of(const karat_judged_case *judged);

// Whether the result would pass if its port declared that it flushes subnormals.
bool karat_is_flushed(const karat_failure *failure);
bool karat_flushing_explains(const karat_judged_case *judged);

#endif  // KARAT_CONFORMANCE_DIAGNOSIS_CLUES_H_
