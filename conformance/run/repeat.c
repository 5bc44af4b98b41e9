#include "conformance/run/repeat.h"

#include "conformance/base/text.h"
#include "conformance/judge/judge.h"
#include "conformance/suite/walk.h"

char *karat_port_command(const karat_run_config *config, const char *port) {
  GString *command = g_string_new("karat run");
  g_autofree char *path = port && port[0] == '-' ? g_strconcat("./", port, NULL) : NULL;
  if (port) karat_append_word(command, path ? path : port);
  karat_append_each(command, "--ops", config->ops);
  const char *const settings[][2] = {{"--worker", config->worker},
                                     {"--launcher", config->launcher}};
  for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
    if (!settings[i][1]) continue;
    karat_append_word(command, settings[i][0]);
    karat_append_word(command, settings[i][1]);
  }
  if (config->timeout != KARAT_DEFAULT_TIMEOUT)
    g_string_append_printf(command, " --timeout %g", config->timeout);
  if (config->memory != KARAT_DEFAULT_MEMORY)
    g_string_append_printf(command, " --memory %g", config->memory);
  if (config->no_guard_pages) g_string_append(command, " --no-guard-pages");
  if (config->has_level)
    g_string_append_printf(command, " --level %s", karat_level_name(config->level));
  return g_string_free(command, false);
}

char *karat_whole_command(const karat_run_config *config, const char *port_command) {
  GString *command = g_string_new(port_command);
  if (config->choice.depth == KARAT_FULL) g_string_append(command, " --depth full");
  if (config->fresh > 0)
    g_string_append_printf(command, " --fresh %g --seed %" PRId64, config->fresh, config->seed);
  if (config->within > 0) g_string_append_printf(command, " --within %g", config->within);
  if (config->choice.shards)
    g_string_append_printf(command, " --shard %d/%d", config->choice.shard + 1,
                           config->choice.shards);
  if (config->jobs > 1) g_string_append_printf(command, " -j %d", config->jobs);
  karat_append_each(command, "--waivers", (char *[]){config->waivers, NULL});
  g_auto(GStrv) calls = karat_texts_of_calls(config->choice.calls);
  karat_append_each(command, "--call", calls);
  karat_append_each(command, "--filter", config->choice.filters);
  karat_append_each(command, "--exclude", config->choice.excluded);
  return g_string_free(command, false);
}
