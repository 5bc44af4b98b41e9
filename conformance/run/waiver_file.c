// Reads files of waivers.
#include <string.h>

#include "conformance/base/error.h"
#include "conformance/base/files.h"
#include "conformance/base/resources.h"
#include "conformance/run/waivers.h"
#include "conformance/suite/conventions.h"

#define FORMAT_VERSION "1"
#define MAX_MEBIBYTES 1

static void clear_waiver(void *pointer) {
  karat_waiver *waiver = pointer;
  char *const texts[] = {waiver->cases,  waiver->reason,  waiver->port,   waiver->rule,
                         waiver->status, waiver->matches, waiver->expires};
  for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) g_free(texts[i]);
}

static char **condition_of(karat_waiver *waiver, const char *key) {
  if (strcmp(key, "port") == 0) return &waiver->port;
  if (strcmp(key, "rule") == 0) return &waiver->rule;
  if (strcmp(key, "status") == 0) return &waiver->status;
  if (strcmp(key, "matches") == 0) return &waiver->matches;
  return strcmp(key, "expires") == 0 ? &waiver->expires : NULL;
}

// A waiver holds through the day that it names, in UTC.
static bool read_expiry(karat_waiver *waiver, GError **error) {
  g_autofree char *last = g_strconcat(waiver->expires, "T23:59:59Z", NULL);
  g_autoptr(GDateTime) end = g_date_time_new_from_iso8601(last, NULL);
  if (!end)
    return KARAT_FAIL(error, "expires takes a date such as 2030-06-30, not '%s'", waiver->expires);
  waiver->expired = g_date_time_to_unix(end) < g_get_real_time() / G_USEC_PER_SEC;
  return true;
}

// A slip must not leave a waiver wider than it was meant to be.
static bool check_reason(const karat_waiver *waiver, GError **error) {
  g_autofree char *first = g_strndup(waiver->reason, strcspn(waiver->reason, " \t"));
  const bool conditional =
      waiver->port || waiver->rule || waiver->status || waiver->matches || waiver->expires;
  const bool bullet = g_regex_match_simple("^([-+*]+|\\d+[.)])$", waiver->cases, 0, 0);
  if (bullet && (!conditional || waiver->cases[0] != '*'))
    return KARAT_FAIL(
        error, "the line begins with the bullet '%s'; take it away, or write */* for every case",
        waiver->cases);
  if (g_regex_match_simple("/\\*|\\*/", first, 0, 0))
    return KARAT_FAIL(error, "'%s' is a second pattern; a line has one, and it comes first", first);
  g_autoptr(GRegex) condition = g_regex_new(
      "\\b(expires?\\W*\\d|(port|matches|expires?)\\s*=|rule\\s*[=:]\\W*[a-z]+-\\d|"
      "status\\s*[=:]\\W*(bounded|fail|crash|timeout)|matches:|^\\W*port:)\\S*",
      G_REGEX_CASELESS, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  if (!g_regex_match(condition, waiver->reason, 0, &match)) return true;
  g_autofree char *misplaced = g_match_info_fetch(match, 0);
  return KARAT_FAIL(error,
                    "'%s' is in the reason, where it would limit nothing; write conditions as "
                    "KEY=VALUE, right after the pattern",
                    misplaced);
}

static bool find_match(karat_waiver *waiver, GError **error) {
  waiver->conventions = karat_conventions_named(waiver->matches);
  for (karat_change_id id = KARAT_UNCHANGED + 1; id < KARAT_CHANGE_COUNT; id++) {
    if (strcmp(karat_changes[id].name, waiver->matches) == 0) waiver->change = id;
  }
  return waiver->conventions || waiver->change ||
         KARAT_FAIL(error, "there is no convention '%s', and no known fault of that name",
                    waiver->matches);
}

static bool check_waiver(karat_waiver *waiver, GError **error) {
  static const char *const statuses[] = {"bounded", "fail", "crash", "timeout", NULL};
  // No id has any other, so the waiver would cover nothing, and look as if it did.
  if (!g_regex_match_simple("^[!-~]+$", waiver->cases, 0, 0))
    return KARAT_FAIL(error, "'%s' has a character that is not printable ASCII", waiver->cases);
  if (!waiver->reason[0]) return KARAT_FAIL(error, "'%s' needs a reason after it", waiver->cases);
  if (waiver->status && !g_strv_contains(statuses, waiver->status))
    return KARAT_FAIL(error, "status takes bounded, fail, crash or timeout, not '%s'",
                      waiver->status);
  return (!waiver->matches || find_match(waiver, error)) &&
         (!waiver->expires || read_expiry(waiver, error)) && check_reason(waiver, error);
}

// PATTERN [KEY=VALUE...] REASON, with no space at either end.
static bool read_waiver(const char *line, karat_waiver *waiver, GError **error) {
  g_autoptr(GRegex) condition = g_regex_new("^\\s*([A-Za-z]+)\\s*=\\s*(\\S+)(.*)$", 0, 0, NULL);
  waiver->cases = g_strndup(line, strcspn(line, " \t"));
  waiver->reason = g_strdup(line + strlen(waiver->cases));
  for (;;) {
    g_auto(GStrv) parts = g_regex_split(condition, waiver->reason, 0);
    if (g_strv_length(parts) < 4) break;
    g_autofree char *key = g_ascii_strdown(parts[1], -1);
    char **value = condition_of(waiver, key);
    if (!value)
      return KARAT_FAIL(error, "'%s=' is none of port, rule, status, matches and expires",
                        parts[1]);
    if (*value) return KARAT_FAIL(error, "'%s=' is given twice", key);
    *value = g_strdup(parts[2]);
    g_free(waiver->reason);
    waiver->reason = g_strdup(parts[3]);
  }
  g_strstrip(waiver->reason);
  return check_waiver(waiver, error);
}

static bool read_line(char *line, karat_waiver origin, GArray *waivers, GError **error) {
  if (!g_strstrip(line)[0] || line[0] == '#') return true;
  if (g_regex_match_simple("^format\\s", line, 0, 0)) {
    const char *version = g_strchug(line + strlen("format"));
    return strcmp(version, FORMAT_VERSION) == 0 ||
           KARAT_FAIL(error, "it has format '%s', and this Karat knows " FORMAT_VERSION, version);
  }
  g_array_append_val(waivers, origin);
  return read_waiver(line, &g_array_index(waivers, karat_waiver, waivers->len - 1), error);
}

// `origin` says where its waivers come from.
static bool read_file(const char *path, karat_waiver origin, GArray *waivers, GError **error) {
  g_auto(GStrv) lines = karat_read_lines(path, MAX_MEBIBYTES, error);
  if (!lines) return false;
  for (origin.line = 1; lines[origin.line - 1]; origin.line++) {
    if (read_line(lines[origin.line - 1], origin, waivers, error)) continue;
    g_prefix_error(error, "%s:%d: ", path, origin.line);
    return false;
  }
  return true;
}

GArray *karat_waivers_read(const char *path, GError **error) {
  g_autoptr(GArray) waivers = g_array_new(false, false, sizeof(karat_waiver));
  g_array_set_clear_func(waivers, clear_waiver);
  return !path || read_file(path, (karat_waiver){.file = path}, waivers, error)
             ? g_steal_pointer(&waivers)
             : NULL;
}

bool karat_waivers_add_adapter(GArray *waivers, const karat_adapter *adapter, GError **error) {
  if (!adapter->waivers) return true;
  for (guint i = 0; i < waivers->len; i++) {
    if (g_array_index(waivers, karat_waiver, i).adapter == adapter) return true;
  }
  g_autofree char *path = karat_resource(adapter->waivers);
  const karat_waiver origin = {.adapter = adapter, .file = strrchr(adapter->waivers, '/') + 1};
  return read_file(path, origin, waivers, error);
}
