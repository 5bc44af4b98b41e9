// The karat command.
#include <locale.h>
#include <stdio.h>
#include <string.h>

#include "conformance/base/files.h"
#include "conformance/base/interrupt.h"
#include "conformance/base/text.h"
#include "tools/cli/options.h"

enum { CASES = KARAT_TAKES_FILTER | KARAT_TAKES_DEPTH };

static const karat_command commands[] = {
    {"run", "[PORT...]",
     "Run the suite on ports: built-in names, or paths of libraries. With none, on each built-in "
     "port that this machine can run.",
     CASES | KARAT_TAKES_SHARD | KARAT_TAKES_VERDICTS | KARAT_TAKES_REPORTS | KARAT_TAKES_PORTS |
         KARAT_TAKES_SUITE,
     karat_run},
    {"new-port", "DIR", "Write a small working port, to put your own kernel in.", 0,
     karat_new_port},
    {"doctor", "", "Say what can run on this machine, and what to install for the rest.", 0,
     karat_doctor},
    {"list", "", "Print the ids of the cases.", CASES | KARAT_TAKES_SHARD, karat_list_cases},
    {"export", "DIR", "Write the cases as files, with the reference's outputs.",
     CASES | KARAT_TAKES_SHARD | KARAT_TAKES_EXPORT, karat_export},
    {"check", "PATH...",
     "Judge outputs that were recorded elsewhere, from case files or folders of them.",
     KARAT_TAKES_FILTER | KARAT_TAKES_VERDICTS | KARAT_TAKES_REPORTS | KARAT_TAKES_FILES,
     karat_check},
    {"bench", "[PORT...]",
     "Verify ports on common workloads, and time them side by side. With none, each built-in port "
     "that is not emulated.",
     KARAT_TAKES_FILTER | KARAT_TAKES_VERDICTS | KARAT_TAKES_PORTS | KARAT_TAKES_BENCH,
     karat_bench},
    {"report show", "REPORT", "Print a JSON report's findings, or write it in another format.",
     KARAT_TAKES_REPORTS, karat_show_report},
    {"report merge", "REPORT...", "Join the reports of shards, or of different ports.",
     KARAT_TAKES_REPORTS, karat_merge_reports},
    {"report compare", "OLD NEW", "Say what has changed between two runs.", 0,
     karat_compare_reports},
    {"report verify", "REPORT",
     "Check that a report is unchanged, and has every chosen case for each port.",
     CASES | KARAT_TAKES_LIBRARY, karat_verify_report},
};

void karat_print_version(void) {
  printf("karat: version " KARAT_VERSION ", spec version %d, port interface version %d\n",
         KARAT_SPEC_VERSION, KARAT_INTERFACE_VERSION);
}

static void print_usage(void) {
  printf(
      "Usage: karat COMMAND [OPTION...]\n\nTells whether a port of an ML kernel is right, and if "
      "not, what is wrong.\n");
  for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
    printf("\n  karat %s %s\n      %s\n", commands[i].name, commands[i].arguments,
           commands[i].summary);
  printf(
      "\n`karat COMMAND --help` lists the options.\nExit status: 0 passed, 1 a case fell short, 2 "
      "could not do what was asked.\n");
}

static bool asks_for_help(const char *word) {
  return word && g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, word);
}

static bool dispatch(char **words, int *status, GError **error) {
  if (!words[0]) return KARAT_FAIL(error, "no command given; try `karat --help`");
  if (asks_for_help(words[0])) {
    print_usage();
    return true;
  }
  if (strcmp(words[0], "--version") == 0) {
    karat_print_version();
    return true;
  }
  if (!karat_enter_users_folder(error)) return false;

  const bool two_words = strcmp(words[0], "report") == 0;
  g_autofree char *name = g_strjoin(" ", words[0], two_words ? words[1] : NULL, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
    if (strcmp(name, commands[i].name) != 0) continue;
    static karat_options options;
    if (!karat_parse_options(&commands[i], words + two_words, &options, error)) return false;
    if (options.files.json || options.files.junit || options.files.html || options.chart ||
        options.config.reproducers)
      karat_outlive_output();
    *status = commands[i].run(&options, error);
    return !*error;
  }
  if (two_words && asks_for_help(words[1])) {
    print_usage();
    return true;
  }
  if (two_words) return KARAT_FAIL(error, "report is followed by show, merge, compare or verify");
  return KARAT_FAIL(error, "there is no command '%s'; try `karat --help`", words[0]);
}

int main(int argc, char **argv) {
  (void)argc;
  (void)setlocale(LC_CTYPE, "");  // For GLib's help text. Numbers keep their C form.
  g_autoptr(GError) error = NULL;
  int status = KARAT_EXIT_PASSED;
  if (dispatch(argv + 1, &status, &error) && (fflush(stdout) != 0 || ferror(stdout)) &&
      !karat_output_was_closed()) {
    (void)KARAT_FAIL(&error, "cannot write to standard output");
  }
  g_autofree char *message = error ? karat_printable(error->message) : NULL;
  (void)fflush(stdout);
  if (error) (void)fprintf(stderr, "karat: %s\n", message);
  karat_resume_interrupt();
  return error ? KARAT_EXIT_TROUBLE : status;
}
