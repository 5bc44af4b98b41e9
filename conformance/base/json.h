// Fields of a JSON object that may come from a file, and so may be missing or of any type.
#ifndef KARAT_CONFORMANCE_BASE_JSON_H_
#define KARAT_CONFORMANCE_BASE_JSON_H_

#include <glib.h>
#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

// A field that is a string, or else "".
static inline const char *karat_text_at(const json_t *object, const char *key) {
  const char *text = json_string_value(json_object_get(object, key));
  return text ? text : "";
}

// A field that is an integer, or else 0.
static inline json_int_t karat_number_at(const json_t *object, const char *key) {
  return json_integer_value(json_object_get(object, key));
}

#endif  // KARAT_CONFORMANCE_BASE_JSON_H_
