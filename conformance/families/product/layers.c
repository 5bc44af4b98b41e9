// The products of real models.
#include "conformance/generator/layers.h"

#include "conformance/cases/crop.h"
#include "conformance/families/product/product.h"

#define MOST_ELEMENTS_VARIED 0x1p23
#define LINEAR " transpose_b=true"
#define NHWC " layout=NHWC"
#define INT8 NHWC " input_zero_point=-128 output_zero_point=-128 rounding="

// A "shard" is the part of a projection that one of several devices holds.
const karat_layer_text karat_product_layers[] = {
    {"llama_8b_query_decode", "matmul bf16 a=1x4096 b=4096x4096" LINEAR},
    {"llama_8b_key_batch", "matmul bf16 a=5x4096 b=1024x4096" LINEAR},
    {"llama_8b_down_shard", "matmul bf16 a=3x14336 b=256x14336" LINEAR},
    {"llama_8b_prefill_shard", "matmul bf16 a=160x4096 b=128x4096" LINEAR},
    {"llama_8b_scores", "matmul bf16 a=2x4x64x128 b=2x1x333x128" LINEAR},
    {"llama_8b_values", "matmul bf16 a=8x4x1025 b=8x1025x128"},
    {"llama_8b_fp8",
     "matmul f8_e4m3 a=16x4096 b=512x4096 a_scale=16 b_scale=512 dtype=bf16" LINEAR},
    {"qwen_0.5b_prefill", "matmul bf16 a=1x77x896 b=896x896 bias=896" LINEAR},
    {"qwen_0.5b_up_decode", "matmul bf16 a=1x896 b=896x4864"},
    {"qwen_7b_int8",
     "matmul i8 a=9x3584 b=512x3584 bias=512 a_scale=9 b_scale=512 dtype=bf16" LINEAR},
    {"qwen_router", "matmul bf16 a=64x2048 b=128x2048 dtype=f32" LINEAR},
    {"whisper_scores", "matmul f16 a=6x7x64 b=6x1500x64" LINEAR},
    {"whisper_encoder_shard", "matmul f16 a=1500x384 b=384x96 bias=96"},
    {"whisper_logits_shard", "matmul f16 a=1x384 b=12967x384" LINEAR},
    {"resnet_classifier", "matmul f32 a=8x2048 b=1000x2048 bias=1000" LINEAR},
    {"mobilenet_pointwise", "matmul u8 a=3136x64 b=64x128"},
    {"llama_8b_q4_decode", "quantized_matmul i8 a=1x4096 b=4096x2048 format=q4_0"},
    {"llama_8b_q8_batch", "quantized_matmul i8 a=4x4096 b=1024x4096 format=q8_0"},
    {"llama_8b_down_shard", "quantized_matmul f16 a=2x14336 b=256x7168 format=q4_0"},
    {"llama_8b_mxfp8", "quantized_matmul f8_e4m3 a=128x4096 b=128x4096 format=mxfp8 dtype=bf16"},
    {"qwen_0.5b_prefill", "quantized_matmul f32 a=77x896 b=896x896 format=q8_0"},
    {"qwen_7b_nvfp4",
     "quantized_matmul u8 a=16x1792 b=512x1792 tensor_scale=1 format=nvfp4 dtype=bf16"},
    {"gpt_oss_expert", "quantized_matmul bf16 a=7x2880 b=720x1440 format=mxfp4"},
    {"whisper_mlp", "quantized_matmul f32 a=5x384 b=1536x192 format=q4_0"},
    {"resnet_stem", "conv2d f32 input=1x3x112x112 weights=64x3x7x7 stride=2 padding=3"},
    {"resnet_3x3", "conv2d f32 input=1x64x28x28 weights=64x64x3x3 bias=64 padding=1"},
    {"resnet_deep", "conv2d f16 input=1x7x7x512 weights=128x3x3x512 padding=1" NHWC},
    {"resnet_shortcut", "conv2d f32 input=1x256x28x28 weights=512x256x1x1 stride=2"},
    {"resnext_groups", "conv2d f32 input=2x128x28x28 weights=128x4x3x3 padding=1 groups=32"},
    {"mobilenet_depthwise",
     "conv2d f32 input=1x56x56x96 weights=96x3x3x1 bias=96 stride=2 padding=0,0,1,1 "
     "groups=96" NHWC},
    {"mobilenet_5x5",
     "conv2d f16 input=1x14x14x672 weights=672x5x5x1 bias=672 padding=2 groups=672" NHWC},
    {"mobilenet_expand", "conv2d f32 input=1x56x56x24 weights=144x1x1x24 bias=144" NHWC},
    {"whisper_front", "conv2d f16 input=1x80x1x300 weights=384x80x1x3 bias=384 padding=0,1"},
    {"vit_patches", "conv2d bf16 input=1x3x224x224 weights=192x3x16x16 bias=192 stride=16"},
    {"deeplab_atrous", "conv2d f32 input=1x33x33x32 weights=32x3x3x32 dilation=12 padding=12" NHWC},
    {"mobilenet_stem",
     "quantized_conv2d i8 input=1x112x112x3 weights=32x3x3x3 bias=32 stride=2 padding=0,0,1,1" INT8
     "double"},
    {"mobilenet_depthwise",
     "quantized_conv2d i8 input=1x28x28x192 weights=192x3x3x1 bias=192 padding=1 groups=192" INT8
     "double"},
    {"mobilenet_project",
     "quantized_conv2d i8 input=1x7x7x960 weights=320x1x1x960 bias=320" INT8 "single"},
    {"resnet_3x3",
     "quantized_conv2d i8 input=1x14x14x256 weights=64x3x3x256 bias=64 padding=1" INT8 "float"},
    {"siglip_patches", "conv2d bf16 input=1x3x384x384 weights=32x3x14x14 bias=32 stride=14"},
    {"gemma_1b_up_decode", "quantized_matmul f16 a=1x1152 b=6912x576 format=q4_0"},
    {"segmentation_head", "conv2d f32 input=2x16x512x512 weights=2x16x1x1 bias=2"},
    {"llama_8b_q4_prefill_shard", "quantized_matmul f16 a=128x4096 b=576x2048 format=q4_0"},
    {"regnet_groups", "conv2d f32 input=1x168x14x14 weights=168x24x3x3 padding=1 groups=7"},
    {"wav2vec_front", "conv2d f32 input=1x1x1x4000 weights=64x1x1x10 stride=1,5"},
    {"alexnet_stem", "conv2d f32 input=1x3x67x227 weights=32x3x11x11 bias=32 stride=4"},
    {"rave_down", "conv2d f32 input=1x32x1x512 weights=64x32x1x9 bias=64 stride=1,4 padding=0,4"},
    {0},
};

// The same layer in another type, or with another rounding. False if it has no such variant.
static bool retype(karat_call *call, int number) {
  static const karat_dtype types[] = {KARAT_F32, KARAT_F16, KARAT_BF16, KARAT_F8_E4M3, KARAT_I8};
  karat_dtype *dtype = &call->params.matmul.dtype;
  if (number >= (call->op == KARAT_MATMUL ? 5 : 3)) return false;
  if (call->op == KARAT_QUANTIZED_CONV2D) {
    call->params.conv.rounding = number;
    return true;
  }
  if (call->op == KARAT_QUANTIZED_MATMUL) {
    call->inputs[0] = (karat_tensor){
        types[number],
        .shape = KARAT_LIST(
            call->inputs[0].shape.at[0],
            call->inputs[1].shape.at[1] * karat_blocks_of(call->params.matmul.format)->per_byte)};
    karat_omit_input(call, 4);
    *dtype = types[number];
    return true;
  }
  call->inputs[0].dtype = call->inputs[1].dtype = types[number];
  if (call->op == KARAT_MATMUL) {
    karat_omit_input(call, 3);
    karat_omit_input(call, 4);
    *dtype = karat_ops[KARAT_MATMUL].params[2].implied(call);
  }
  if (karat_has_input(call, 2))
    call->inputs[2].dtype = call->op == KARAT_MATMUL ? *dtype : types[number];
  return true;
}

// The other layout of a convolution, or of a matrix of weights.
static karat_call rearranged(karat_call call) {
  if (karat_is_convolution(call.op)) {
    const karat_layout from = call.params.conv.layout, to = call.params.conv.layout = !from;
    for (int i = 0; i < 2; i++)
      call.inputs[i].shape = karat_shape_of_images(to, karat_images_of(from, &call.inputs[i]));
  } else if (call.op == KARAT_MATMUL) {
    int64_t *last = &call.inputs[1].shape.at[call.inputs[1].shape.length - 1];
    const int64_t before = last[-1];
    last[-1] = *last, *last = before;
    call.params.matmul.transpose_b ^= true;
  }
  return call;
}

// With fewer columns or a wider image, so that the last tile is not whole.
static karat_call ragged(karat_call call) {
  if (karat_is_convolution(call.op)) {
    call.inputs[0].shape.at[call.params.conv.layout == KARAT_NHWC ? 2 : 3] += 3;
    return call;
  }
  karat_list *b = &call.inputs[1].shape;
  const bool blocks = call.op == KARAT_QUANTIZED_MATMUL;
  b->at[b->length - 1 - (blocks || call.params.matmul.transpose_b)] -= 3;
  if (karat_has_input(&call, 2)) call.inputs[2].shape.at[0] -= 3;
  if (!blocks && karat_has_input(&call, 4)) karat_input(&call, 4)->shape.at[0] -= 3;
  return call;
}

static void emit_layer(karat_sink *sink, karat_call call, int kind) {
  karat_emit_product(sink, (karat_case){.call = call}, karat_product_kinds(&call)[kind], -1, 0);
}

// As it is, on its two most telling kinds of data. The other types take turns with those kinds, and
// with its two layouts.
void karat_list_product_layers(karat_sink *sink) {
  size_t count;
  const karat_layer *layers = karat_layers_of(sink->family, &count);
  for (size_t i = 0; i < count; i++) {
    if (!karat_sink_wants_op(sink, layers[i].call.op)) continue;
    const bool slow = karat_elements_of(&layers[i].call) > MOST_ELEMENTS_VARIED;
    karat_sink_names_layer(sink, layers[i].name);
    for (int kind = 0; kind < 2 - slow; kind++) emit_layer(sink, layers[i].call, kind);
    karat_call call = layers[i].call;
    for (int type = 0; retype(&call, type); type++) {
      const size_t turn = slow ? 0 : (i + (size_t)type) % 3;
      emit_layer(sink, turn == 2 ? rearranged(call) : call, turn == 1);
    }
    g_autofree char *near = g_strconcat("near_", layers[i].name, NULL);
    karat_sink_names_layer(sink, near);
    emit_layer(sink, ragged(layers[i].call), 0);
  }
  karat_sink_names_layer(sink, NULL);
}
