// The extents of a convolution, whatever its layout (PROD-6).
#ifndef KARAT_REFERENCE_CONVOLUTION_GEOMETRY_H_
#define KARAT_REFERENCE_CONVOLUTION_GEOMETRY_H_

#include "karat/port.h"

// For weights, an image is a filter and its size is the kernel's.
typedef struct karat_images {
  int64_t count, channels, size[2];
} karat_images;

static inline karat_images karat_images_of(karat_layout layout, const karat_tensor *tensor) {
  const int64_t *at = tensor->shape.at;
  return layout == KARAT_NCHW ? (karat_images){at[0], at[1], {at[2], at[3]}}
                              : (karat_images){at[0], at[3], {at[1], at[2]}};
}

static inline karat_list karat_shape_of_images(karat_layout layout, karat_images images) {
  return layout == KARAT_NCHW
             ? (karat_list){4, {images.count, images.channels, images.size[0], images.size[1]}}
             : (karat_list){4, {images.count, images.size[0], images.size[1], images.channels}};
}

static inline int64_t karat_pixel_place(karat_layout layout, const karat_images *images,
                                        int64_t image, int64_t channel, int64_t pixel) {
  const int64_t area = images->size[0] * images->size[1];
  return layout == KARAT_NCHW ? (image * images->channels + channel) * area + pixel
                              : (image * area + pixel) * images->channels + channel;
}

#endif  // KARAT_REFERENCE_CONVOLUTION_GEOMETRY_H_
