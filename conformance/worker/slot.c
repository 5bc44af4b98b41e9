#include "conformance/worker/slot.h"

#include <stdlib.h>
#include <string.h>

#ifndef __has_feature
#define __has_feature(name) 0  // NOLINT(bugprone-reserved-identifier)
#endif

// To a sanitizer poison is data like any other, so it has to be told.
#if __has_feature(memory_sanitizer)
#include <sanitizer/msan_interface.h>
#define MARK_UNSET(start, size) __msan_poison(start, size)
#define MARK_SLACK(start, size) __msan_poison(start, size)
#define UNMARK(start, size) __msan_unpoison(start, size)
#elif __has_feature(address_sanitizer) || defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
#define MARK_UNSET(start, size) ((void)0)
#define MARK_SLACK(start, size) __asan_poison_memory_region(start, size)
#define UNMARK(start, size) __asan_unpoison_memory_region(start, size)
#else
#define MARK_UNSET(start, size) ((void)0)
#define MARK_SLACK(start, size) ((void)0)
#define UNMARK(start, size) ((void)0)
#endif

const char karat_device_is_full[] = "the port could not allocate device memory";

static size_t round_up(size_t value, size_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

static size_t region_size(const karat_slot *slot) { return slot->lead + slot->bytes + slot->trail; }

static void lay_out(karat_slot *slot, karat_edge edge) {
  const size_t margin = round_up(KARAT_SLACK_BYTES, slot->alignment);
  slot->lead = edge == KARAT_AT_START_GUARD ? 0 : margin;
  slot->trail = slot->overread + KARAT_SLACK_BYTES;
  if (edge == KARAT_BETWEEN_CANARIES)
    slot->lead += slot->offset / slot->alignment * slot->alignment;
  if (edge == KARAT_AT_END_GUARD)
    slot->trail = round_up(slot->bytes + slot->overread, slot->alignment) - slot->bytes;
}

static const char *upload(karat_slot *slot, karat_tensor *tensor) {
  slot->buffer = slot->memory->allocate(region_size(slot));
  if (!slot->buffer) return karat_device_is_full;
  tensor->buffer = slot->buffer;
  tensor->offset = slot->lead;
  tensor->data = (char *)slot->buffer + slot->lead;
  if (slot->memory->upload(slot->buffer, slot->region, region_size(slot))) return NULL;
  slot->memory->release(slot->buffer);  // Or what it holds would be taken for damage.
  slot->buffer = NULL;
  return "the port could not upload a tensor";
}

void karat_slot_shrink(karat_slot *slot) {
  if (slot->buffer) slot->memory->release(slot->buffer);
  if (slot->placed) UNMARK(slot->region, region_size(slot));
  slot->buffer = NULL;
  slot->placed = false;
  if (slot->arena.size > KARAT_HUGE_BYTES) karat_arena_release(&slot->arena);
}

static void scatter(karat_slot *slot, uint8_t poison) {
  const size_t bytes = karat_byte_count(&slot->dense);
  if (!slot->contents) {
    memset(slot->dense.data, poison, bytes);
    MARK_UNSET(slot->dense.data, bytes);
  }
  memset(karat_slot_data(slot), slot->slack, slot->bytes);
  karat_scatter(&slot->dense, &slot->strides, slot->contents ? slot->contents : slot->dense.data,
                karat_slot_data(slot));
}

void *karat_slot_elements(const karat_slot *slot) {
  return slot->strided ? slot->dense.data : karat_slot_data(slot);
}

static void fill_region(karat_slot *slot, uint8_t poison, const karat_tensor *tensor) {
  uint8_t *data = karat_slot_data(slot);
  const bool mostly_zeros = slot->source && karat_element_count(&slot->source->tile) == 0;
  if (slot->bytes > KARAT_HUGE_BYTES && !mostly_zeros) karat_arena_expect_full(&slot->arena);
  // An input's slack is poison, to spoil whatever is computed from it. An output's is something
  // else, or a copy that ran past both ends would write just what was there.
  slot->slack = slot->contents || slot->source ? poison : poison ^ 0x5a;
  if (slot->strided && slot->contents) slot->slack = 0xff;  // A NaN spoils even a product with 0.
  memset(slot->region, slot->slack, slot->lead);
  memset(data + slot->bytes, slot->slack, slot->trail);
  if (slot->source) {
    karat_source_write(slot->source, 0, karat_element_count(tensor), data);
  } else if (slot->strided) {
    scatter(slot, poison);
  } else if (slot->contents || slot->initial) {
    memcpy(data, slot->contents ? slot->contents : slot->initial, slot->bytes);
    UNMARK(data, slot->bytes);
  } else {
    memset(data, poison, slot->bytes);
  }
}

static void mark_region(const karat_slot *slot) {
  uint8_t *data = karat_slot_data(slot);
  MARK_SLACK(slot->region, slot->lead);
  MARK_UNSET(data + slot->bytes, slot->overread);
  MARK_SLACK(data + slot->bytes + slot->overread, slot->trail - slot->overread);
  if (!slot->contents && !slot->source && !slot->initial && !slot->strided)
    MARK_UNSET(data, slot->bytes);
  (void)data;
}

// A huge input has no copy to be compared with, so all of it is always protected.
static bool protect(const karat_slot *slot, bool read_only) {
  return karat_arena_protect(&slot->arena, slot->source ? slot->arena.size : region_size(slot),
                             read_only);
}

const char *karat_slot_place(karat_slot *slot, const karat_placement *placement,
                             karat_tensor *tensor) {
  slot->bytes = karat_byte_count(tensor);
  if (slot->bytes > SIZE_MAX / 2) return "the worker is out of memory";
  slot->strided = karat_draw_strides(slot->seed, slot->number, tensor, &slot->strides);
  if (slot->strided) {
    free(slot->dense.data);
    slot->dense = (karat_tensor){tensor->dtype, tensor->shape, .data = malloc(slot->bytes)};
    if (!slot->dense.data) return "the worker is out of memory";
    slot->bytes = (size_t)slot->strides.span * karat_dtype_size(tensor->dtype);
  }
  lay_out(slot, placement->edge);
  const size_t size = region_size(slot);
  if (slot->source) karat_arena_release(&slot->arena);  // For its zeros.
  if (!karat_arena_reserve(&slot->arena, size)) return "the worker is out of memory";
  slot->region =
      slot->arena.start + (placement->edge == KARAT_AT_END_GUARD ? slot->arena.size - size : 0);
  fill_region(slot, placement->poison, tensor);
  slot->placed = true;
  slot->read_only = false;
  if (slot->memory) return upload(slot, tensor);

  mark_region(slot);
  tensor->data = karat_slot_data(slot);
  // Only this catches a kernel that changes an input and puts it back.
  slot->read_only = slot->source || (slot->contents && placement->edge == KARAT_AT_START_GUARD);
  return slot->read_only && !protect(slot, true) ? "the worker could not protect an input" : NULL;
}

static void describe(const karat_slot *slot, const void *address, const char *verb,
                     karat_placement_report *report) {
  const uintptr_t at = (uintptr_t)address, start = (uintptr_t)karat_slot_data(slot);
  const char *where = "into";
  size_t distance = at - start;
  karat_breach breach = KARAT_STRAY_ACCESS;
  if (at < start) {
    where = "before the start of";
    distance = start - at;
  } else if (distance >= slot->bytes) {
    where = "past the end of";
    distance -= slot->bytes - 1;  // The first byte past the end is 1, like the last one before.
  } else {
    breach = KARAT_CHANGED_INPUT;
  }
  karat_placement_report_add(report, breach, "%s %zu %s %s `%s`", verb, distance,
                             distance == 1 ? "byte" : "bytes", where, slot->name);
}

// The first byte that is not `value`, or NULL.
static const uint8_t *find_other(const uint8_t *bytes, size_t size, uint8_t value) {
  UNMARK(bytes, size);
  if (size == 0 || (bytes[0] == value && memcmp(bytes, bytes + 1, size - 1) == 0)) return NULL;
  while (*bytes == value) bytes++;
  return bytes;
}

static void find_strided_damage(karat_slot *slot, karat_placement_report *report) {
  karat_gather(&slot->dense, &slot->strides, karat_slot_data(slot), slot->slack);
  const uint8_t *data = karat_slot_data(slot), *gap = find_other(data, slot->bytes, slot->slack);
  if (gap)
    karat_placement_report_add(report, KARAT_STRAY_ACCESS,
                               "wrote %zu bytes into `%s`, in a gap between its elements",
                               (size_t)(gap - data), slot->name);
  if (slot->contents &&
      memcmp(slot->dense.data, slot->contents, karat_byte_count(&slot->dense)) != 0)
    karat_placement_report_add(report, KARAT_CHANGED_INPUT, "wrote into `%s`", slot->name);
}

static void find_damage(karat_slot *slot, karat_placement_report *report) {
  const uint8_t *data = karat_slot_data(slot), *contents = slot->contents;
  const uint8_t *after = find_other(data + slot->bytes, slot->trail, slot->slack);
  const uint8_t *before = find_other(slot->region, slot->lead, slot->slack);
  if (after || before) describe(slot, after ? after : before, "wrote", report);
  if (slot->strided) find_strided_damage(slot, report);
  if (slot->strided || !contents || memcmp(data, contents, slot->bytes) == 0) return;
  while (*data == *contents++) data++;
  describe(slot, data, "wrote", report);
}

const char *karat_slot_collect(karat_slot *slot, karat_placement_report *report) {
  if (!slot->placed) return NULL;
  slot->placed = false;
  bool intact = true;
  if (slot->buffer) {
    intact = slot->memory->download(slot->region, slot->buffer, region_size(slot));
    slot->memory->release(slot->buffer);
    slot->buffer = NULL;
  }
  if (!intact) return "the port could not download a tensor";
  if (slot->read_only && !protect(slot, false)) {
    return "the worker could not unprotect an input";
  }
  find_damage(slot, report);
  return NULL;
}

bool karat_slot_explain(const karat_slot *slot, const void *address,
                        karat_placement_report *report) {
  if (!slot->placed || !karat_arena_covers(&slot->arena, address)) return false;
  const bool readable = (uintptr_t)address - (uintptr_t)slot->arena.start < slot->arena.size;
  describe(slot, address, readable ? "wrote" : "read or wrote", report);
  return true;
}
