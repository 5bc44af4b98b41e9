// Pooling of any shape, type and layout, one element at a time.
#ifndef KARAT_ACCELERATED_NEON_POOL_GENERAL_H_
#define KARAT_ACCELERATED_NEON_POOL_GENERAL_H_

#include "karat/port.h"

void karat_neon_pool_general(karat_call *call);

#endif  // KARAT_ACCELERATED_NEON_POOL_GENERAL_H_
