// The other orders in which libraries pack codes of 4 bits.
#ifndef KARAT_CONFORMANCE_CASES_NIBBLES_H_
#define KARAT_CONFORMANCE_CASES_NIBBLES_H_

#include "karat/port.h"

// Reads the codes with the first of each two in the high half, or else in GGUF's order, and returns
// them in the spec's. Free that with g_free().
uint8_t *karat_reorder_nibbles(karat_block_format format, const karat_tensor *codes, bool as_gguf);

#endif  // KARAT_CONFORMANCE_CASES_NIBBLES_H_
