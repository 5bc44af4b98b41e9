// The command line (docs/command.md).
#ifndef KARAT_TOOLS_CLI_OPTIONS_H_
#define KARAT_TOOLS_CLI_OPTIONS_H_

#include "conformance/cases/case.h"
#include "conformance/driver/error.h"

enum { KARAT_EXIT_PASSED, KARAT_EXIT_FELL_SHORT, KARAT_EXIT_TROUBLE };

// Which options a command takes.
enum {
  KARAT_TAKES_DEPTH = 1,
  KARAT_TAKES_VERDICTS = 2,
  KARAT_TAKES_PORTS = 4,
  KARAT_TAKES_FILES = 8,
  KARAT_TAKES_EXPORT = 16
};

// The strings live until the process ends.
typedef struct karat_options {
  char **arguments;  // Ends with NULL.
  karat_choice choice;
  bool has_level;
  karat_level level;
  char *json, *worker, *launcher;
  char **required;
  double timeout;
  gboolean flushes, unchecked;
} karat_options;

typedef struct karat_command {
  const char *name, *arguments, *summary;
  int takes;
  // Returns the exit status. It sets the error, unless it has said what is wrong itself.
  int (*run)(const karat_options *options, GError **error);
} karat_command;

// `words` begins with the command's name. --help prints the help and exits.
bool karat_parse_options(const karat_command *command, char **words, karat_options *options,
                         GError **error);

// The number of chosen cases. None is an error.
int64_t karat_count_cases(const karat_choice *choice, GError **error);

int karat_run(const karat_options *options, GError **error);
int karat_list_cases(const karat_options *options, GError **error);
int karat_export(const karat_options *options, GError **error);
int karat_check(const karat_options *options, GError **error);

#endif  // KARAT_TOOLS_CLI_OPTIONS_H_
