#include "conformance/diagnosis/known_faults.h"

#include <string.h>

#include "conformance/base/resources.h"

// NOLINTNEXTLINE(misc-no-recursion): once for each pair of braces.
void karat_expand_braces(const char *glob, GStrvBuilder *globs) {
  const char *open = strchr(glob, '{'), *close = strchr(glob, '}');
  if (!open) {
    g_strv_builder_add(globs, glob);
    return;
  }
  g_autofree char *inside = g_strndup(open + 1, (gsize)(close - open - 1));
  g_auto(GStrv) choices = g_strsplit(inside, ",", -1);
  for (char **choice = choices; *choice; choice++) {
    g_autofree char *one =
        g_strdup_printf("%.*s%s%s", (int)(open - glob), glob, *choice, close + 1);
    karat_expand_braces(one, globs);
  }
}

char **karat_globs_of(const karat_change *change) {
  g_autoptr(GStrvBuilder) globs = g_strv_builder_new();
  g_auto(GStrv) words = g_strsplit(change->where, " ", -1);
  for (char **word = words; *word; word++) karat_expand_braces(*word, globs);
  return g_strv_builder_end(globs);
}

bool karat_change_touches(const karat_change *change, karat_op op) {
  if (karat_is_user_op(op)) return false;
  g_auto(GStrv) globs = karat_globs_of(change);
  for (char **glob = globs; *glob; glob++) {
    (*glob)[strcspn(*glob, "/")] = '\0';
    if (g_pattern_match_simple(*glob, karat_ops[op].name)) return true;
  }
  return false;
}

karat_session *karat_planted_session(const karat_change *change, karat_settings settings,
                                     GError **error) {
  g_autofree char *library = karat_resource("conformance/planted/libplanted.so");
  g_autofree char *launcher = g_strconcat("/usr/bin/env KARAT_PLANTED=", change->name, NULL);
  return karat_session_open(&(karat_target){.port = library, .launcher = launcher}, settings,
                            error);
}

karat_session *karat_open_planted(const karat_change *change) {
  g_autoptr(GError) error = NULL;
  // Tests share the machine with each other.
  karat_session *session =
      karat_planted_session(change, (karat_settings){.timeout = 120, .memory = 12e9}, &error);
  g_assert_no_error(error);
  return session;
}
