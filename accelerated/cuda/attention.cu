// attention and paged_attention: the call as the kernels take it, and the choice between them.
#include "accelerated/cuda/attention.cuh"

namespace karat_cuda {
namespace {

bool is_paged(const karat_call *call) { return call->op == KARAT_PAGED_ATTENTION; }

uint64_t extent(const karat_call *call, int input, int dimension) {
  return static_cast<uint64_t>(call->inputs[input].shape.at[dimension]);
}

// With few queries for each key head, a tile would be mostly idle. The splits' results must not
// outgrow the cache, as they could where a table has much room to spare.
bool splits(const karat_call *call, const Attention &all) {
  const size_t cache = karat_byte_count(&call->inputs[1]) + karat_byte_count(&call->inputs[2]);
  return all.tokens > 0 && all.heads > 0 &&
         divide_up(all.tokens, all.sequences) <= std::max<uint64_t>(1, 8 / all.group.by) &&
         split_scratch_bytes(all) <= static_cast<double>(std::max<size_t>(cache, 1 << 20));
}

}  // namespace

Attention::Attention(const karat_call *call)
    : q(call->inputs[0], extent(call, 1, 3)),
      k(call->inputs[1], extent(call, 1, 3)),
      v(call->inputs[2], extent(call, 2, 3)),
      dtype(call->inputs[0].dtype),
      mask(is_paged(call) ? nullptr : input_of(call, 3)),
      sinks(input_of<float>(call, is_paged(call) ? 6 : 5)),
      key_lengths(input_of<int32_t>(call, is_paged(call) ? 5 : 4)),
      page_table(is_paged(call) ? input_of<int32_t>(call, 3) : nullptr),
      query_starts(is_paged(call) ? input_of<int32_t>(call, 4) : nullptr),
      output(call->outputs[0].data),
      lse(static_cast<float *>(call->outputs[1].data)),
      sequences(extent(call, is_paged(call) ? 3 : 0, 0)),
      tokens(is_paged(call) ? extent(call, 0, 0) : sequences * extent(call, 0, 2)),
      heads(extent(call, 0, 1)),
      depth(extent(call, 1, 3)),
      value_depth(extent(call, 2, 3)),
      queries(is_paged(call) ? 0 : extent(call, 0, 2)),
      most_pages(is_paged(call) ? extent(call, 3, 1) : 1),
      key_heads(extent(call, 1, is_paged(call) ? 2 : 1)),
      group(heads / key_heads.by),
      page_size(extent(call, 1, is_paged(call) ? 1 : 2)),
      mask_pitches(),
      causal(call->params.attention.causal),
      window(call->params.attention.window),
      scale(static_cast<float>(call->params.attention.scale)),
      softcap(static_cast<float>(call->params.attention.softcap)),
      inverse_softcap(softcap != 0 ? 1 / softcap : 0),
      v_scale(is_paged(call) ? static_cast<float>(call->params.attention.v_scale) : 1) {
  if (is_paged(call)) scale *= static_cast<float>(call->params.attention.k_scale);
  uint64_t pitch = 1;
  for (int place = 1; mask != nullptr && place <= 4; place++) {
    const uint64_t length = extent_from_end(call->inputs[3], place);
    mask_pitches[4 - place] = length > 1 ? pitch : 0;
    pitch *= length;
  }
}

size_t attention_scratch_bytes(const karat_call *call) {
  const Attention all(call);
  return splits(call, all) ? static_cast<size_t>(split_scratch_bytes(all)) : 0;
}

void enqueue_attention(Queue &queue, karat_call *call) {
  const Attention all(call);
  if (count_of(call->outputs[all.lse != nullptr]) == 0) return;
  call->path = splits(call, all) ? attend_in_splits(queue, all, call->scratch.data)
                                 : attend_in_tiles(queue, all);
}

}  // namespace karat_cuda
