// Other people's kernels for a call in device memory, on the default stream.
#ifndef KARAT_CONFORMANCE_CUDA_PEERS_CUH_
#define KARAT_CONFORMANCE_CUDA_PEERS_CUH_

#include <functional>
#include <stdexcept>

#include "karat/port.h"

namespace karat_cuda {

// Queues the work once. It throws std::runtime_error on failure, as do the functions that make one.
using Contender = std::function<void()>;

// The libraries are too large to carry, so they are loaded if the machine has them.
Contender curand_fill(const karat_call &call);
Contender cudnn_pool(const karat_call &call);

}  // namespace karat_cuda

#endif  // KARAT_CONFORMANCE_CUDA_PEERS_CUH_
