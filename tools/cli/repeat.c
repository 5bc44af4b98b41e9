#include "tools/cli/repeat.h"

#include "conformance/driver/text.h"
#include "conformance/judge/judge.h"
#include "tools/cli/calls.h"

char *karat_port_command(const karat_options *options, const char *port) {
  GString *command = g_string_new("karat run");
  g_autofree char *path = port && port[0] == '-' ? g_strconcat("./", port, NULL) : NULL;
  if (port) karat_append_word(command, path ? path : port);
  const char *const settings[][2] = {{"--worker", options->worker},
                                     {"--launcher", options->launcher}};
  for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
    if (!settings[i][1]) continue;
    karat_append_word(command, settings[i][0]);
    karat_append_word(command, settings[i][1]);
  }
  if (options->timeout != KARAT_DEFAULT_TIMEOUT)
    g_string_append_printf(command, " --timeout %g", options->timeout);
  if (options->memory != KARAT_DEFAULT_MEMORY)
    g_string_append_printf(command, " --memory %g", options->memory);
  if (options->no_guard_pages) g_string_append(command, " --no-guard-pages");
  if (options->has_level)
    g_string_append_printf(command, " --level %s", karat_level_name(options->level));
  return g_string_free(command, false);
}

static void append_globs(GString *command, const char *option, char **globs) {
  for (char **glob = globs; glob && *glob; glob++) {
    karat_append_word(command, option);
    karat_append_word(command, *glob);
  }
}

char *karat_whole_command(const karat_options *options, const char *port_command) {
  GString *command = g_string_new(port_command);
  if (options->choice.depth == KARAT_FULL) g_string_append(command, " --depth full");
  if (options->fresh > 0)
    g_string_append_printf(command, " --fresh %g --seed %" PRId64, options->fresh, options->seed);
  if (options->within > 0) g_string_append_printf(command, " --within %g", options->within);
  if (options->choice.shards)
    g_string_append_printf(command, " --shard %d/%d", options->choice.shard + 1,
                           options->choice.shards);
  if (options->jobs > 1) g_string_append_printf(command, " -j %d", options->jobs);
  append_globs(command, "--waivers", (char *[]){options->waivers, NULL});
  g_auto(GStrv) calls = karat_texts_of_calls(options->choice.calls);
  append_globs(command, "--call", calls);
  append_globs(command, "--filter", options->choice.filters);
  append_globs(command, "--exclude", options->choice.excluded);
  return g_string_free(command, false);
}
