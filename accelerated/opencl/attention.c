// The host's side of kernels/attention.cl.
#include <math.h>

#include "accelerated/opencl/families.h"
#include "accelerated/opencl/kernels/attention_arguments.h"
#include "accelerated/opencl/launch.h"
#include "reference/plan.h"

// The results of splits may always take this much scratch, and otherwise as much as the cache.
#define BYTES_FOR_SPLITS (1 << 20)

// The tensors of ATTENTION in kernels/queries.cl.
enum { Q, K, V, OUTPUT, LSE, SPLITS, MASK, PAGE_TABLE, QUERY_STARTS, KEY_LENGTHS, SINKS };

static karat_divisor parts_of(int64_t extent, int64_t part) {
  return karat_divisor_of(extent > 0 ? (uint64_t)karat_divide_up(extent, part) : 1);
}

static int64_t row_count(const karat_call *call) { return karat_element_count(&call->outputs[1]); }

// As if there were no splits.
static karat_attention_arguments arguments_of(const karat_call *call) {
  const karat_attention_params *params = &call->params.attention;
  const bool paged = call->op == KARAT_PAGED_ATTENTION;
  const int64_t *q = call->inputs[0].shape.at, *k = call->inputs[1].shape.at;
  const int64_t *table = call->inputs[3].shape.at;
  const int64_t key_heads = k[paged ? 2 : 1], value_depth = call->inputs[2].shape.at[3];
  karat_attention_arguments a = {
      .type = call->inputs[0].dtype,
      .cache_type = call->inputs[1].dtype,
      .sequences = paged ? table[0] : q[0],
      .depth = k[3],
      .value_depth = value_depth,
      .paged = paged,
      .most_pages = paged ? table[1] : 1,
      .queries = paged ? 0 : q[2],
      .page_size = karat_divisor_of((uint64_t)k[paged ? 1 : 2]),
      .heads = karat_divisor_of((uint64_t)q[1]),
      .key_heads = karat_divisor_of((uint64_t)key_heads),
      .group = karat_divisor_of((uint64_t)(q[1] / key_heads)),
      .bands = parts_of(value_depth, KARAT_BAND_COLUMNS),
      .vectors = parts_of(value_depth, KARAT_LANES),
      .splits = karat_divisor_of(1),
      .causal = params->causal,
      .window = params->window,
      .scale = (float)params->scale * (paged ? (float)params->k_scale : 1),
      .v_scale = paged ? (float)params->v_scale : 1,
      .softcap = (float)params->softcap,
      .inverse_softcap = params->softcap != 0 ? 1 / (float)params->softcap : 0};
  const karat_list *mask = &call->inputs[3].shape;
  for (int64_t place = 1, pitch = 1; !paged && place <= mask->length; place++) {
    const int64_t extent = mask->at[mask->length - place];
    a.mask_pitches[4 - place] = extent > 1 ? pitch : 0;
    pitch *= extent;
  }
  return a;
}

// In floating point, since a table may have room for more keys than any integer counts.
static double most_blocks(const karat_attention_arguments *a) {
  return ceil((double)a->most_pages * (double)a->page_size.value / KARAT_BLOCK_KEYS);
}

// A few queries make too few tiles to keep a device busy, so their keys are split. The results must
// not outgrow the cache, as they could where a table has much room to spare.
size_t karat_opencl_attention_scratch(const karat_call *call) {
  if (row_count(call) == 0) return 0;
  const karat_attention_arguments a = arguments_of(call);
  const int64_t rows = row_count(call) / (int64_t)a.key_heads.value;
  if (karat_divide_up(rows, a.sequences) > KARAT_LANES || most_blocks(&a) < 2) return 0;
  const double bytes = (double)row_count(call) * most_blocks(&a) *
                       (KARAT_SPLIT_HEADER + (double)a.value_depth) * sizeof(float);
  const double cache =
      (double)karat_byte_count(&call->inputs[1]) + (double)karat_byte_count(&call->inputs[2]);
  return bytes <= fmax(cache, BYTES_FOR_SPLITS) ? (size_t)bytes : 0;
}

karat_status karat_opencl_enqueue_attention(karat_call *call) {
  karat_attention_arguments a = arguments_of(call);
  karat_launch launch = {.kernel = "attend_tiles",
                         KARAT_ARGUMENTS(a),
                         .tensors = {[Q] = karat_address_of(&call->inputs[0]),
                                     [K] = karat_address_of(&call->inputs[1]),
                                     [V] = karat_address_of(&call->inputs[2]),
                                     [OUTPUT] = karat_address_of(&call->outputs[0]),
                                     [LSE] = karat_address_of(&call->outputs[1]),
                                     [KEY_LENGTHS] = karat_input_address(call, a.paged ? 5 : 4),
                                     [SINKS] = karat_input_address(call, a.paged ? 6 : 5)},
                         .whole_groups = true};
  launch.tensors[a.paged ? PAGE_TABLE : MASK] = karat_input_address(call, 3);
  if (a.paged) launch.tensors[QUERY_STARTS] = karat_input_address(call, 4);
  const bool splits = karat_opencl_attention_scratch(call) > 0;
  if (splits) {
    a.splits = karat_divisor_of((uint64_t)most_blocks(&a));
    launch.tensors[SPLITS] = karat_address_of(&call->scratch);
  }

  // first_slot_of() for a sequence after the last.
  const int64_t key_heads = (int64_t)a.key_heads.value;
  const int64_t slots = row_count(call) / key_heads / KARAT_TILE_ROWS + a.sequences;
  launch.items.end =
      slots * key_heads * (int64_t)(a.bands.value * a.splits.value) * KARAT_GROUP_SIZE;
  const karat_status status = karat_opencl_enqueue_only(call, "key blocks", launch);
  if (status != KARAT_OK || !splits) return status;

  launch.kernel = "merge_splits";
  launch.items.end = row_count(call) * (int64_t)a.vectors.value;
  launch.whole_groups = false;
  return karat_opencl_enqueue_only(call, "splits", launch);
}
