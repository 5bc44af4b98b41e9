#include "tools/cli/waivers.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "conformance/conventions/conventions.h"
#include "conformance/driver/error.h"
#include "conformance/driver/resources.h"
#include "conformance/driver/text.h"
#include "tools/report/files.h"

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

static bool check_waiver(karat_waiver *waiver, GError **error) {
  static const char *const statuses[] = {"bounded", "fail", "crash", "timeout", NULL};
  // No id has any other, so the waiver would cover nothing, and look as if it did.
  if (!g_regex_match_simple("^[!-~]+$", waiver->cases, 0, 0))
    return KARAT_FAIL(error, "'%s' has a character that is not printable ASCII", waiver->cases);
  if (!waiver->reason[0]) return KARAT_FAIL(error, "'%s' needs a reason after it", waiver->cases);
  if (waiver->status && !g_strv_contains(statuses, waiver->status))
    return KARAT_FAIL(error, "status takes bounded, fail, crash or timeout, not '%s'",
                      waiver->status);
  if (waiver->matches && !karat_convention_named(waiver->matches))
    return KARAT_FAIL(error, "there is no convention '%s'", waiver->matches);
  return !waiver->expires || read_expiry(waiver, error);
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
  g_autofree char *text = karat_read_text(path, MAX_MEBIBYTES, error);
  if (!text) return false;
  // Text that was pasted from a page may have no-break spaces.
  g_autoptr(GRegex) space = g_regex_new("\\p{Zs}", 0, 0, NULL);
  g_autofree char *plain = g_regex_replace_literal(space, text, -1, 0, " ", 0, NULL);
  g_auto(GStrv) lines = g_regex_split_simple("\r\n|\r|\n", plain, 0, 0);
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

static bool allows(const char *condition, const char *value) {
  return !condition || g_strcmp0(condition, value) == 0;
}

const karat_waiver *karat_waivers_apply(GArray *waivers, const karat_adapter *adapter,
                                        const char *port, const char *id, karat_verdict *verdict,
                                        karat_level level) {
  if (verdict->grade == KARAT_GRADE_UNSUPPORTED) return NULL;
  for (guint i = 0; i < waivers->len; i++) {
    karat_waiver *waiver = &g_array_index(waivers, karat_waiver, i);
    if (waiver->adapter && waiver->adapter != adapter) continue;
    if (!allows(waiver->port, port) || fnmatch(waiver->cases, id, 0) != 0) continue;
    waiver->met++;
    if (!waiver->expired && karat_falls_short(verdict->grade, level) &&
        allows(waiver->rule, verdict->rule) &&
        allows(waiver->status, karat_grade_names[verdict->grade]) &&
        (!waiver->matches || (verdict->matches & karat_convention_named(waiver->matches)))) {
      waiver->waived++;
      verdict->grade = KARAT_GRADE_WAIVED;
      return waiver;
    }
  }
  return NULL;
}

static const char *state_of(const karat_waiver *waiver) {
  if (waiver->expired) return "expired";
  if (waiver->waived > 0) return "used";
  return waiver->met > 0 ? "unneeded" : "unmet";
}

json_t *karat_waivers_conclude(const GArray *waivers) {
  json_t *entries = json_array();
  for (guint i = 0; i < waivers->len; i++) {
    const karat_waiver *waiver = &g_array_index(waivers, karat_waiver, i);
    json_array_append_new(
        entries, json_pack("{ss* si ss ss ss* ss* ss sI}", "library",
                           waiver->adapter ? waiver->adapter->name : NULL, "line", waiver->line,
                           "cases", waiver->cases, "reason", waiver->reason, "matches",
                           waiver->matches, "expires", waiver->expires, "state", state_of(waiver),
                           "waived", (json_int_t)waiver->waived));
    g_autofree char *place =
        g_strdup_printf("%s:%d: the waiver for %s", waiver->file, waiver->line, waiver->cases);
    g_autofree char *shown = karat_printable(place);
    if (waiver->expired) {
      printf("%s expired on %s\n", shown, waiver->expires);
    } else if (waiver->met > 0 && waiver->waived == 0) {
      printf("%s is not needed by any of its %" PRId64 " cases that ran\n", shown, waiver->met);
    }
  }
  return entries;
}
