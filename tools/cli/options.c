#include "tools/cli/options.h"

#include <string.h>

#define DEFAULT_TIMEOUT 20

// 0 for the first word or for none, 1 for the second, and -1 with an error for any other.
static int choose(const char *option, const char *value, const char *first, const char *second,
                  GError **error) {
  if (!value || strcmp(value, first) == 0) return 0;
  if (strcmp(value, second) == 0) return 1;
  (void)KARAT_FAIL(error, "%s takes %s or %s, not '%s'", option, first, second, value);
  return -1;
}

bool karat_parse_options(const karat_command *command, char **words, karat_options *options,
                         GError **error) {
  static char *no_arguments[] = {NULL};
  g_autofree char *depth = NULL, *level = NULL;
  *options = (karat_options){.timeout = DEFAULT_TIMEOUT};
  // As file names, so that they stay the bytes that were typed.
  const GOptionArg text = G_OPTION_ARG_FILENAME, texts = G_OPTION_ARG_FILENAME_ARRAY;
  const struct {
    int taken_with;
    GOptionEntry entry;
  } all[] = {
      {~0, {G_OPTION_REMAINING, 0, 0, texts, &options->arguments, NULL, command->arguments}},
      {~0,
       {"filter", 0, 0, texts, &options->choice.filters,
        "Only cases whose id matches, such as 'max_pool2d/f32/*'; may be repeated", "GLOB"}},
      {KARAT_TAKES_DEPTH, {"depth", 0, 0, text, &depth, "How many cases [quick]", "quick|full"}},
      {KARAT_TAKES_VERDICTS,
       {"level", 0, 0, text, &level,
        "The least that passes [run: the port's claim; check: bounded]", "exact|bounded"}},
      {KARAT_TAKES_VERDICTS,
       {"json", 0, 0, text, &options->json, "Write a report with every case", "FILE"}},
      {KARAT_TAKES_PORTS,
       {"require", 0, 0, texts, &options->required, "Fail unless this port runs; may be repeated",
        "PORT"}},
      {KARAT_TAKES_PORTS,
       {"timeout", 0, 0, G_OPTION_ARG_DOUBLE, &options->timeout,
        "For one run of a kernel [" G_STRINGIFY(DEFAULT_TIMEOUT) "]", "SECONDS"}},
      {KARAT_TAKES_PORTS,
       {"worker", 0, 0, text, &options->worker, "Use this worker, built for the port's machine",
        "PATH"}},
      {KARAT_TAKES_PORTS,
       {"launcher", 0, 0, text, &options->launcher, "Start the worker through this command",
        "PREFIX"}},
      {KARAT_TAKES_FILES,
       {"flushes-subnormals", 0, 0, G_OPTION_ARG_NONE, &options->flushes,
        "The results come from arithmetic that flushes subnormals", NULL}},
      {KARAT_TAKES_EXPORT,
       {"unchecked", 0, 0, G_OPTION_ARG_NONE, &options->unchecked,
        "Do not check the reference against the goldens; for regenerating them", NULL}},
  };
  GOptionEntry entries[G_N_ELEMENTS(all) + 1] = {0};
  for (size_t i = 0, count = 0; i < G_N_ELEMENTS(all); i++) {
    if (all[i].taken_with & command->takes) entries[count++] = all[i].entry;
  }

  g_autofree char *program = g_strconcat("karat ", command->name, NULL);
  g_set_prgname(program);
  g_autoptr(GOptionContext) context = g_option_context_new(NULL);
  g_option_context_set_summary(context, command->summary);
  g_option_context_add_main_entries(context, entries, NULL);
  g_auto(GStrv) copy = g_strdupv(words);
  if (!g_option_context_parse_strv(context, &copy, error)) return false;

  if (!options->arguments) options->arguments = no_arguments;
  if (!(options->timeout > 0 && options->timeout <= 1e6))
    return KARAT_FAIL(error, "--timeout takes seconds above 0, and at most a million");
  const int deep = choose("--depth", depth, "quick", "full", error);
  const int exact = deep < 0 ? -1 : choose("--level", level, "bounded", "exact", error);
  options->choice.depth = deep > 0 ? KARAT_FULL : KARAT_QUICK;
  options->has_level = level != NULL;
  options->level = exact > 0 ? KARAT_EXACT : KARAT_BOUNDED;
  return exact >= 0;
}

static bool count_case(const karat_case *visited, void *count) {
  (void)visited;
  ++*(int64_t *)count;
  return true;
}

static bool stop_at_first(const karat_case *visited, void *unused) {
  (void)visited, (void)unused;
  return false;
}

int64_t karat_count_cases(const karat_choice *choice, GError **error) {
  // Each by itself: a misspelt one among several would otherwise drop its cases unnoticed.
  for (char **filter = choice->filters; filter && *filter; filter++) {
    const karat_choice alone = {choice->depth, (char *[]){*filter, NULL}};
    if (!karat_walk_cases(&alone, stop_at_first, NULL)) continue;
    (void)KARAT_FAIL(
        error, "no case matches the filter '%s'; ids begin with OP/, and `karat list` shows them",
        *filter);
    return 0;
  }
  int64_t count = 0;
  karat_walk_cases(choice, count_case, &count);
  return count;
}
