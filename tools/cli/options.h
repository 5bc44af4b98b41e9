// The command line (docs/command.md).
#ifndef KARAT_TOOLS_CLI_OPTIONS_H_
#define KARAT_TOOLS_CLI_OPTIONS_H_

#include "conformance/run/config.h"
#include "conformance/suite/walk.h"
#include "tools/report/report.h"

// Which options a command takes.
enum {
  KARAT_TAKES_DEPTH = 1,
  KARAT_TAKES_VERDICTS = 2,
  KARAT_TAKES_PORTS = 4,
  KARAT_TAKES_FILES = 8,
  KARAT_TAKES_EXPORT = 16,
  KARAT_TAKES_SUITE = 32,
  KARAT_TAKES_BENCH = 64,
  KARAT_TAKES_FILTER = 128,
  KARAT_TAKES_SHARD = 256,
  KARAT_TAKES_REPORTS = 512,
  KARAT_TAKES_LIBRARY = 1024
};

// The strings live until the process ends.
typedef struct karat_options {
  char **arguments;         // Ends with NULL.
  karat_run_config config;  // Other commands than `run` use parts of it.
  karat_report_files files;
  char *chart;
  int threads, operand_bits, accumulator_bits, function_bits;
  char **libraries, **peers;
  gboolean flushes, unchecked, list, dry_run, inputs_only, force;
} karat_options;

typedef struct karat_command {
  const char *name, *arguments, *summary;  // A name may be two words.
  int takes;
  // Returns the exit status. It sets the error, unless it has said what is wrong itself.
  int (*run)(const karat_options *options, GError **error);
} karat_command;

// `words` begins with the last word of the command's name. --help prints the help and exits.
bool karat_parse_options(const karat_command *command, char **words, karat_options *options,
                         GError **error);

// The number of chosen cases. None is an error. `ids`, unless it is NULL, saves a walk: it has the
// chosen cases, and may have those of the other shards.
int64_t karat_count_cases(const karat_choice *choice, const GPtrArray *ids, GError **error);

int karat_run(const karat_options *options, GError **error);
int karat_list_cases(const karat_options *options, GError **error);
int karat_export(const karat_options *options, GError **error);
int karat_check(const karat_options *options, GError **error);
int karat_bench(const karat_options *options, GError **error);
int karat_show_report(const karat_options *options, GError **error);
int karat_merge_reports(const karat_options *options, GError **error);
int karat_compare_reports(const karat_options *options, GError **error);
int karat_verify_report(const karat_options *options, GError **error);
int karat_new_port(const karat_options *options, GError **error);
int karat_doctor(const karat_options *options, GError **error);

void karat_print_version(void);

#endif  // KARAT_TOOLS_CLI_OPTIONS_H_
