#include <stdio.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "accelerated/cuda/cuda.h"
#include "accelerated/cuda/runtime.cuh"
#include "conformance/cuda/contest.h"
#include "conformance/cuda/peers.cuh"

namespace karat_cuda {
namespace {

constexpr int kCallsTimed = 4;

void check(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

Contender ours(karat_call *call, karat_status (*enqueue)(karat_call *, cudaStream_t)) {
  return [=] {
    if (enqueue(call, nullptr) != KARAT_OK) throw std::runtime_error(call->note);
  };
}

// It reads half of the bytes that the call moves, and writes the other half.
Contender device_copy(const karat_call &call) {
  const size_t bytes = karat_bytes_moved(&call) / 2 / 256 * 256;
  void *memory = nullptr;
  check(cudaMalloc(&memory, 2 * bytes));
  const std::shared_ptr<char> buffer(static_cast<char *>(memory), karat_cuda_memory.release);
  check(cudaMemcpy(memory, call.inputs[0].data, std::min(bytes, karat_byte_count(&call.inputs[0])),
                   cudaMemcpyDeviceToDevice));
  return [=] {
    check(cudaMemcpyAsync(buffer.get() + bytes, buffer.get(), bytes, cudaMemcpyDeviceToDevice,
                          nullptr));
  };
}

// A call before the first event keeps the device busy while the timed ones are queued.
double seconds_of(const Contender &contender) {
  static cudaEvent_t start = nullptr, end = nullptr;
  if (!start) check(cudaEventCreate(&start));
  if (!end) check(cudaEventCreate(&end));
  contender();
  check(cudaEventRecord(start, nullptr));
  for (int i = 0; i < kCallsTimed; i++) contender();
  check(cudaEventRecord(end, nullptr));
  check(cudaStreamSynchronize(nullptr));
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start, end));
  return milliseconds / 1e3 / kCallsTimed;
}

struct Entry {
  const char *name;
  std::function<Contender()> make;
  Contender contender = nullptr;
  std::vector<double> seconds = {};
};

std::vector<Entry> entries_for(karat_call *call, karat_peer peer) {
  std::vector<Entry> entries = {{"cuda", [=] { return ours(call, karat_cuda_enqueue); }}};
  if (karat_is_fill(call))
    entries.push_back({"cuda-scalar", [=] { return ours(call, karat_cuda_enqueue_scalar); }});
  if (peer == KARAT_CURAND) entries.push_back({"curand", [=] { return curand_fill(*call); }});
  if (peer == KARAT_CUDNN) entries.push_back({"cudnn", [=] { return cudnn_pool(*call); }});
  if (peer == KARAT_DEVICE_COPY) entries.push_back({"copy", [=] { return device_copy(*call); }});
  return entries;
}

void take_turn(Entry &entry, karat_timing &timing) {
  try {
    if (entry.contender) {
      entry.seconds.push_back(seconds_of(entry.contender));
    } else {
      entry.contender = entry.make();
      seconds_of(entry.contender);  // To warm up.
    }
  } catch (const std::runtime_error &error) {
    (void)snprintf(timing.note, sizeof timing.note, "%s", error.what());
  }
}

}  // namespace
}  // namespace karat_cuda

karat_contest karat_time_contest(karat_call *call, karat_peer peer, int rounds) {
  auto entries = karat_cuda::entries_for(call, peer);
  karat_contest contest = {};
  contest.count = static_cast<int>(entries.size());
  for (int round = 0; round <= rounds; round++) {
    for (size_t i = 0; i < entries.size(); i++) {
      if (!contest.timings[i].note[0]) karat_cuda::take_turn(entries[i], contest.timings[i]);
    }
  }
  for (size_t i = 0; i < entries.size(); i++) {
    karat_timing &timing = contest.timings[i];
    std::vector<double> &seconds = entries[i].seconds;
    timing.contender = entries[i].name;
    if (timing.note[0]) continue;
    std::sort(seconds.begin(), seconds.end());
    timing.least = seconds.front();
    timing.median = seconds[seconds.size() / 2];
    timing.most = seconds.back();
  }
  return contest;
}
