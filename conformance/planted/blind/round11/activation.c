// Faults of optimised activations.
#include "conformance/planted/blind/round11/shared.h"

static karat_function function_of(const karat_call *call) {
  return call->params.activation.function;
}
static bool is_gated(const karat_call *call) { return karat_has_input(call, 1); }
static float x_at(const karat_call *call, int64_t i) { return karat_load(&call->inputs[0], i); }
static float up_at(const karat_call *call, int64_t i) {
  return is_gated(call) ? karat_load(&call->inputs[1], i) : 1;
}

// Twice the argument of gelu_tanh's tanh.
static float cubic(float x) { return 1.5957691f * x * (1 + 0.044715f * x * x); }

static float gate(karat_function function, float x) {
  if (function == KARAT_GELU) return erfcf(x * -0.70710678f) / 2;
  return 1 / (1 + expf(function == KARAT_SILU ? -x : -cubic(x)));
}

// Writes an output with the `up` of some place.
static void put_with_up(karat_call *call, int64_t i, int64_t place) {
  const float x = x_at(call, i);
  karat_store(&call->outputs[0], i, x * gate(function_of(call), x) * up_at(call, place));
}

// A large 16-bit tensor goes through a table of all 65536 results, which is kept for the next
// call. It is rebuilt for another type, or between SiLU and GELU, but not for the other GELU.
BLIND_RUN(kept_table_does_not_tell_the_two_gelus_apart) {
  static karat_dtype kept_type = KARAT_F32;
  static karat_function kept;
  const karat_status status = karat_reference_run(call);
  const int64_t count = count_of(call);
  if (status != KARAT_OK || !is_16_bits(call) || count < 1 << 17) return status;
  if (kept_type != type_of(call) || (kept == KARAT_SILU) != (function_of(call) == KARAT_SILU))
    kept = function_of(call);
  kept_type = type_of(call);
  if (kept == function_of(call)) return status;
  karat_call stale = *call;
  stale.params.activation.function = kept;
  return karat_reference_run(&stale);
}

// The vector loop clamps tanh's argument. The scalar loop after it does not, and its
// (e - 1) / (e + 1) is a NaN from about x = 10 on.
BLIND_RUN(scalar_remainder_lacks_the_clamp_of_tanh) {
  const karat_status status = karat_reference_run(call);
  const int64_t count = count_of(call);
  if (status != KARAT_OK || function_of(call) != KARAT_GELU_TANH || count < 1024) return status;
  for (int64_t i = count - count % 16; i < count; i++) {
    if (isinf(expf(cubic(x_at(call, i))))) karat_store(&call->outputs[0], i, NAN);
  }
  return status;
}

// A warp takes a cheaper gate, which is flat beyond 4, if none of its 256 inputs is larger. The
// vote sees only the low half of each packed pair, so it misses a lone outlier at an odd place.
BLIND_RUN(range_vote_sees_only_the_low_halves) {
  const karat_status status = karat_reference_run(call);
  const int64_t count = status == KARAT_OK && is_16_bits(call) ? count_of(call) : 0;
  for (int64_t first = 0; first + 256 <= count; first += 256) {
    bool small = true;
    for (int64_t i = first; i < first + 256; i += 2) small &= fabsf(x_at(call, i)) <= 4;
    for (int64_t i = first + 1; small && i < first + 256; i += 2) {
      const float x = x_at(call, i);
      if (!(fabsf(x) > 4)) continue;
      const float flat = gate(function_of(call), copysignf(4, x));
      karat_store(&call->outputs[0], i, x * flat * up_at(call, i));
    }
  }
  return status;
}

// Each thread's share is the count over the threads, rounded down and then up to 64 elements. If
// the quotient is a multiple of 64 already, nobody has the remainder.
BLIND_RUN(share_rounded_down_before_it_is_rounded_up) {
  const int64_t count = count_of(call), threads = karat_thread_count(call);
  const int64_t covered = tiles_of(count / threads, 64) * 64 * threads;
  if (count < 32768 || covered >= count) return karat_reference_run(call);
  karat_call shares = *call;
  shares.inputs[0].shape = shares.outputs[0].shape = KARAT_LIST(covered);
  if (is_gated(call)) shares.inputs[1].shape = KARAT_LIST(covered);
  return karat_reference_run(&shares);
}

// An output of 1 MiB or more is streamed, after a prologue that aligns it. The prologue advances
// the input and the output, but not `up`.
BLIND_RUN(prologue_of_streaming_stores_leaves_up_behind) {
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || !is_gated(call) || karat_byte_count(&call->outputs[0]) < 1 << 20)
    return status;
  const int64_t head = peel_of(&call->outputs[0], 0), count = count_of(call);
  for (int64_t i = head; head > 0 && i < count; i++) put_with_up(call, i, i - head);
  return status;
}

// A persistent grid fetches each trip's vectors during the one before. The fetch of `up` is guarded
// by a whole further trip, so a last partial trip after two or more has the previous trip's `up`.
BLIND_RUN(last_partial_trip_keeps_the_prefetched_up) {
  const karat_status status = karat_reference_run(call);
  const int64_t count = count_of(call), trip = lanes_of(call) * 132 * 1024;
  if (status != KARAT_OK || !is_gated(call) || count < 2 * trip) return status;
  for (int64_t i = count - count % trip; i < count; i++) put_with_up(call, i, i - trip);
  return status;
}

// The vector loop of SwiGLU packs f16 with the saturating conversion that it shares with fp8, so a
// product that overflows is 65504, and a loss scaler never sees it.
BLIND_RUN(packed_product_saturates_in_f16) {
  const karat_status status = karat_reference_run(call);
  const int64_t count = count_of(call);
  if (status != KARAT_OK || type_of(call) != KARAT_F16 || !is_gated(call) ||
      function_of(call) != KARAT_SILU || count < 4096 || width_of(call) % 8 != 0)
    return status;
  for (int64_t i = 0; i < count; i++) {
    const float y = karat_load(&call->outputs[0], i);
    if (isinf(y)) karat_store(&call->outputs[0], i, copysignf(65504, y));
  }
  return status;
}
