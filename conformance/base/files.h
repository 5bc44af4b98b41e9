// The user's files: reading text, and replacing a file in one step.
#ifndef KARAT_CONFORMANCE_BASE_FILES_H_
#define KARAT_CONFORMANCE_BASE_FILES_H_

#include "conformance/base/error.h"

// UTF-8 of at most so many MiB, without its byte order mark. NULL on error.
char *karat_read_text(const char *path, int mebibytes, GError **error);

// Its lines, however they end. Text that was pasted from a page may have no-break spaces, which
// become plain ones.
char **karat_read_lines(const char *path, int mebibytes, GError **error);

// In these three, a path may be NULL.

// Whether it is a file that is not empty, and that writing would replace.
bool karat_has_contents(const char *path);

// Whether writing to one would replace the other, even if neither exists yet.
bool karat_is_same_file(const char *a, const char *b);

// For the file that an option names. Any contents must match `kind`, a regular expression.
bool karat_can_write(const char *option, const char *path, const char *kind, GError **error);

bool karat_write_file(const char *path, const GString *text, GError **error);

// `bazel run` starts a program among its own files, but a path means what it does to the user.
bool karat_enter_users_folder(GError **error);

#endif  // KARAT_CONFORMANCE_BASE_FILES_H_
