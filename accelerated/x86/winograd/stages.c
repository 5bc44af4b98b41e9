// The three transforms as operations. An item is a tile, or a filter.
#include "accelerated/x86/kernels.h"
#include "accelerated/x86/winograd/tiles.h"

static void transform_filters(const void *job, int64_t first, int64_t end, int thread) {
  (void)thread;
  const karat_call *call = job;
  const karat_dtype dtype = call->inputs[0].dtype;
  const int64_t channels = call->inputs[0].shape.at[3], pitch = channels * size_of(dtype);
  for (int64_t filter = first; filter < end; filter++) {
    const patch from =
        whole_patch((char *)call->inputs[0].data + filter * 9 * pitch, 3, pitch, dtype);
    const patch to =
        whole_patch((char *)call->outputs[0].data + filter * 36 * pitch, 6, pitch, dtype);
    ISA(karat_x86_transform_tile)(call->op, dtype, &from, &to, NULL, channels);
  }
}

static void transform_tiles(const void *job, int64_t first, int64_t end, int thread) {
  (void)thread;
  const karat_call *call = job;
  const bool forward = call->op == KARAT_WINOGRAD_INPUT;
  const karat_tensor *image = forward ? call->inputs : call->outputs,
                     *planes = forward ? call->outputs : call->inputs;
  const karat_tiling tiling = karat_tiling_of(call);
  const int64_t channels = image->shape.at[3], pitch = channels * size_of(image->dtype),
                tiles = planes->shape.at[2];
  const int64_t *padding = forward ? call->params.winograd.padding : (const int64_t[2]){0};
  tile_place place = place_of(&tiling, first);
  for (int64_t tile = first; tile < end; tile++, next_place(&tiling, &place)) {
    const patch square = ISA(karat_x86_image_patch)(image, place, padding, forward ? 6 : 4);
    const patch spread =
        whole_patch((char *)planes->data + (place.image * 35 * tiles + tile) * pitch, 6,
                    tiles * pitch, image->dtype);
    ISA(karat_x86_transform_tile)
    (call->op, image->dtype, forward ? &square : &spread, forward ? &spread : &square,
     call->inputs[1].data, channels);
  }
}

karat_status ISA(karat_x86_transform)(karat_call *call) {
  call->path = "empty";
  if (karat_element_count(&call->outputs[0]) == 0) return KARAT_OK;
  call->path = "across channels";
  const karat_tensor *planes = call->op == KARAT_WINOGRAD_OUTPUT ? call->inputs : call->outputs;
  karat_cpu_share(call, karat_element_count(planes) / 36 / planes->shape.at[3],
                  2.0 * (double)karat_byte_count(planes),
                  call->op == KARAT_WINOGRAD_FILTER ? transform_filters : transform_tiles, call);
  return KARAT_OK;
}
