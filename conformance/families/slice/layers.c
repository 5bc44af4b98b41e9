// The calls of well-known models.
#include "conformance/families/slice/family.h"

const karat_layer_text karat_slice_layers[] = {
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
    {0},
};
