#include "conformance/wire/bytes.h"

#include <stdlib.h>
#include <string.h>

#include "karat/ops.h"

static size_t padded(size_t size) { return (size + 7) / 8 * 8; }

// Between the host's byte order and the wire's, in either direction.
static void convert(uint8_t *data, size_t size, size_t element) {
  const uint16_t probe = 1;
  if (*(const uint8_t *)&probe == 1) return;
  for (size_t start = 0; start < size; start += element) {
    for (size_t low = start, high = start + element - 1; low < high; low++, high--) {
      const uint8_t byte = data[low];
      data[low] = data[high];
      data[high] = byte;
    }
  }
}

bool karat_bytes_resize(karat_bytes *bytes, size_t size) {
  if (size > bytes->capacity || !bytes->data) {
    const size_t capacity = size + 4096;
    uint8_t *data = capacity > size ? realloc(bytes->data, capacity) : NULL;
    if (!data) return false;
    bytes->data = data;
    bytes->capacity = capacity;
  }
  bytes->size = size;
  bytes->position = 0;
  bytes->broken = false;
  return true;
}

void karat_bytes_free(karat_bytes *bytes) {
  free(bytes->data);
  *bytes = (karat_bytes){0};
}

static void put(karat_bytes *bytes, const void *data, size_t size, size_t element) {
  const size_t start = bytes->size;
  if (bytes->broken || !karat_bytes_resize(bytes, start + padded(size))) {
    bytes->broken = true;
    return;
  }
  memcpy(bytes->data + start, data, size);
  memset(bytes->data + start + size, 0, padded(size) - size);
  convert(bytes->data + start, size, element);
}

static void *get(karat_bytes *bytes, uint64_t size, size_t element) {
  const size_t left = bytes->size - bytes->position;
  if (size > left || padded((size_t)size) > left) bytes->broken = true;
  if (bytes->broken) return NULL;
  uint8_t *data = bytes->data + bytes->position;
  bytes->position += padded((size_t)size);
  convert(data, (size_t)size, element);
  return data;
}

void karat_begin_frame(karat_bytes *bytes, int64_t type) {
  bytes->broken = !karat_bytes_resize(bytes, 0);
  karat_put_int(bytes, type);
  karat_put_int(bytes, 0);
}

void karat_end_frame(karat_bytes *bytes) {
  if (bytes->broken) return;
  const uint64_t length = bytes->size - KARAT_FRAME_HEADER_SIZE;
  memcpy(bytes->data + 8, &length, 8);
  convert(bytes->data + 8, 8, 8);
}

void karat_put_int(karat_bytes *bytes, int64_t value) { put(bytes, &value, 8, 8); }

void karat_put_list(karat_bytes *bytes, const karat_list *list) {
  karat_put_int(bytes, list->length);
  put(bytes, list->at, (size_t)list->length * 8, 8);
}

void karat_put_text(karat_bytes *bytes, const char *text) {
  const size_t length = text ? strnlen(text, KARAT_TEXT_SIZE - 1) : 0;
  karat_put_int(bytes, (int64_t)length);
  put(bytes, text ? text : "", length, 1);
}

void karat_put_tensor(karat_bytes *bytes, const karat_tensor *tensor) {
  karat_put_int(bytes, tensor->dtype);
  karat_put_list(bytes, &tensor->shape);
  karat_put_int(bytes, tensor->data != NULL);
  if (tensor->data)
    put(bytes, tensor->data, karat_byte_count(tensor), karat_dtype_size(tensor->dtype));
}

int64_t karat_get_int(karat_bytes *bytes) {
  const int64_t *value = get(bytes, 8, 8);
  return value ? *value : 0;
}

int64_t karat_get_between(karat_bytes *bytes, int64_t low, int64_t high) {
  const int64_t value = karat_get_int(bytes);
  if (value < low || value > high) bytes->broken = true;
  return bytes->broken ? low : value;
}

bool karat_get_bool(karat_bytes *bytes) { return karat_get_between(bytes, 0, 1) == 1; }

void karat_get_list(karat_bytes *bytes, karat_list *list) {
  list->length = karat_get_between(bytes, 0, KARAT_MAX_RANK);
  for (int64_t i = 0; i < list->length; i++) list->at[i] = karat_get_int(bytes);
}

void karat_get_text(karat_bytes *bytes, char text[KARAT_TEXT_SIZE]) {
  const size_t length = (size_t)karat_get_between(bytes, 0, KARAT_TEXT_SIZE - 1);
  const char *data = get(bytes, length, 1);
  memset(text, 0, KARAT_TEXT_SIZE);
  if (data) memcpy(text, data, length);
}

void karat_get_tensor(karat_bytes *bytes, karat_tensor *tensor) {
  *tensor =
      (karat_tensor){.dtype = (karat_dtype)karat_get_between(bytes, 0, KARAT_DTYPE_COUNT - 1)};
  karat_get_list(bytes, &tensor->shape);
  if (!karat_get_bool(bytes)) return;
  if (!karat_tensor_fits(tensor)) bytes->broken = true;
  const size_t element = karat_dtype_size(tensor->dtype);
  tensor->data = get(bytes, (uint64_t)karat_element_count(tensor) * element, element);
}
