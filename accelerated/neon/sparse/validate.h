// The search for a bad row, which all three sparse operations use.
#ifndef KARAT_ACCELERATED_NEON_SPARSE_VALIDATE_H_
#define KARAT_ACCELERATED_NEON_SPARSE_VALIDATE_H_

#include "karat/port.h"

typedef struct karat_neon_fault {
  karat_status kind;  // KARAT_OK if there is none.
  int64_t row;
  const char *path;
} karat_neon_fault;

// SPARSE-3.
karat_neon_fault karat_neon_first_fault(const karat_call *call);

#endif  // KARAT_ACCELERATED_NEON_SPARSE_VALIDATE_H_
