// Code that reads what others have written, as a target for libFuzzer and for the seeded test
// (docs/contributing.md). A target aborts if one of its properties does not hold.
#ifndef KARAT_CONFORMANCE_FUZZ_TARGET_H_
#define KARAT_CONFORMANCE_FUZZ_TARGET_H_

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

// Sound inputs, as GBytes.
GPtrArray *karat_fuzz_seeds(void);

// Returns whether the input was taken as sound.
bool karat_fuzz_one(const uint8_t *data, size_t size);

// The path of a file in memory that holds these bytes until the next call.
const char *karat_fuzz_file(const void *data, size_t size);

// What a file holds.
GBytes *karat_fuzz_read(const char *path);

#endif  // KARAT_CONFORMANCE_FUZZ_TARGET_H_
