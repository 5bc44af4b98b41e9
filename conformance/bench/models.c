#include "conformance/bench/models.h"

#include "conformance/generator/call_text.h"
#include "conformance/suite/registry.h"

#define LINEAR " transpose_b=true"
#define NHWC " layout=NHWC"
#define INT8 NHWC " input_zero_point=-128 output_zero_point=-128 rounding=float"
#define HEAD_128 " scale=0.08838834764831845"

static const karat_layer_text models[] = {
    {"square_1024", "matmul f32 a=1024x1024 b=1024x1024"},
    {"gpt2_up_prefill", "matmul f32 a=128x768 b=768x3072 bias=3072"},
    {"gpt2_up_decode", "matmul f32 a=1x768 b=768x3072 bias=3072"},
    {"gpt2_logits", "matmul f32 a=1x768 b=50257x768" LINEAR},
    {"bert_down", "matmul f32 a=384x3072 b=768x3072 bias=768" LINEAR},
    {"vit_projection", "matmul f32 a=197x768 b=768x768 bias=768" LINEAR},
    {"llama_1b_query_decode", "matmul f32 a=1x2048 b=2048x2048" LINEAR},
    {"llama_1b_query_batch", "matmul f32 a=16x2048 b=2048x2048" LINEAR},
    {"bert_scores", "matmul f32 a=12x128x64 b=12x128x64" LINEAR},
    {"resnet_56x64", "conv2d f32 input=1x56x56x64 weights=64x3x3x64 bias=64 padding=1" NHWC},
    {"resnet_14x256", "conv2d f32 input=1x14x14x256 weights=256x3x3x256 bias=256 padding=1" NHWC},
    {"resnet_expand", "conv2d f32 input=1x28x28x128 weights=512x1x1x128 bias=512" NHWC},

    {"bert_up", "matmul u8 a=128x768 b=768x3072"},
    {"bert_down", "matmul i8 a=128x3072 b=768x3072" LINEAR},
    {"llama_8b_query_decode", "matmul i8 a=1x4096 b=4096x4096" LINEAR},
    {"resnet_56x64", "quantized_conv2d i8 input=1x56x56x64 weights=64x3x3x64 padding=1" INT8},
    {"resnet_expand", "quantized_conv2d i8 input=1x28x28x128 weights=512x1x1x128" INT8},
    {"mobilenet_56x144",
     "quantized_conv2d i8 input=1x56x56x144 weights=144x3x3x1 padding=1 groups=144" INT8},

    {"llama_8b_up_q4_decode", "quantized_matmul i8 a=1x4096 b=14336x2048 format=q4_0"},
    {"llama_8b_down_q8_decode", "quantized_matmul i8 a=1x14336 b=4096x14336 format=q8_0"},
    {"qwen_0.5b_up_q4_decode", "quantized_matmul i8 a=1x896 b=4864x448 format=q4_0"},
    {"qwen_0.5b_up_q8_decode", "quantized_matmul i8 a=1x896 b=4864x896 format=q8_0"},
    {"llama_8b_query_q4_decode", "quantized_matmul f32 a=1x4096 b=4096x2048 format=q4_0"},

    {"llama_8b_prefill", "rms_norm f32 input=512x4096 weight=4096 epsilon=1e-5"},
    {"bert_base", "layer_norm f32 input=384x768 weight=768 bias=768 epsilon=1e-12"},
    {"bert_scores", "softmax f32 input=12x384x384"},
    {"bert_base", "activation f32 input=384x3072 function=gelu"},
    {"llama_8b_prefill", "activation f32 input=64x14336 up=64x14336 function=silu"},
    {"llama_8b_prefill", "rope f32 input=1x32x128x128 cos=2048x64"},

    {"bert_384", "attention f32 q=1x12x384x64 k=1x12x384x64 scale=0.125"},
    {"llama_8b_prefill", "attention f32 q=1x8x1024x128 k=1x2x1024x128 causal=top_left" HEAD_128},
    {"gpt2_decode", "attention f32 q=1x12x1x64 k=1x12x1024x64 scale=0.125"},
    {"llama_8b_decode", "attention f32 q=1x32x1x128 k=1x8x4096x128" HEAD_128},
};

void karat_add_model_workloads(karat_workloads *all) {
  for (const karat_layer_text *each = models; each < models + G_N_ELEMENTS(models); each++) {
    karat_call call;
    const char *problem = karat_parse_call(karat_families(), each->call, &call);
    if (problem) g_error("the layer %s: %s", each->name, problem);
    if (karat_family_of(call.op) == all->family)
      karat_add_tested_workload(all, &call, each->name, "model");
  }
}
