// The safetensors container: named tensors, and a map of strings.
#ifndef KARAT_CONFORMANCE_SUITE_SAFETENSORS_H_
#define KARAT_CONFORMANCE_SUITE_SAFETENSORS_H_

#include "conformance/base/error.h"
#include "conformance/base/json.h"
#include "karat/ops.h"

typedef struct karat_archive {
  GMappedFile *file;
  json_t *metadata;  // An object, perhaps empty.
  json_t *entries;   // The rest of the header.
  const char *data;
} karat_archive;

// Checks the whole header against the file's size, and reads no data.
bool karat_archive_open(karat_archive *archive, const char *path, GError **error);
void karat_archive_close(karat_archive *archive);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(karat_archive, karat_archive_close)

// A copy of a tensor, since the file need not align it. Free its data with g_free(). False if there
// is none of that name.
bool karat_archive_get(const karat_archive *archive, const char *name, karat_tensor *tensor);

// The same without data.
bool karat_archive_describe(const karat_archive *archive, const char *name, karat_tensor *tensor);

// The contents of a file that has these.
GString *karat_archive_bytes(json_t *metadata, int count, const char *const *names,
                             const karat_tensor *tensors);

// A JSON array of integers as a list, and back. False if it is not one, or is too long.
bool karat_list_from_json(const json_t *array, karat_list *list);
json_t *karat_list_to_json(const karat_list *list);

#endif  // KARAT_CONFORMANCE_SUITE_SAFETENSORS_H_
