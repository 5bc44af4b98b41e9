// The planted port's generator and distributions.
#ifndef KARAT_CONFORMANCE_FAMILIES_RANDOM_PLANTED_KERNEL_H_
#define KARAT_CONFORMANCE_FAMILIES_RANDOM_PLANTED_KERNEL_H_

#include "reference/random/philox.h"

karat_block karat_planted_philox(uint32_t key0, uint32_t key1, karat_block counter);

// The bits of a group's values. `stream` is at its first block. `batched` is false in the tail.
void karat_planted_group(const karat_call *call, karat_stream stream, bool batched,
                         uint64_t values[4]);

#endif  // KARAT_CONFORMANCE_FAMILIES_RANDOM_PLANTED_KERNEL_H_
