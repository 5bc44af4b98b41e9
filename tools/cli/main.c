// The karat command.
#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "conformance/driver/text.h"
#include "tools/cli/options.h"

static const karat_command commands[] = {
    {"run", "[PORT...]",
     "Run the suite on ports: built-in names, or paths of libraries. With none, on each built-in "
     "port that this machine can run.",
     KARAT_TAKES_DEPTH | KARAT_TAKES_VERDICTS | KARAT_TAKES_PORTS, karat_run},
    {"list", "", "Print the ids of the cases.", KARAT_TAKES_DEPTH, karat_list_cases},
    {"export", "DIR", "Write the cases as files, with the reference's outputs.",
     KARAT_TAKES_DEPTH | KARAT_TAKES_EXPORT, karat_export},
    {"check", "PATH...",
     "Judge outputs that were recorded elsewhere, from case files or folders of them.",
     KARAT_TAKES_VERDICTS | KARAT_TAKES_FILES, karat_check},
};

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

static bool dispatch(char **words, int *status, GError **error) {
  if (!words[0]) return KARAT_FAIL(error, "no command given; try `karat --help`");
  if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, words[0])) {
    print_usage();
    return true;
  }
  if (strcmp(words[0], "--version") == 0) {
    printf("karat: spec version %d, port interface version %d\n", KARAT_SPEC_VERSION,
           KARAT_INTERFACE_VERSION);
    return true;
  }
  // `bazel run` starts a program among its own files, and paths are the user's.
  const char *folder = g_getenv("BUILD_WORKING_DIRECTORY");
  if (folder && chdir(folder) != 0)
    return KARAT_FAIL(error, "cannot enter %s: %s", folder, g_strerror(errno));

  for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
    if (strcmp(words[0], commands[i].name) != 0) continue;
    static karat_options options;
    if (!karat_parse_options(&commands[i], words, &options, error)) return false;
    *status = commands[i].run(&options, error);
    return !*error;
  }
  return KARAT_FAIL(error, "there is no command '%s'; try `karat --help`", words[0]);
}

int main(int argc, char **argv) {
  (void)argc;
  (void)setlocale(LC_CTYPE, "");  // For GLib's help text. Numbers keep their C form.
  g_autoptr(GError) error = NULL;
  int status = KARAT_EXIT_PASSED;
  if (dispatch(argv + 1, &status, &error) && (fflush(stdout) != 0 || ferror(stdout))) {
    (void)KARAT_FAIL(&error, "cannot write to standard output");
  }
  if (!error) return status;
  g_autofree char *message = karat_printable(error->message);
  (void)fflush(stdout);
  (void)fprintf(stderr, "karat: %s\n", message);
  return KARAT_EXIT_TROUBLE;
}
