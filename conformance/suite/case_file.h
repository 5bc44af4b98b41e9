// A call and its result as a file (docs/formats.md).
#ifndef KARAT_CONFORMANCE_SUITE_CASE_FILE_H_
#define KARAT_CONFORMANCE_SUITE_CASE_FILE_H_

#include "conformance/base/error.h"
#include "conformance/cases/case.h"
#include "conformance/wire/messages.h"

typedef struct karat_case_file {
  bool has_op;           // Whether `call.op` is known, which it may be even for an invalid file.
  bool names_reference;  // As its `source`, which is how it was exported.
  karat_call call;
  karat_result result;
} karat_case_file;

// Clear the file afterwards, whether this succeeds or not.
bool karat_case_file_read(karat_case_file *file, const char *path, GError **error);
void karat_case_file_clear(karat_case_file *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(karat_case_file, karat_case_file_clear)

// `call` and `status` come from karat_expect(), unless the file is to have `inputs_only`.
GString *karat_case_file_bytes(const karat_case *described, const karat_call *call,
                               karat_status status, bool inputs_only);

#endif  // KARAT_CONFORMANCE_SUITE_CASE_FILE_H_
