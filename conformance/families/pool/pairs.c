// K12: conditions in pairs, since a fast path has several and a fault may lie where they meet.
#include "conformance/generator/pairs.h"

#include "conformance/families/pool/recipe.h"

#define MOST_TAPS 12000

static int64_t span_of(karat_pool_axis axis) { return axis.dilation * (axis.kernel - 1) + 1; }

// Each pad is 0, 1, half of the span or nearly all of it.
static karat_pool_axis padded(karat_pool_axis axis, int64_t code) {
  static const int sizes[KARAT_PAIR_LEVELS][2] = {{0, 0}, {0, 0}, {0, 0}, {2, 2}, {2, 2}, {1, 0},
                                                  {0, 1}, {3, 1}, {1, 3}, {2, 0}, {3, 3}};
  const int64_t most = span_of(axis) - 1, pads[] = {0, MIN(most, 1), most / 2, most};
  axis.before = pads[sizes[code][0]];
  axis.after = pads[sizes[code][1]];
  return axis;
}

static void emit_row(karat_sink *sink, karat_pooling call, karat_row row) {
  // The kernel and the stride, as two digits.
  const int64_t window = KARAT_FACTOR(row, 0, 22, 32, 31, 44, 21, 33, 52, 22, 32, 71, 12);
  call.y = call.x = (karat_pool_axis){.kernel = window / 10, .stride = window % 10, .dilation = 1};
  const int64_t oddity = karat_level_of(row, 1, 11);
  karat_pool_axis *odd = oddity % 2 ? &call.x : &call.y;
  if (oddity / 2 == 0) odd->dilation = 2;
  if (oddity / 2 == 1) odd->kernel++;
  if (oddity / 2 == 2) odd->stride++;
  call.y = padded(call.y, karat_level_of(row, 2, 11));
  call.x = padded(call.x, karat_level_of(row, 3, 11));
  call.ceil_mode = karat_level_of(row, 4, 4) & 1;
  call.count_include_pad = karat_level_of(row, 4, 4) >> 1;
  call.pattern = (karat_pattern)KARAT_FACTOR(row, 5, KARAT_BELL, KARAT_NEGATIVE, KARAT_SPECIALS,
                                             KARAT_NEGATIVE, KARAT_OFFSET, KARAT_TIES,
                                             KARAT_SPECIALS, KARAT_SUBNORMAL);

  const int64_t lanes = KARAT_FACTOR(row, 6, 4, 8, 9, 16, 19, 24, 32, 37, 64, 71, 264);
  int64_t others[] = {KARAT_FACTOR(row, 7, 1, 2, 3), KARAT_FACTOR(row, 8, 1, 2, 3, 4, 5),
                      KARAT_FACTOR(row, 9, 1, 2, 3, 4, 5, 9)};
  for (int i = 0;
       i < 6 &&
       lanes * others[0] * others[1] * others[2] * call.y.kernel * call.x.kernel > MOST_TAPS;
       i++)
    others[(i + row.number) % 3] = (others[(i + row.number) % 3] + 1) / 2;
  const bool planar = call.layout == KARAT_NCHW;
  const int64_t spare = karat_level_of(row, 10, 4);
  call.images = others[0];
  call.channels = planar ? others[2] : lanes;
  call.y = karat_fitted(call.y, others[1], spare & 1);
  call.x = karat_fitted(call.x, planar ? lanes : others[2], spare >> 1);
  karat_emit_pooling(sink, call);
}

// Each condition of a usual window broken alone, with lanes that fill their vectors.
static void list_near_misses(karat_sink *sink, karat_pooling call, karat_pool_axis usual) {
  const bool planar = call.layout == KARAT_NCHW;
  call.images = 1;
  call.channels = planar ? 1 : 16;
  call.pattern = KARAT_NEGATIVE;
  for (int code = 0; code < 12; code++) {
    call.y = call.x = usual;
    karat_pool_axis *broken = code % 2 ? &call.x : &call.y;
    int64_t *members[] = {&broken->kernel, &broken->stride, &broken->dilation,
                          &broken->before, &broken->after,  &broken->before};
    *members[code / 2] += code < 10 ? 1 : -MIN(usual.before, 1);
    call.y = karat_fitted(call.y, 2, 0);
    call.x = karat_fitted(call.x, planar ? 16 : 2, 0);
    karat_emit_pooling(sink, call);
  }
}

void karat_list_pool_pairs(karat_sink *sink) {
  for (int variant = 0; variant < 12; variant++) {
    const karat_pooling call = {
        .op = KARAT_MAX_POOL2D + variant / 6, .dtype = variant / 2 % 3, .layout = variant % 2};
    if (!karat_sink_wants_op(sink, call.op)) continue;
    for (int64_t number = 0; number < KARAT_PAIR_ROWS; number++)
      emit_row(sink, call, (karat_row){number, (uint64_t)variant});
    const karat_pool_axis usual[] = {{0, 2, 2, 1, 0, 0},
                                     {0, 3, 2, 1, 0, 0},
                                     {0, 3, 2, 1, 1, 1},
                                     {0, 3, 1, 1, 1, 1},
                                     {0, 4, 4, 1, 0, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(usual); i++) list_near_misses(sink, call, usual[i]);
  }
}
