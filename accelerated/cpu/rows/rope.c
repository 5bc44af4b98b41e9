// rope, a head at a time.
#include "accelerated/cpu/elements.h"
#include "accelerated/cpu/kernels.h"

typedef struct head {
  const char *input;
  char *output;
  const float *cos, *sin;
  int64_t pairs;
} head;

// ROPE-3, on up to a vector of pairs from this one on.
SPECIALISED void turn_halves(karat_dtype dtype, head of, int64_t pair, int64_t count) {
  const int64_t first = pair * size_of(dtype), second = (of.pairs + pair) * size_of(dtype);
  const floats cos = load_some(KARAT_F32, of.cos + pair, count),
               sin = load_some(KARAT_F32, of.sin + pair, count);
  const floats x = load_some(dtype, of.input + first, count),
               y = load_some(dtype, of.input + second, count);
  store_some(dtype, of.output + first, count, fused(x, cos, -(y * sin)));
  store_some(dtype, of.output + second, count, fused(y, cos, x * sin));
}

// The same on up to half a vector of pairs, each in two lanes.
SPECIALISED void turn_neighbours(karat_dtype dtype, head of, int64_t pair, int64_t count) {
  const words even_signs = ~(words)lane_numbers() << 31;
  const floats cos = repeat_each((floats)load_bytes(of.cos + pair, 4 * count)),
               sin = (floats)((words)repeat_each((floats)load_bytes(of.sin + pair, 4 * count)) ^
                              even_signs);
  const floats x = load_some(dtype, of.input + 2 * pair * size_of(dtype), 2 * count);
  store_some(dtype, of.output + 2 * pair * size_of(dtype), 2 * count,
             fused(x, cos, swap_neighbours(x) * sin));
}

SPECIALISED void turn(karat_dtype dtype, const karat_call *call, int64_t first, int64_t end) {
  const int64_t *shape = call->inputs[0].shape.at, heads = shape[1], tokens = shape[2];
  const int64_t pitch = shape[3] * size_of(dtype), pairs = call->inputs[1].shape.at[1],
                turned = 2 * pairs * size_of(dtype);
  const bool interleaved = call->params.rope.interleaved;
  const int32_t *positions =
      (const int32_t *)call->inputs[3].data + first / tokens / heads * tokens;
  int64_t token = first % tokens, heads_done = first / tokens % heads;
  for (int64_t row = first; row < end; row++) {
    const head each = {(const char *)call->inputs[0].data + row * pitch,
                       (char *)call->outputs[0].data + row * pitch,
                       (const float *)call->inputs[1].data + positions[token] * pairs,
                       (const float *)call->inputs[2].data + positions[token] * pairs, pairs};
    int64_t pair = 0;
    if (interleaved) {
      for (; pair + LANES / 2 <= pairs; pair += LANES / 2)
        turn_neighbours(dtype, each, pair, LANES / 2);
      if (pair < pairs) turn_neighbours(dtype, each, pair, pairs - pair);
    } else {
      for (; pair + LANES <= pairs; pair += LANES) turn_halves(dtype, each, pair, LANES);
      if (pair < pairs) turn_halves(dtype, each, pair, pairs - pair);
    }
    if (turned < pitch && each.output != each.input)
      memcpy(each.output + turned, each.input + turned, (size_t)(pitch - turned));
    if (++token < tokens) continue;
    token = 0;
    if (++heads_done == heads) heads_done = 0, positions += tokens;
  }
}

static void turn_heads(const void *shared, int64_t first, int64_t end, int thread) {
  (void)thread;
  const karat_call *call = shared;
  WITH_FLOAT_TYPE(call->inputs[0].dtype, turn, call, first, end);
}

karat_status ISA(karat_cpu_rope)(karat_call *call) {
  const int64_t count = karat_element_count(call->inputs);
  call->path = !count ? "empty" : call->params.rope.interleaved ? "neighbours" : "halves";
  if (count)
    karat_cpu_share(call, count / call->inputs[0].shape.at[3], 8.0 * (double)count, turn_heads,
                    call);
  return KARAT_OK;
}
