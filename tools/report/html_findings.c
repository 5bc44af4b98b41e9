#include "tools/report/html_findings.h"

#include <string.h>

#include "conformance/suite/rules.h"
#include "tools/report/formats.h"

#define MOST_CELLS 64
#define PICTURE 288  // Pixels along the longer side, at most.

static int extent_of(const json_t *map, size_t axis) {
  return (int)json_integer_value(json_array_get(json_object_get(map, "extents"), axis));
}

static const char *name_of(const json_t *map, size_t axis) {
  const char *name = json_string_value(json_array_get(json_object_get(map, "axes"), axis));
  return name ? name : "";
}

static void write_map(GString *page, const json_t *map) {
  const json_t *rows = json_object_get(map, "rows");
  const int height = (int)MIN(json_array_size(rows), MOST_CELLS),
            width = (int)MIN(json_string_length(json_array_get(rows, 0)), MOST_CELLS);
  if (height == 0 || width == 0) return;
  const int cell = MIN(PICTURE / MAX(height, width), 24), side = cell - (cell > 4);
  karat_append_markup(page,
                      "<figure><svg role=\"img\" aria-label=\"Where the wrong elements lie\" "
                      "width=\"%d\" height=\"%d\">",
                      width * cell, height * cell);
  for (int y = 0; y < height; y++) {
    const char *row = json_string_value(json_array_get(rows, (size_t)y));
    for (int x = 0; row && x < width && row[x]; x++) {
      const int share = CLAMP(row[x] - '0', 0, 9);
      karat_append_markup(page, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" class=\"%s\"/>",
                          x * cell, y * cell, side, side,
                          share == 0   ? "right"
                          : share == 9 ? "wrong"
                                       : "partly");
    }
  }
  g_autofree char *shape = json_dumps(json_object_get(map, "shape"), JSON_COMPACT);
  karat_append_markup(page,
                      "</svg><figcaption>Down: %s (%d). Across: %s (%d).<br><i "
                      "class=\"wrong\"></i> all wrong <i class=\"partly\"></i> some "
                      "<i class=\"right\"></i> none<br><code>%s%s</code> of "
                      "<code>%s</code></figcaption></figure>\n",
                      name_of(map, 0), extent_of(map, 0), name_of(map, 1), extent_of(map, 1),
                      karat_text_at(map, "output"), shape ? shape : "", karat_text_at(map, "id"));
}

// One of the two pictures. The cells in which the other differs stand out in that of what was seen.
static void write_cells(GString *page, const json_t *keys, bool seen) {
  const json_t *rows = json_object_get(keys, seen ? "seen" : "expected"),
               *wanted = json_object_get(keys, "expected");
  const int height = (int)MIN(json_array_size(rows), MOST_CELLS),
            width = (int)MIN(json_string_length(json_array_get(rows, 0)), MOST_CELLS),
            cell = MIN(PICTURE / MAX(MAX(height, width), 1), 24), side = cell - (cell > 4);
  const char *title = seen ? "The keys that each query saw" : "The keys that each query should see";
  karat_append_markup(page,
                      "<figure><svg role=\"img\" aria-label=\"%s\" width=\"%d\" height=\"%d\">",
                      title, width * cell, height * cell);
  for (int y = 0; y < height; y++) {
    const char *row = json_string_value(json_array_get(rows, (size_t)y)),
               *right = json_string_value(json_array_get(wanted, (size_t)y));
    for (int x = 0; row && right && x < width && row[x] && right[x]; x++) {
      static const char *const classes[2][2] = {{"right", "partly"}, {"wrong", "seen"}};
      karat_append_markup(page, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" class=\"%s\"/>",
                          x * cell, y * cell, side, side, classes[row[x] == '1'][right[x] == '1']);
    }
  }
  karat_append_markup(page, "</svg><figcaption>%s. ", title);
}

static void write_keys(GString *page, const json_t *keys) {
  if (!keys) return;
  write_cells(page, keys, false);
  karat_append_markup(page,
                      "Down: queries from %d. Across: keys from %d.<br>Sequence %d, head %d of "
                      "<code>%s</code></figcaption></figure>\n",
                      (int)karat_number_at(keys, "first_query"),
                      (int)karat_number_at(keys, "first_key"),
                      (int)karat_number_at(keys, "sequence"), (int)karat_number_at(keys, "head"),
                      karat_text_at(keys, "id"));
  write_cells(page, keys, true);
  g_string_append(page,
                  "<br><i class=\"seen\"></i> rightly <i class=\"wrong\"></i> wrongly <i "
                  "class=\"partly\"></i> missed</figcaption></figure>\n");
}

static void write_row(GString *page, const char *label, bool is_code, const char *text) {
  if (text[0])
    karat_append_markup(page, "<dt>%s</dt><dd class=\"%s\">%s</dd>\n", label,
                        is_code ? "code" : "prose", text);
}

static void write_finding(GString *page, const json_t *finding, int number) {
  const json_t *example = json_object_get(finding, "case");
  const karat_rule *also = karat_rule_named(karat_text_at(finding, "also"));
  g_autofree char *extent = karat_finding_extent(finding), *call = karat_finding_call(finding),
                  *shared = karat_finding_shared(finding),
                  *matches = karat_finding_matches(finding),
                  *like = karat_finding_resembles(finding),
                  *besides = karat_finding_besides(finding),
                  *second = also ? g_strconcat(also->id, ": ", also->title, NULL)
                                 : g_strdup(karat_text_at(finding, "also")),
                  *paths = karat_join_texts(json_object_get(example, "paths"), "\n"),
                  *files = karat_join_texts(json_object_get(finding, "files"), "\n");
  // The spec's pages are wrapped, but for their formulas and tables.
  g_autoptr(GRegex) wrap = g_regex_new("(?<=\\S)\\n(?=[^\\s|\\d])", 0, 0, NULL);
  g_autofree char *text =
      g_regex_replace_literal(wrap, karat_text_at(finding, "text"), -1, 0, " ", 0, NULL);
  const char *rule = karat_text_at(finding, "rule"), *port = karat_text_at(finding, "port");
  karat_append_markup(page,
                      "<article id=\"finding-%d\"><h3><span class=\"tag\">%s</span> %s</h3><p "
                      "class=\"quiet\">%s%s%s</p><div><dl>\n",
                      number, rule[0] ? rule : karat_text_at(example, "status"),
                      karat_text_at(finding, "title"), port, port[0] ? ": " : "", extent);
  write_row(page, "Because", false, karat_text_at(finding, "reason"));
  write_row(page, "Found", false, karat_text_at(finding, "measured"));
  write_row(page, "Keys", false, karat_text_at(json_object_get(finding, "keys"), "text"));
  write_row(page, "Shared", false, shared);
  write_row(page, "Matches", false, matches);
  write_row(page, "Like", false, like);
  write_row(page, "Smallest case", true, call);
  write_row(page, "Result", true, karat_text_at(example, "detail"));
  write_row(page, "Besides", true, besides);
  write_row(page, "Memory", false, karat_text_at(example, "memory"));
  write_row(page, "Threads", false, karat_text_at(example, "threads"));
  write_row(page, "Path", false, paths);
  write_row(page, "Printed", true, karat_text_at(example, "printed"));
  write_row(page, "The rule", false, text);
  write_row(page, "Also", false, second);
  write_row(page, "Repeat", true, karat_text_at(finding, "repeat"));
  write_row(page, "Files", true, files);
  g_string_append(page, "</dl>\n");
  write_keys(page, json_object_get(finding, "keys"));
  write_map(page, json_object_get(finding, "map"));
  g_string_append(page, "</div></article>\n");
}

void karat_write_html_findings(GString *page, const json_t *findings) {
  if (json_array_size(findings) > 0) g_string_append(page, "<h2>Findings</h2>\n");
  for (size_t i = 0; i < json_array_size(findings); i++)
    write_finding(page, json_array_get(findings, i), (int)i + 1);
}
