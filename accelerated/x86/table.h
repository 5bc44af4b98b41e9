// The kernels of one instruction set, by operation.
#ifndef KARAT_ACCELERATED_X86_TABLE_H_
#define KARAT_ACCELERATED_X86_TABLE_H_

#include "karat/port.h"

typedef struct karat_x86_kernel {
  karat_status (*run)(karat_call *call);
  size_t (*scratch_bytes)(const karat_call *call);  // May be NULL.
  void (*prepare)(const karat_call *call);          // May be NULL.
} karat_x86_kernel;

extern const karat_x86_kernel karat_x86_table_avx2[KARAT_OP_COUNT],
    karat_x86_table_avx512[KARAT_OP_COUNT];

#endif  // KARAT_ACCELERATED_X86_TABLE_H_
