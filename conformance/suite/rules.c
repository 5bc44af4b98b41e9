#include "conformance/suite/rules.h"

#include "conformance/base/resources.h"
#include "karat/ops.h"

static void read_page(const char *name, GArray *rules) {
  g_autofree char *path = g_strdup_printf("docs/spec/%s.md", name), *page = NULL;
  if (!karat_read_resource(path, &page, NULL)) return;
  g_autoptr(GRegex) section = g_regex_new("^### ([A-Z]+-\\d+): (.*?)\n\n(.*?)\\s*(?=^#|\\z)",
                                          G_REGEX_MULTILINE | G_REGEX_DOTALL, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  for (g_regex_match(section, page, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    const karat_rule rule = {g_match_info_fetch(match, 1), g_match_info_fetch(match, 2),
                             g_match_info_fetch(match, 3), g_intern_string(path)};
    g_array_append_val(rules, rule);
  }
}

static void *read_rules(void *unused) {
  (void)unused;
  GArray *rules = g_array_new(true, true, sizeof(karat_rule));
  read_page("README", rules);
  for (karat_family family = 0; family <= KARAT_FAMILY_USER; family++)
    read_page(karat_family_names[family], rules);
  return rules;
}

const karat_rule *karat_rules(void) {
  static GOnce once = G_ONCE_INIT;
  const GArray *rules = g_once(&once, read_rules, NULL);
  return (const karat_rule *)rules->data;
}

const karat_rule *karat_rule_named(const char *id) {
  for (const karat_rule *rule = karat_rules(); rule->id; rule++) {
    if (g_strcmp0(rule->id, id) == 0) return rule;
  }
  return NULL;
}
