#include "conformance/suite/safetensors.h"

#include <inttypes.h>
#include <string.h>

#define MAX_HEADER_BYTES (16 << 20)

bool karat_list_from_json(const json_t *array, karat_list *list) {
  if (!json_is_array(array) || json_array_size(array) > KARAT_MAX_RANK) return false;
  *list = (karat_list){.length = (int64_t)json_array_size(array)};
  for (int64_t i = 0; i < list->length; i++) {
    const json_t *item = json_array_get(array, (size_t)i);
    if (!json_is_integer(item)) return false;
    list->at[i] = json_integer_value(item);
  }
  return true;
}

json_t *karat_list_to_json(const karat_list *list) {
  json_t *array = json_array();
  for (int64_t i = 0; i < list->length; i++)
    json_array_append_new(array, json_integer(list->at[i]));
  return array;
}

// The bytes [begin, end) of the data.
typedef struct extent {
  int64_t begin, end;
} extent;

static bool parse_entry(const char *name, const json_t *entry, karat_tensor *tensor, extent *bytes,
                        GError **error) {
  const char *dtype = json_string_value(json_object_get(entry, "dtype"));
  *tensor = (karat_tensor){0};
  while (dtype && tensor->dtype < KARAT_DTYPE_COUNT &&
         g_ascii_strcasecmp(dtype, karat_dtype_names[tensor->dtype]) != 0)
    tensor->dtype++;
  if (!dtype || tensor->dtype == KARAT_DTYPE_COUNT)
    return KARAT_FAIL(error, "tensor `%s` has the unknown dtype %s", name,
                      dtype ? dtype : "(none)");
  if (!karat_list_from_json(json_object_get(entry, "shape"), &tensor->shape)) {
    return KARAT_FAIL(error, "the shape of tensor `%s` is not a list of at most %d integers", name,
                      KARAT_MAX_RANK);
  }
  if (!karat_tensor_fits(tensor))
    return KARAT_FAIL(error, "the shape of tensor `%s` is negative or too large", name);
  karat_list offsets;
  if (!karat_list_from_json(json_object_get(entry, "data_offsets"), &offsets) ||
      offsets.length != 2 || offsets.at[0] < 0 || offsets.at[1] < offsets.at[0]) {
    return KARAT_FAIL(error, "the data_offsets of tensor `%s` are not a range", name);
  }
  *bytes = (extent){offsets.at[0], offsets.at[1]};
  if ((size_t)(bytes->end - bytes->begin) == karat_byte_count(tensor)) return true;
  return KARAT_FAIL(error, "tensor `%s` has %" PRId64 " bytes, but its shape needs %zu", name,
                    bytes->end - bytes->begin, karat_byte_count(tensor));
}

static int compare_extents(const void *first, const void *second) {
  const extent *a = first, *b = second;
  if (a->begin != b->begin) return a->begin < b->begin ? -1 : 1;
  return (a->end > b->end) - (a->end < b->end);
}

// The format wants the tensors to cover the data exactly.
static bool check_entries(json_t *entries, size_t data_size, GError **error) {
  g_autoptr(GArray) extents = g_array_new(false, false, sizeof(extent));
  const char *name;
  json_t *entry;
  json_object_foreach(entries, name, entry) {
    karat_tensor tensor;
    extent bytes;
    if (!parse_entry(name, entry, &tensor, &bytes, error)) return false;
    g_array_append_val(extents, bytes);
  }
  g_array_sort(extents, compare_extents);
  int64_t end = 0;
  for (guint i = 0; i < extents->len; i++) {
    if (g_array_index(extents, extent, i).begin != end)
      return KARAT_FAIL(error, "its tensors overlap or leave a gap at byte %" PRId64, end);
    end = g_array_index(extents, extent, i).end;
  }
  if ((size_t)end == data_size) return true;
  return KARAT_FAIL(error, "%s: its tensors need %" PRId64 " bytes of data, and it has %zu",
                    (size_t)end > data_size ? "truncated" : "too long", end, data_size);
}

bool karat_archive_open(karat_archive *archive, const char *path, GError **error) {
  *archive = (karat_archive){0};
  // Opening a pipe would wait for ever.
  if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
    return KARAT_FAIL(error, "not a regular file");
  archive->file = g_mapped_file_new(path, false, error);
  if (!archive->file) return false;
  const char *contents = g_mapped_file_get_contents(archive->file);
  const size_t size = g_mapped_file_get_length(archive->file);

  uint64_t header_size = 0;
  if (size <= sizeof header_size)
    return KARAT_FAIL(error, "truncated: it has only %zu bytes", size);
  memcpy(&header_size, contents, sizeof header_size);
  header_size = GUINT64_FROM_LE(header_size);
  if (header_size > MAX_HEADER_BYTES)
    return KARAT_FAIL(error, "not a safetensors file, or its header is above the limit of %d MiB",
                      MAX_HEADER_BYTES >> 20);
  if (header_size > size - 8)
    return KARAT_FAIL(error, "truncated: its header needs %" PRIu64 " bytes, and it has %zu",
                      header_size, size - 8);

  json_error_t fault;
  archive->entries =
      json_loadb(contents + 8, header_size, JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &fault);
  if (!archive->entries) return KARAT_FAIL(error, "its header is not JSON: %s", fault.text);
  if (!json_is_object(archive->entries))
    return KARAT_FAIL(error, "its header is not a JSON object");
  json_t *metadata = json_object_get(archive->entries, "__metadata__");
  archive->metadata = json_is_object(metadata) ? json_incref(metadata) : json_object();
  json_object_del(archive->entries, "__metadata__");
  archive->data = contents + 8 + header_size;
  return check_entries(archive->entries, size - 8 - header_size, error);
}

void karat_archive_close(karat_archive *archive) {
  g_clear_pointer(&archive->file, g_mapped_file_unref);
  g_clear_pointer(&archive->metadata, json_decref);
  g_clear_pointer(&archive->entries, json_decref);
}

bool karat_archive_describe(const karat_archive *archive, const char *name, karat_tensor *tensor) {
  const json_t *entry = json_object_get(archive->entries, name);
  return entry && parse_entry(name, entry, tensor, &(extent){0}, NULL);
}

bool karat_archive_get(const karat_archive *archive, const char *name, karat_tensor *tensor) {
  const json_t *entry = json_object_get(archive->entries, name);
  extent bytes;
  if (!entry || !parse_entry(name, entry, tensor, &bytes, NULL)) return false;
  tensor->data = g_malloc(karat_byte_count(tensor) + 1);  // Never NULL.
  memcpy(tensor->data, archive->data + bytes.begin, karat_byte_count(tensor));
  return true;
}

GString *karat_archive_bytes(json_t *metadata, int count, const char *const *names,
                             const karat_tensor *tensors) {
  g_autoptr(json_t) header = json_pack("{sO}", "__metadata__", metadata);
  GString *data = g_string_new(NULL);
  // Widest first, which leaves every tensor aligned for readers that map the file.
  for (size_t size = 8; size > 0; size /= 2) {
    for (int i = 0; i < count; i++) {
      if (karat_dtype_size(tensors[i].dtype) != size) continue;
      const json_int_t begin = (json_int_t)data->len;
      g_autofree char *dtype = g_ascii_strup(karat_dtype_names[tensors[i].dtype], -1);
      g_string_append_len(data, tensors[i].data, (gssize)karat_byte_count(&tensors[i]));
      json_object_set_new(
          header, names[i],
          json_pack("{ss so s[II]}", "dtype", dtype, "shape", karat_list_to_json(&tensors[i].shape),
                    "data_offsets", begin, (json_int_t)data->len));
    }
  }
  g_autofree char *json = json_dumps(header, JSON_COMPACT);
  const size_t header_size = (strlen(json) + 7) / 8 * 8;
  g_autofree char *padded = g_strdup_printf("%-*s", (int)header_size, json);
  const uint64_t prefix = GUINT64_TO_LE(header_size);
  g_string_prepend(data, padded);
  g_string_prepend_len(data, (const char *)&prefix, sizeof prefix);
  return data;
}
