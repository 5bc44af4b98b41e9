// The wire's encoding: little-endian, with every item padded to 8 bytes. A frame is its type, its
// length, and that many bytes.
#ifndef KARAT_CONFORMANCE_WIRE_BYTES_H_
#define KARAT_CONFORMANCE_WIRE_BYTES_H_

#include "karat/port.h"

#define KARAT_FRAME_HEADER_SIZE 16

// A buffer that is written at its end, or read from `position` on. After any failure `broken` stays
// set and reads give zeros, so a caller checks once, at the end.
typedef struct karat_bytes {
  uint8_t *data;
  size_t size, capacity, position;
  bool broken;
} karat_bytes;

// Sets the size, keeping the contents, and rewinds. False if memory runs out.
bool karat_bytes_resize(karat_bytes *bytes, size_t size);
void karat_bytes_free(karat_bytes *bytes);

// Empties the buffer and starts a frame, which karat_end_frame() makes ready to send.
void karat_begin_frame(karat_bytes *bytes, int64_t type);
void karat_end_frame(karat_bytes *bytes);

void karat_put_int(karat_bytes *bytes, int64_t value);
void karat_put_list(karat_bytes *bytes, const karat_list *list);
void karat_put_text(karat_bytes *bytes, const char *text);  // Cut to KARAT_TEXT_SIZE. NULL is "".
void karat_put_tensor(karat_bytes *bytes, const karat_tensor *tensor);  // `data` may be NULL.

// A value outside [low, high] breaks the buffer, and gives `low`.
int64_t karat_get_between(karat_bytes *bytes, int64_t low, int64_t high);
int64_t karat_get_int(karat_bytes *bytes);
bool karat_get_bool(karat_bytes *bytes);
void karat_get_list(karat_bytes *bytes, karat_list *list);
void karat_get_text(karat_bytes *bytes, char text[KARAT_TEXT_SIZE]);
void karat_get_tensor(karat_bytes *bytes, karat_tensor *tensor);  // `data` points into the buffer.

// Whether everything was read, and nothing went wrong.
static inline bool karat_bytes_done(const karat_bytes *bytes) {
  return !bytes->broken && bytes->position == bytes->size;
}

#endif  // KARAT_CONFORMANCE_WIRE_BYTES_H_
