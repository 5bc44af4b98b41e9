// Runs a call on simulated GPUs of several sizes, with their threads in several orders.
#ifndef KARAT_ACCELERATED_CUDA_SIM_SCHEDULES_H_
#define KARAT_ACCELERATED_CUDA_SIM_SCHEDULES_H_

#include "karat/port.h"

// Each run starts from the same poison. The call fails unless all of them give the same result.
// Outputs above 32 KiB get one schedule, which `threads` chooses.
karat_status karat_sim_run_every_schedule(karat_status (*run)(karat_call *), karat_call *call);

#endif  // KARAT_ACCELERATED_CUDA_SIM_SCHEDULES_H_
