// cast, through a chunk of f32 on the stack unless one side is f32 already.
#include <float.h>

#include "accelerated/cpu/kernels.h"
#include "accelerated/cpu/quant/convert.h"
#include "reference/plan.h"

#define CHUNK 256

static float largest_of(karat_dtype type) {
  if (karat_is_fp8(type)) return minifloat_of(type).largest;
  return type == KARAT_F32 ? FLT_MAX : type == KARAT_F16 ? 65504 : 0x1.fep127f;
}

static void cast_chunks(const void *shared, int64_t first, int64_t end, int thread) {
  (void)thread;
  const karat_call *call = shared;
  const karat_dtype source = call->inputs[0].dtype, target = call->outputs[0].dtype;
  const bool saturate = call->params.quant.saturate;
  const float largest = largest_of(target);
  const int64_t last = smaller(end * CHUNK, karat_element_count(call->inputs));
  _Alignas(64) float chunk[CHUNK];
  for (int64_t at = first * CHUNK; at < last; at += CHUNK) {
    const int64_t count = smaller(CHUNK, last - at);
    const void *from = (const char *)call->inputs[0].data + bytes_of(source, at);
    void *to = (char *)call->outputs[0].data + bytes_of(target, at);
    if (!saturate && target == KARAT_F32) {
      widen_line(source, from, count, to);
    } else if (!saturate && source == KARAT_F32) {
      narrow_line(target, from, count, to);
    } else {
      store(chunk + (count - 1) / LANES * LANES, splat(0));  // The last vector may be partial.
      widen_line(source, from, count, chunk);
      for (int64_t i = 0; saturate && i < count; i += LANES)  // QUANT-3.
        store(chunk + i, limited(load(chunk + i), -largest, largest));
      narrow_line(target, chunk, count, to);
    }
  }
}

karat_status ISA(karat_cpu_cast)(karat_call *call) {
  const int64_t count = karat_element_count(call->inputs);
  call->path = count ? "vectors" : "empty";
  karat_cpu_share(call, karat_divide_up(count, CHUNK), 6.0 * (double)count, cast_chunks, call);
  return KARAT_OK;
}
