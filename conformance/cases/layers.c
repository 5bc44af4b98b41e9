#include "conformance/cases/layers.h"

#include "conformance/cases/call_text.h"

// The cases made from a line are released, and depend on its place among those of its family. So a
// new line goes after them, and none is changed.
static const struct {
  const char *name, *call;
} lines[] = {
    {"bert_linear", "random_truncated_normal f32 shape=768x768"},
    {"resnet_weights", "random_normal f32 shape=256x256x3x3"},
    {"diffusion_noise", "random_normal f16 shape=4x4x128x128"},
    {"bert_dropout", "random_uniform f32 shape=8x128x768"},
    {"llama_sampling", "random_uniform f32 shape=4x128256"},
    {"dlrm_embedding", "random_uniform f32 shape=39884x16"},
    {"gpt2_tokens", "random_int i64 shape=64x1024 minval=0 maxval=50257"},
    {"ncf_negatives", "random_int i32 shape=65536x4 minval=1 maxval=26745"},
    {"attention_mask_bits", "random_bits u32 shape=12x128x512"},
    {"gpt2_keys", "slice f32 input=1x256x2304 begin=0,0,768 size=1,256,768"},
    {"llama_rope_half", "slice f16 input=1x128x32x128 begin=0,0,0,64 size=1,128,32,64"},
    {"llama_cache_prefix", "slice bf16 input=1x8x1024x128 begin=0,0,0,0 size=1,8,700,128"},
    {"gpt2_vocabulary", "slice f32 input=16x50304 begin=0,0 size=16,50257"},
    {"vit_patches", "slice f32 input=4x197x768 begin=0,1,0 size=4,196,768"},
    {"unet_crop", "slice f32 input=1x32x136x136 begin=0,0,16,16 size=1,32,104,104"},
    {"shufflenet_split", "slice f32 input=8x28x28x116 begin=0,0,0,58 size=8,28,28,58"},
    {"image_crop", "slice u8 input=720x1280x3 begin=40,320,0 size=640,640,3"},
    {"dlrm_features", "slice i32 input=16384x40 begin=0,14 size=16384,26"},
    {"dlrm_embedding_rows", "slice f32 input=39884x16 begin=20000,0 size=19884,16"},
    {"gpt2_labels", "slice i64 input=256x1025 begin=0,1 size=256,1024"},
    {"llama_last_logits",
     "strided_slice f32 input=2x8x32000 begin=0,-1 end=2,0 strides=1,1 shrink_axis_mask=2"},
    {"gptj_rope_odd",
     "strided_slice f16 input=1x512x16x64 begin=0,1 end=0,64 strides=1,2 ellipsis_mask=1"},
    {"yolo_focus",
     "strided_slice f32 input=1x3x416x416 begin=0,1,0 end=0,416,416 strides=1,2,2 "
     "ellipsis_mask=1"},
    {"swin_merge", "strided_slice f32 input=2x56x56x96 begin=0,0,1 end=2,56,56 strides=1,2,2"},
    {"image_bgr",
     "strided_slice u8 input=480x640x3 begin=0,2 end=0,0 strides=1,-1 ellipsis_mask=1 "
     "end_mask=2"},
    {"image_mirror",
     "strided_slice u8 input=480x640x3 begin=0,639 end=480,0 strides=1,-1 end_mask=2"},
    {"lstm_reverse", "strided_slice f32 input=100x8x512 begin=-1 end=0 strides=-1 end_mask=1"},
    {"bag_of_words", "sparse_to_dense f32 indices=9000x2 shape=64x30522"},
    {"one_hot_labels", "sparse_to_dense f32 indices=1024x2 shape=1024x1000"},
    {"longformer_mask", "sparse_to_dense u8 indices=120000x3 shape=2x1024x1024"},
    {"ctc_labels", "sparse_to_dense i32 indices=25000x2 shape=256x200"},
    {"movielens_ratings", "sparse_reorder f32 indices=100000x2 shape=943x1682"},
    {"arxiv_edges", "sparse_reorder f32 indices=150000x2 shape=169343x169343"},
    {"dlrm_hashed_ids", "sparse_reorder i64 indices=80000x2 shape=4096x9223372036854775807"},
    {"lidar_voxels", "sparse_reorder f16 indices=64000x4 shape=4x41x1600x1408"},
    {"resnet_3x3s2", "max_pool2d f32 input=1x112x112x64 kernel=3 stride=2 padding=1 layout=NHWC"},
    {"resnet_same_3x3s2",
     "max_pool2d f32 input=1x112x112x64 kernel=3 stride=2 padding=0,0,1,1 layout=NHWC"},
    {"vgg_2x2s2_224", "max_pool2d f32 input=1x224x224x64 kernel=2 stride=2 layout=NHWC"},
    {"vgg_2x2s2_56", "max_pool2d f32 input=1x56x56x256 kernel=2 stride=2 layout=NHWC"},
    {"vgg_2x2s2_14", "max_pool2d f32 input=1x14x14x512 kernel=2 stride=2 layout=NHWC"},
    {"inception_3x3s2", "max_pool2d f32 input=1x71x71x192 kernel=3 stride=2 layout=NHWC"},
    {"googlenet_3x3s2",
     "max_pool2d f32 input=1x56x56x192 kernel=3 stride=2 ceil_mode=true layout=NHWC"},
    {"googlenet_3x3s1", "max_pool2d f32 input=2x14x14x528 kernel=3 stride=1 padding=1 layout=NHWC"},
    {"yolo_sppf_5x5", "max_pool2d f32 input=1x20x20x256 kernel=5 stride=1 padding=2 layout=NHWC"},
    {"yolo_spp_13x13", "max_pool2d f32 input=1x13x13x512 kernel=13 stride=1 padding=6 layout=NHWC"},
    {"yolo_tiny_2x2s1",
     "max_pool2d f32 input=1x13x13x512 kernel=2 stride=1 padding=0,0,1,1 layout=NHWC"},
    {"yolo_tiny_2x2s2", "max_pool2d f32 input=1x208x208x32 kernel=2 stride=2 layout=NHWC"},
    {"unet_2x2s2", "max_pool2d f32 input=1x64x64x512 kernel=2 stride=2 layout=NHWC"},
    {"pointnet_global", "max_pool2d f32 input=1x1024x1x1024 kernel=1024,1 stride=1 layout=NHWC"},
    {"text_cnn_global", "max_pool2d f32 input=16x1x254x100 kernel=1,254 stride=1 layout=NHWC"},
    {"image_3x3s1", "max_pool2d f32 input=1x240x320x3 kernel=3 stride=1 padding=1 layout=NHWC"},
    {"resnet_global", "avg_pool2d f32 input=1x7x7x2048 kernel=7 stride=1 layout=NHWC"},
    {"resnet18_global", "avg_pool2d f32 input=8x7x7x512 kernel=7 stride=1 layout=NHWC"},
    {"mobilenet_global", "avg_pool2d f32 input=1x7x7x1280 kernel=7 stride=1 layout=NHWC"},
    {"mobilenet_squeeze", "avg_pool2d f32 input=1x28x28x120 kernel=28 stride=1 layout=NHWC"},
    {"efficientnet_squeeze", "avg_pool2d f32 input=1x112x112x32 kernel=112 stride=1 layout=NHWC"},
    {"resnet_d_2x2s2", "avg_pool2d f32 input=1x56x56x256 kernel=2 stride=2 layout=NHWC"},
    {"resnest_3x3s2",
     "avg_pool2d f32 input=1x56x56x128 kernel=3 stride=2 padding=1 "
     "count_include_pad=true layout=NHWC"},
    {"inception_3x3s1", "avg_pool2d f32 input=1x35x35x288 kernel=3 stride=1 padding=1 layout=NHWC"},
    {"inception_counted_3x3s1",
     "avg_pool2d f32 input=1x17x17x768 kernel=3 stride=1 padding=1 "
     "count_include_pad=true layout=NHWC"},
    {"inception_5x5s3", "avg_pool2d f32 input=2x17x17x768 kernel=5 stride=3 layout=NHWC"},
    {"pspnet_bins", "avg_pool2d f32 input=1x60x60x256 kernel=10 stride=10 layout=NHWC"},
    {"image_4x4s4", "avg_pool2d f32 input=1x480x640x3 kernel=4 stride=4 layout=NHWC"},
    {"resnet_56x64", "winograd_conv2d f32 input=1x56x56x64 weights=64x3x3x64 padding=1"},
    {"resnet_28x128", "winograd_conv2d f32 input=1x28x28x128 weights=128x3x3x128 padding=1"},
    {"resnet_14x256", "winograd_conv2d f32 input=1x14x14x256 weights=256x3x3x256 padding=1"},
    {"resnet_7x512", "winograd_conv2d f32 input=1x7x7x512 weights=512x3x3x512 padding=1"},
    {"vgg_224x3", "winograd_conv2d f32 input=1x224x224x3 weights=64x3x3x3 padding=1"},
    {"vgg_112x64", "winograd_conv2d f32 input=1x112x112x64 weights=128x3x3x64 padding=1"},
    {"vgg_14x512", "winograd_conv2d f32 input=1x14x14x512 weights=512x3x3x512 padding=1"},
    {"mobilenet_fused_32x48", "winograd_conv2d f32 input=1x32x32x48 weights=192x3x3x48 padding=1"},
    {"inception_149x32", "winograd_conv2d f32 input=1x149x149x32 weights=32x3x3x32"},
    {"inception_35x64", "winograd_conv2d f32 input=1x35x35x64 weights=96x3x3x64 padding=1"},
    {"yolo_416x3", "winograd_conv2d f32 input=1x416x416x3 weights=16x3x3x3 padding=1"},
    {"yolo_160x32", "winograd_conv2d f32 input=1x160x160x32 weights=32x3x3x32 padding=1"},
    {"yolo_26x256", "winograd_conv2d f32 input=1x26x26x256 weights=512x3x3x256 padding=1"},
    {"unet_572x1", "winograd_conv2d f32 input=1x572x572x1 weights=64x3x3x1"},
    {"unet_56x1024", "winograd_conv2d f32 input=1x56x56x1024 weights=512x3x3x1024"},
    {"video_720x3", "winograd_conv2d f32 input=1x720x1280x3 weights=16x3x3x3 padding=1"},
    {"esrgan_last", "winograd_conv2d f32 input=1x256x256x64 weights=3x3x3x64 padding=1"},
};

static void *read_lines(void *by_family) {
  GArray **layers = by_family;
  for (karat_family family = 0; family < KARAT_FAMILY_COUNT; family++)
    layers[family] = g_array_new(false, false, sizeof(karat_layer));
  for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
    karat_layer layer = {.name = lines[i].name};
    const char *problem = karat_parse_call(lines[i].call, &layer.call);
    if (problem) g_error("the layer %s: %s", layer.name, problem);
    g_array_append_val(layers[karat_ops[layer.call.op].family], layer);
  }
  return layers;
}

const karat_layer *karat_layers_of(karat_family family, size_t *count) {
  static GOnce once = G_ONCE_INIT;
  static GArray *layers[KARAT_FAMILY_COUNT];
  (void)g_once(&once, read_lines, layers);
  *count = layers[family]->len;
  return (const karat_layer *)layers[family]->data;
}
