// Tensors too large to send. An input goes as a description, and an output stays with the worker,
// which gives the digest or the elements of any window of it.
#ifndef KARAT_CONFORMANCE_WIRE_SOURCE_H_
#define KARAT_CONFORMANCE_WIRE_SOURCE_H_

#include "conformance/wire/bytes.h"

// Above this size, memory is neither copied nor kept from call to call.
#define KARAT_HUGE_BYTES (64 << 20)

// Each of its tensors is a vector.
typedef struct karat_source {
  karat_tensor tile;  // Repeated from the first element on. An empty one stands for zeros.
  // For i64, and for the bits of f32: each repetition adds `rise` to one in `rise_spacing` of the
  // tile's elements.
  int64_t rise, rise_spacing;
  karat_tensor places, values;  // Elements that differ from all that: their indices, and theirs.
} karat_source;

static inline bool karat_source_is_used(const karat_source *source) { return source->tile.data; }

// Writes `count` elements from `first` on. Zeros are left out, so that their pages stay untouched.
void karat_source_write(const karat_source *source, int64_t first, int64_t count, void *zeroed);

void karat_put_source(karat_bytes *bytes, const karat_source *source);
void karat_get_source(karat_bytes *bytes, karat_dtype dtype, karat_source *source);

// `runs` runs of `length` elements. The first starts at `first`, and each next one `pitch` later.
typedef struct karat_window_request {
  int output;
  int64_t first, length, runs, pitch;
  bool with_elements;
} karat_window_request;

// In the byte order of the machine, so another order only makes the driver ask for the elements.
uint64_t karat_window_digest(const karat_tensor *tensor, const karat_window_request *window);

#endif  // KARAT_CONFORMANCE_WIRE_SOURCE_H_
