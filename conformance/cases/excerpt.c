#include "conformance/cases/excerpt.h"

const char *const karat_repetition_names[KARAT_REPETITION_COUNT] = {
    "again", "alone", "in other batches", "in other chunks", "in other pages", "without pages"};

void karat_excerpt_clear(karat_excerpt *part) {
  karat_call_release(&part->call);
  g_clear_pointer(&part->rows, g_free);
  g_clear_pointer(&part->what, g_free);
}

bool karat_slice_of_batch(int64_t batch, int number, int64_t *first, int64_t *count,
                          karat_repetition *kind) {
  static const int64_t sizes[] = {2, 3, 4, 5, 8, 9, 16, 17, 32, 33, 64, 65, 128, 129, 255, 256};
  const int turn = number - 3;
  if (turn >= (int)G_N_ELEMENTS(sizes) || (turn >= 0 && sizes[turn] >= batch)) return false;
  *kind = number == 0 ? KARAT_AGAIN : (turn < 0 ? KARAT_ALONE : KARAT_IN_OTHER_BATCHES);
  *count = number == 0 ? batch : (turn < 0 ? 1 : sizes[turn]);
  // Each batch starts at another row, so that rows change their places in a tile too.
  *first = turn >= 0 ? turn % (batch - *count + 1) : (number == 2) * (batch - 1);
  return true;
}

bool karat_excerpt_of_batch(const karat_call *planned, unsigned batched_inputs, int number,
                            karat_excerpt *part) {
  const karat_list *shape = &planned->outputs[0].shape;
  const int64_t batch = shape->at[0], rows = karat_element_count(planned->outputs) / batch /
                                             karat_row_width(planned->outputs);
  int64_t first, count;
  if (!karat_slice_of_batch(batch, number, &first, &count, &part->kind)) return false;
  part->call = *planned;
  for (int i = 0; i < KARAT_MAX_TENSORS; i++) part->call.outputs[i].data = NULL;
  for (int i = 0; i < karat_ops[planned->op].input_count; i++) {
    karat_tensor *input = karat_input(&part->call, i);
    const char *start = input->data;
    if (batched_inputs >> i & 1) {
      start += karat_byte_count(input) / (size_t)batch * (size_t)first;
      input->shape.at[0] = count;
    }
    input->data = memcpy(g_malloc(karat_byte_count(input) + 1), start, karat_byte_count(input));
  }
  part->rows = g_new(int64_t, count * rows);
  for (int64_t i = 0; i < count * rows; i++) part->rows[i] = first * rows + i;
  part->what = number == 0 ? g_strdup("the call is repeated")
                           : g_strdup_printf("the %" PRId64 " rows from %" PRId64
                                             " on come without the other %" PRId64,
                                             count, first, batch - count);
  return true;
}
