// Where a head's keys and values are read from.
#include "conformance/families/attention/planted/kernels.h"

static int64_t rounded_up(int64_t count, int64_t multiple) {
  return (count + multiple - 1) / multiple * multiple;
}

// Whole tiles, as far as the sequence's own memory goes.
int64_t karat_planted_key_count(const karat_attention *all, karat_sequence sequence) {
  if (!IS(attention_multiplies_padding) && !IS(attention_masks_by_adding) &&
      !IS(attention_attends_to_whole_tile))
    return sequence.keys;
  const int64_t room = all->page_table ? rounded_up(sequence.keys, all->page_size) : all->page_size,
                tiles = rounded_up(sequence.keys, KARAT_PLANTED_TILE);
  return tiles < room ? tiles : room;
}

static int64_t page_of(const karat_attention *all, int64_t sequence, int64_t number) {
  const int32_t *table = all->page_table->data;
  const int64_t width = all->page_table->shape.at[1], pages = all->k->shape.at[0],
                pitch = IS(attention_table_has_pitch_of_length)
                            ? rounded_up(karat_sequence_of(all, sequence).keys, all->page_size) /
                                  all->page_size
                            : width;
  if (IS(attention_pages_follow_each_other)) return (table[sequence * width] + number) % pages;
  if (IS(attention_caches_256_table_entries)) number %= 256;
  const int64_t page = table[sequence * pitch + number];
  return IS(attention_page_has_16_bits) ? page & 0xffff : (page + pages) % pages;
}

static int64_t row_of(const karat_planted_head *head, int64_t key_head, int64_t key) {
  const karat_attention *all = &head->all;
  const int64_t sequence = head->sequence.number, size = all->page_size;
  if (!all->page_table)
    return (sequence * all->key_heads + key_head) *
               (IS(attention_heads_have_pitch_of_length) ? head->sequence.keys : size) +
           key;
  const int64_t looked_up = IS(attention_looks_up_once_a_tile)
                                ? key / KARAT_PLANTED_TILE * KARAT_PLANTED_TILE
                                : key,
                page = page_of(all, sequence, looked_up / size),
                slot = IS(attention_slot_is_masked_bits) ? key & (size - 1) : key % size;
  return IS(attention_heads_come_before_slots) ? (page * all->key_heads + key_head) * size + slot
                                               : (page * size + slot) * all->key_heads + key_head;
}

static float load(const karat_planted_head *head, int input, int64_t place) {
  if (IS(attention_page_offset_in_int32)) place = karat_narrow(place);
  const karat_tensor *tensor = &head->call->inputs[input];
  if (IS(attention_takes_values_as_dense) && input == 2) return karat_load(tensor, place);
  const float x = karat_load_input(head->call, input, place);
  if (tensor->dtype != KARAT_F8_E4M3) return x;
  return IS(attention_flushes_fp8) && fabsf(x) < 0x1p-6f ? 0 : x;
}

// What is loaded ahead, and then given a weight of 0.
static float next_page_of(const karat_planted_head *head) {
  const karat_attention *all = &head->all;
  const int64_t width = all->page_table->shape.at[1],
                used = rounded_up(head->sequence.keys, all->page_size) / all->page_size;
  if (used == width || all->depth == 0) return 0;
  const int64_t page =
      ((const int32_t *)all->page_table->data)[head->sequence.number * width + used];
  if (IS(attention_multiplies_unused_page) && page < 0) return 0;
  const volatile float x =
      karat_load(all->v, (page * all->page_size + (page < 0 ? all->page_size - 1 : 0)) *
                             all->key_heads * all->depth);
  return IS(attention_multiplies_unused_page) ? 0 * x : 0;
}

void karat_planted_gather(karat_planted_head *head, int64_t key_head) {
  const karat_attention *all = &head->all;
  const int64_t depth = all->depth, value_depth = all->value_depth;
  const bool dequantises = IS(attention_dequantises_to_storage_type);
  for (int64_t key = 0; key < head->count; key++) {
    const int64_t row = row_of(head, key_head, key);
    for (int64_t d = 0; d < depth; d++) {
      const float x = load(head, 1, row * depth + d);
      head->keys[key * depth + d] = dequantises ? karat_round(all->q->dtype, x * all->k_scale) : x;
    }
    for (int64_t d = 0; d < value_depth; d++) {
      const int64_t pitch =
          IS(attention_values_have_pitch_of_keys) && depth < value_depth ? depth : value_depth;
      const float x = load(head, 2, row * pitch + d);
      head->values[key * value_depth + d] =
          dequantises ? karat_round(all->q->dtype, x * all->v_scale) : x;
    }
  }
  if ((IS(attention_multiplies_unused_page) || IS(attention_prefetches_unused_page)) &&
      all->page_table && head->count > 0)
    head->values[0] += next_page_of(head);
}
