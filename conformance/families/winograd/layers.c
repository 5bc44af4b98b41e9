// The calls of well-known models. A convolution stands for its stages too.
#include "conformance/families/winograd/family.h"

const karat_layer_text karat_winograd_layers[] = {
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
    {0},
};
