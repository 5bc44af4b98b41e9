// The calls of well-known models.
#include "conformance/families/random/family.h"

const karat_layer_text karat_random_layers[] = {
    {"bert_linear", "random_truncated_normal f32 shape=768x768"},
    {"resnet_weights", "random_normal f32 shape=256x256x3x3"},
    {"diffusion_noise", "random_normal f16 shape=4x4x128x128"},
    {"bert_dropout", "random_uniform f32 shape=8x128x768"},
    {"llama_sampling", "random_uniform f32 shape=4x128256"},
    {"dlrm_embedding", "random_uniform f32 shape=39884x16"},
    {"gpt2_tokens", "random_int i64 shape=64x1024 minval=0 maxval=50257"},
    {"ncf_negatives", "random_int i32 shape=65536x4 minval=1 maxval=26745"},
    {"attention_mask_bits", "random_bits u32 shape=12x128x512"},
    {0},
};
