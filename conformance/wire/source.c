#include "conformance/wire/source.h"

#include <string.h>

static void repeat_tile(const karat_source *source, int64_t first, int64_t count, char *to) {
  const size_t size = karat_dtype_size(source->tile.dtype);
  const int64_t period = karat_element_count(&source->tile);
  for (int64_t done = 0, run; done < count; done += run) {
    const int64_t phase = (first + done) % period, rise = (first + done) / period * source->rise;
    char *start = to + (size_t)done * size;
    run = period - phase < count - done ? period - phase : count - done;
    memcpy(start, (const char *)source->tile.data + (size_t)phase * size, (size_t)run * size);
    if (!rise) continue;
    const int64_t spacing = source->rise_spacing;
    for (int64_t i = (spacing - phase % spacing) % spacing; i < run; i += spacing) {
      if (size == sizeof(int64_t)) {
        ((int64_t *)start)[i] += rise;
      } else {
        ((uint32_t *)start)[i] += (uint32_t)rise;
      }
    }
  }
}

void karat_source_write(const karat_source *source, int64_t first, int64_t count, void *zeroed) {
  if (karat_element_count(&source->tile) > 0) repeat_tile(source, first, count, zeroed);
  const size_t size = karat_dtype_size(source->tile.dtype);
  for (int64_t i = 0; i < karat_element_count(&source->places); i++) {
    const int64_t place = ((const int64_t *)source->places.data)[i];
    if (place < first || place - first >= count) continue;
    memcpy((char *)zeroed + (size_t)(place - first) * size,
           (const char *)source->values.data + (size_t)i * size, size);
  }
}

void karat_put_source(karat_bytes *bytes, const karat_source *source) {
  karat_put_tensor(bytes, &source->tile);
  karat_put_int(bytes, source->rise);
  karat_put_int(bytes, source->rise_spacing);
  karat_put_tensor(bytes, &source->places);
  karat_put_tensor(bytes, &source->values);
}

void karat_get_source(karat_bytes *bytes, karat_dtype dtype, karat_source *source) {
  karat_get_tensor(bytes, &source->tile);
  source->rise =
      karat_get_between(bytes, 0, dtype == KARAT_I64 || dtype == KARAT_F32 ? INT32_MAX : 0);
  source->rise_spacing = karat_get_between(bytes, source->rise > 0, KARAT_MAX_RANK);
  karat_get_tensor(bytes, &source->places);
  karat_get_tensor(bytes, &source->values);
  bytes->broken |= !source->tile.data || !source->places.data || !source->values.data ||
                   source->tile.dtype != dtype || source->values.dtype != dtype ||
                   source->places.dtype != KARAT_I64 ||
                   karat_element_count(&source->places) != karat_element_count(&source->values);
}

// One to one in either argument, so a change to a single word always changes the digest.
static uint64_t mix(uint64_t state, uint64_t word) {
  state = (state ^ word) * 0x9e3779b97f4a7c15;
  return state ^ state >> 32;
}

uint64_t karat_window_digest(const karat_tensor *tensor, const karat_window_request *window) {
  const size_t element = karat_dtype_size(tensor->dtype), size = (size_t)window->length * element;
  uint64_t lanes[4] = {1, 2, 3, 4}, words[4];  // Four, to keep up with memory.
  for (int64_t run = 0; run < window->runs; run++) {
    const uint8_t *data =
        (const uint8_t *)tensor->data + (size_t)(window->first + run * window->pitch) * element;
    size_t done = 0;
    for (; size - done >= sizeof words; done += sizeof words) {
      memcpy(words, data + done, sizeof words);
      for (int i = 0; i < 4; i++) lanes[i] = mix(lanes[i], words[i]);
    }
    for (; done < size; done++) lanes[0] = mix(lanes[0], data[done]);
  }
  return mix(mix(mix(lanes[0], lanes[1]), lanes[2]), lanes[3]);
}
