// The user's files: reading text, and replacing a file in one step.
#ifndef KARAT_TOOLS_REPORT_FILES_H_
#define KARAT_TOOLS_REPORT_FILES_H_

#include "conformance/driver/error.h"

// UTF-8 of at most so many MiB, without its byte order mark. NULL on error.
char *karat_read_text(const char *path, int mebibytes, GError **error);

// For the file that an option names. NULL is none, and passes.
bool karat_can_write(const char *option, const char *path, GError **error);
bool karat_write_file(const char *path, const GString *text, GError **error);

#endif  // KARAT_TOOLS_REPORT_FILES_H_
