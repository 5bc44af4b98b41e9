#include "tools/cli/chart.h"

#include <math.h>

#include "conformance/base/files.h"
#include "conformance/cases/calls.h"

enum { WIDTH = 760, LEFT = 220, RIGHT = 30, TOP = 62, ROW = 24, BOTTOM = 34 };

// The axis is logarithmic, between two powers of 2.
typedef struct scale {
  int least, most;
} scale;

static double x_of(scale axis, double power) {
  return LEFT + (power - axis.least) / (axis.most - axis.least) * (WIDTH - LEFT - RIGHT);
}

// The operation, and each of its choices but the type, such as a layout.
static char *label_of(const karat_call *call) {
  const karat_op_info *op = &karat_ops[call->op];
  GString *label = g_string_new(op->name);
  for (int i = karat_type_param_of(call->op) != NULL; i < op->param_count; i++) {
    const karat_param_info *info = &op->params[i];
    if (info->kind == KARAT_PARAM_CHOICE)
      g_string_append_printf(label, ", %s",
                             info->choices[karat_param_get(&call->params, info).at[0]]);
  }
  return g_string_free(label, false);
}

G_GNUC_PRINTF(2, 3) static void draw(GString *svg, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
  va_end(arguments);
  g_string_append_printf(svg, "%s\n", markup);
}

static void draw_axis(GString *svg, scale axis, int floor) {
  for (int power = axis.least; power <= axis.most; power++) {
    const double x = x_of(axis, power);
    draw(svg, "<path d='M%.1f %dV%d' stroke='%s'/>", x, TOP - ROW / 2, floor,
         power == 0 ? "#333" : "#ddd");
    draw(svg, "<text x='%.1f' y='%d' text-anchor='middle'>%s%.0f×</text>", x, floor + 18,
         power < 0 ? "1/" : "", exp2(power < 0 ? -power : power));
  }
}

bool karat_draw_chart(const char *path, const char *port, int threads, const GArray *points,
                      GError **error) {
  if (points->len == 0)
    return KARAT_FAIL(
        error, "there is no chart, since %s shares no timed workload with another port", port);
  g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GString) dots = g_string_new(NULL);
  scale axis = {-1, 1};
  for (guint i = 0; i < points->len; i++) {
    const double power = log2(g_array_index(points, karat_point, i).ratio);
    axis = (scale){MIN(axis.least, (int)floor(power)), MAX(axis.most, (int)ceil(power))};
  }
  for (guint i = 0; i < points->len; i++) {
    const karat_point *point = &g_array_index(points, karat_point, i);
    g_autofree char *label = label_of(&point->workload->call);
    guint row = labels->len;
    if (!g_ptr_array_find_with_equal_func(labels, label, g_str_equal, &row)) {
      draw(dots, "<text x='%d' y='%u' text-anchor='end'>%s</text>", LEFT - 14, TOP + row * ROW + 4,
           label);
      g_ptr_array_add(labels, g_steal_pointer(&label));
    }
    draw(
        dots,
        "<circle cx='%.1f' cy='%u' r='5' fill='%s' opacity='.65'><title>%s: %.2f×</title></circle>",
        x_of(axis, log2(point->ratio)), TOP + row * ROW, point->ratio < 1 ? "#c8500a" : "#1668b3",
        point->workload->id, point->ratio);
  }
  const int floor = TOP + (int)labels->len * ROW - ROW / 2;
  g_autoptr(GString) svg = g_string_new(NULL);
  draw(svg,
       "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' "
       "font-size='13'>",
       WIDTH, floor + BOTTOM);
  draw(svg, "<rect width='%d' height='%d' fill='white'/>", WIDTH, floor + BOTTOM);
  draw(svg,
       "<text x='16' y='28' font-weight='bold'>Speed of %s over the fastest other port, on %d %s. "
       "Each dot is a workload.</text>",
       port, threads, threads == 1 ? "thread" : "threads");
  draw_axis(svg, axis, floor);
  g_string_append_printf(svg, "%s</svg>\n", dots->str);
  return karat_write_file(path, svg, error);
}
