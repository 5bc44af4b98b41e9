// Slices. The kernels copy the items of the innermost axis.
#include "accelerated/neon/kernels.h"
#include "accelerated/neon/vector.h"
#include "accelerated/shared/slice_walk.h"

#define VECTOR INT64_C(16)  // Bytes.
#define MOST_REGISTERS 4    // Of one TBL.
#define LONG_ITEM 256       // From here on libc's memcpy repays its call.

// How one TBL picks a vector of items from the bytes that they span. That serves every size of
// item, either direction, and steps of up to four items or so.
typedef struct lookup {
  int registers;                  // 0 if it cannot.
  int64_t loads[MOST_REGISTERS];  // From the first item. They stay within the span (GEN-3).
  uint8_t picks[VECTOR];
} lookup;

static lookup lookup_of(axis line, int64_t item) {
  if (item >= VECTOR || VECTOR % item != 0 || line.count < VECTOR / item) return (lookup){0};
  const int64_t reach = (VECTOR / item - 1) * line.step;
  const int64_t lowest = smaller(reach, 0), span = (reach < 0 ? -reach : reach) + item;
  if (span > MOST_REGISTERS * VECTOR) return (lookup){0};

  lookup table = {.registers = span <= 2 * VECTOR ? 1 + (span > VECTOR) : MOST_REGISTERS};
  for (int i = 0; i < MOST_REGISTERS; i++)
    table.loads[i] = lowest + smaller(i * VECTOR, span - VECTOR);
  for (int byte = 0; byte < VECTOR; byte++) {
    const int64_t source = byte / item * line.step + byte % item;
    const int64_t holder = (source - lowest) / VECTOR;
    table.picks[byte] = (uint8_t)(holder * VECTOR + source - table.loads[holder]);
  }
  return table;
}

SPECIALISED uint8x16_t look_up(const uint8_t *from, const lookup *table, int registers) {
  const uint8x16_t picks = vld1q_u8(table->picks);
  uint8x16x4_t bytes;
  UNROLLED for (int i = 0; i < registers; i++) bytes.val[i] = vld1q_u8(from + table->loads[i]);
  if (registers == 1) return vqtbl1q_u8(bytes.val[0], picks);
  if (registers == 2) return vqtbl2q_u8((uint8x16x2_t){{bytes.val[0], bytes.val[1]}}, picks);
  return vqtbl4q_u8(bytes, picks);
}

SPECIALISED void copy_by_table(uint8_t *to, const uint8_t *from, axis line, int64_t item,
                               const lookup *shared, int registers) {
  const lookup table = *shared;  // No store can change a copy, so it stays in registers.
  const int64_t width = VECTOR / item, last = line.count - width;
  for (int64_t at = 0, source = 0; at < last * item; at += VECTOR, source += width * line.step)
    vst1q_u8(to + at, look_up(from + source, &table, registers));
  vst1q_u8(to + last * item, look_up(from + last * line.step, &table, registers));
}

static void copy_by_vector(uint8_t *to, const uint8_t *from, axis line, int64_t item) {
  const int64_t last = item - VECTOR;
  for (int64_t i = 0; i < line.count; i++, to += item) {
    const uint8_t *source = from + i * line.step;
    for (int64_t at = 0; at < last; at += VECTOR) vst1q_u8(to + at, vld1q_u8(source + at));
    vst1q_u8(to + last, vld1q_u8(source + last));
  }
}

SPECIALISED void copy_by_item(uint8_t *to, const uint8_t *from, axis line, int64_t item) {
  for (int64_t i = 0; i < line.count; i++) memcpy(to + i * item, from + i * line.step, item);
}

// Returns the name of the path.
static const char *copy_line(uint8_t *to, const uint8_t *from, axis line, int64_t item,
                             const lookup *table) {
  if (table->registers > 0) {
    if (table->registers == 1) copy_by_table(to, from, line, item, table, 1);
    if (table->registers == 2) copy_by_table(to, from, line, item, table, 2);
    if (table->registers == 4) copy_by_table(to, from, line, item, table, 4);
    return "table lookups";
  }
  if (item >= LONG_ITEM) {
    copy_by_item(to, from, line, item);
    return "memcpy";
  }
  if (item >= VECTOR) {
    copy_by_vector(to, from, line, item);
    return "row vectors";
  }
  // With a constant size, an item is one load and one store.
  if (item == 1) {
    copy_by_item(to, from, line, 1);
  } else if (item == 2) {
    copy_by_item(to, from, line, 2);
  } else if (item == 4) {
    copy_by_item(to, from, line, 4);
  } else if (item == 8) {
    copy_by_item(to, from, line, 8);
  } else {
    for (int64_t i = 0; i < line.count; i++) copy_short(to + i * item, from + i * line.step, item);
  }
  return "plain loop";
}

karat_status karat_neon_slice(karat_call *call) {
  uint8_t *to = call->outputs[0].data;
  call->path = call->view >= 0 ? "view" : "empty";
  if (karat_element_count(&call->outputs[0]) == 0 || (call->view >= 0 && !to)) return KARAT_OK;
  karat_selection selection;
  const karat_status status = karat_select(call, &selection);
  if (status != KARAT_OK) return status;

  const uint8_t *input = call->inputs[0].data;
  walk items = walk_of(&call->inputs[0], &selection);
  const axis line = items.axes[0];
  const lookup table = lookup_of(line, items.item);
  int64_t position[KARAT_SLICE_MAX_RANK] = {0};
  do {
    call->path = copy_line(to, input + items.offset, line, items.item, &table);
    to += line.count * items.item;
  } while (next_line(&items, position));
  return KARAT_OK;
}
