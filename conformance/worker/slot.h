// The memory of one tensor during one run of a kernel: where it lies, what surrounds it, and what
// the kernel did to it (GEN-3 to GEN-6).
#ifndef KARAT_CONFORMANCE_WORKER_SLOT_H_
#define KARAT_CONFORMANCE_WORKER_SLOT_H_

#include "conformance/wire/messages.h"
#include "conformance/wire/strides.h"
#include "conformance/worker/arena.h"

typedef struct karat_slot {
  // The caller sets these before karat_slot_place().
  const char *name;
  const void *contents;        // An input's elements. NULL for an output or scratch.
  const karat_source *source;  // Or where a huge input's come from.
  const void *initial;         // What an output starts as, if not as poison.
  uint32_t seed;               // With `number`, for karat_draw_strides().
  int number;
  size_t offset;  // From an aligned address, between canaries.
  size_t alignment, overread;
  const karat_memory *memory;  // NULL for the host's.

  // The tensor lies between `lead` and `trail` bytes of slack, which together are its region. With
  // device memory, the region is a copy of `buffer`.
  bool placed, read_only;
  karat_arena arena;
  uint8_t *region;
  size_t lead, bytes, trail;
  uint8_t slack;
  void *buffer;

  // If the tensor has strides, `bytes` takes in its gaps, which hold what its slack does.
  bool strided;
  karat_strides strides;
  karat_tensor dense;  // Its elements, once it has been collected.
} karat_slot;

// One of the things that can go wrong.
extern const char karat_device_is_full[];

// Fills the region and points the tensor at it. Returns what went wrong, or NULL.
const char *karat_slot_place(karat_slot *slot, const karat_placement *placement,
                             karat_tensor *tensor);

// After the kernel: brings the region back to the host, and notes a broken memory rule in `pass`.
// Returns what went wrong, or NULL.
const char *karat_slot_collect(karat_slot *slot, karat_placement_report *report);

// Gives back the memory of a huge tensor, and that of the device if it was not collected.
void karat_slot_shrink(karat_slot *slot);

// If a faulting address belongs to this slot, says what the kernel did there.
bool karat_slot_explain(const karat_slot *slot, const void *address,
                        karat_placement_report *report);

// The elements of a collected tensor, in row-major order.
void *karat_slot_elements(const karat_slot *slot);

static inline void *karat_slot_data(const karat_slot *slot) { return slot->region + slot->lead; }

#endif  // KARAT_CONFORMANCE_WORKER_SLOT_H_
