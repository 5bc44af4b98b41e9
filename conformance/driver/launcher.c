#include "conformance/driver/launcher.h"

#include <string.h>

#include "conformance/driver/connection.h"

// A launcher may be a script of any name, so it is asked: only a shell takes the quotes off.
static bool has_shell(char **launcher, double timeout) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_addv(builder, (const char **)launcher);
  g_strv_builder_add_many(builder, "test", "karat", "=", "'karat'", NULL);
  g_auto(GStrv) command = g_strv_builder_end(builder);
  karat_process process = {0};
  if (!karat_process_start(&process, command, NULL)) return false;
  g_autofree char *ending = karat_process_stop(&process, karat_time_to_start(timeout));
  karat_printing_clear(&process.printed);
  return strcmp(ending, "exited with status 0") == 0;
}

// A home folder is the shell's to find, and a space that the user has quoted is quoted already.
static char *quoted(const char *word) {
  const int home = g_str_has_prefix(word, "~/") ? 2 : 0;
  g_auto(GStrv) parts = NULL;
  if (!word[home + strspn(word + home, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_./+@:,-")] ||
      (strchr(word, ' ') && g_shell_parse_argv(word, NULL, &parts, NULL) && !parts[1]))
    return NULL;
  g_autofree char *rest = g_shell_quote(word + home);
  return g_strdup_printf("%.*s%s", home, word, rest);
}

void karat_quote_for_launcher(char **launcher, char **words, double timeout) {
  for (bool asked = false; *words; words++) {
    g_autofree char *safe = quoted(*words);
    if (!safe) continue;
    if (!asked && !has_shell(launcher, timeout)) return;
    asked = true;
    g_free(*words);
    *words = g_steal_pointer(&safe);
  }
}
