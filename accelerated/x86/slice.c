// Slices. The kernels copy the items of the innermost axis, and threads divide the items.
#include "accelerated/shared/slice_walk.h"
#include "accelerated/x86/kernels.h"

#define LONG_ITEM 2048  // From here on libc's memcpy repays its call.
#define AHEAD 4096      // How many bytes of items before their turn are fetched.

typedef struct copy {
  walk items;
  const char *input;
  char *output;
} copy;

// All stores but the first and the last are aligned, since one that straddles two cache lines costs
// more than such a load. Those two overlap their neighbours.
static void copy_rows(char *to, const char *from, axis line, int64_t item) {
  const int64_t last = item - VECTOR, ahead = AHEAD / item;
  for (int64_t i = 0; i < line.count; i++, to += item) {
    const char *row = from + i * line.step,
               *later = from + smaller(i + ahead, line.count - 1) * line.step;
    store(to, load(row));
    int64_t at = VECTOR - (int64_t)((uintptr_t)to % VECTOR);
    __builtin_prefetch(later);
    for (; at + VECTOR < last; at += 2 * VECTOR) {
      __builtin_prefetch(later + at + VECTOR);
      const floats first = load(row + at), second = load(row + at + VECTOR);
      store(to + at, first);
      store(to + at + VECTOR, second);
    }
    if (at < last) store(to + at, load(row + at));
    store(to + last, load(row + last));
  }
}

// For items of `width` to twice as many bytes: two moves, which may overlap.
SPECIALISED void copy_short_items(char *to, const char *from, axis line, int64_t item,
                                  int64_t width) {
  for (int64_t i = 0; item == width && i < line.count; i++)
    memcpy(to + i * width, from + i * line.step, width);
  for (int64_t i = 0; item > width && i < line.count; i++) {
    memcpy(to + i * item, from + i * line.step, width);
    memcpy(to + i * item + item - width, from + i * line.step + item - width, width);
  }
}

static void copy_line(char *to, const char *from, axis line, int64_t item) {
  if (item >= LONG_ITEM) {
    for (int64_t i = 0; i < line.count; i++) memcpy(to + i * item, from + i * line.step, item);
  } else if (item >= VECTOR) {
    copy_rows(to, from, line, item);
  } else {
    UNROLLED for (int shift = 0; shift < 6; shift++) {
      if (item >> shift == 1) copy_short_items(to, from, line, item, INT64_C(1) << shift);
    }
  }
}

static void copy_items(const void *shared, int64_t first, int64_t end, int thread) {
  (void)thread;
  const copy *job = shared;
  walk items = job->items;
  const axis line = items.axes[0];
  int64_t position[KARAT_SLICE_MAX_RANK] = {first % line.count}, rest = first / line.count;
  for (int i = 1; i < items.rank; rest /= items.axes[i++].count) {
    position[i] = rest % items.axes[i].count;
    items.offset += position[i] * items.axes[i].step;
  }
  for (int64_t skipped = position[0]; first < end; skipped = 0) {
    const axis part = {smaller(line.count - skipped, end - first), line.step};
    copy_line(job->output + first * items.item, job->input + items.offset + skipped * line.step,
              part, items.item);
    first += part.count;
    (void)next_line(&items, position);
  }
}

static void copy_bytes(const void *shared, int64_t first, int64_t end, int thread) {
  (void)thread;
  const copy *job = shared;
  memcpy(job->output + first, job->input + job->items.offset + first, (size_t)(end - first));
}

karat_status ISA(karat_x86_slice)(karat_call *call) {
  const int64_t bytes = (int64_t)karat_byte_count(&call->outputs[0]);
  call->path = call->view >= 0 ? "view" : "empty";
  if (bytes == 0 || (call->view >= 0 && !call->outputs[0].data)) return KARAT_OK;
  karat_selection selection;
  const karat_status status = karat_select(call, &selection);
  if (status != KARAT_OK) return status;

  const copy job = {walk_of(&call->inputs[0], &selection), call->inputs[0].data,
                    call->outputs[0].data};
  const int64_t item = job.items.item;
  call->path = item == bytes || item >= LONG_ITEM ? "memcpy"
               : item >= VECTOR                   ? "row vectors"
                                                  : "plain loop";
  karat_cpu_share(call, item == bytes ? bytes : bytes / item, (double)bytes,
                  item == bytes ? copy_bytes : copy_items, &job);
  return KARAT_OK;
}
