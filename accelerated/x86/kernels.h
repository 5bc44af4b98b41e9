// The entry points of each family, in the instruction set that is being compiled.
#ifndef KARAT_ACCELERATED_X86_KERNELS_H_
#define KARAT_ACCELERATED_X86_KERNELS_H_

#include "accelerated/cpu/threads.h"
#include "accelerated/x86/table.h"
#include "accelerated/x86/vector.h"

karat_status ISA(karat_x86_philox_block)(karat_call *call);
karat_status ISA(karat_x86_fill)(karat_call *call);

karat_status ISA(karat_x86_slice)(karat_call *call);

karat_status ISA(karat_x86_validate)(karat_call *call);
karat_status ISA(karat_x86_to_dense)(karat_call *call);
karat_status ISA(karat_x86_reorder)(karat_call *call);

karat_status ISA(karat_x86_pool)(karat_call *call);

karat_status ISA(karat_x86_transform)(karat_call *call);
size_t ISA(karat_x86_convolve_scratch)(const karat_call *call);
void ISA(karat_x86_pack_filters)(const karat_call *call);
karat_status ISA(karat_x86_convolve)(karat_call *call);

#endif  // KARAT_ACCELERATED_X86_KERNELS_H_
