// Ports that are right, but different. Each is the port as it is outside its globs.

VARIANT(libm_normals, NORMALS "*",
        "Normals by libm's log, sin and cos, as in TensorFlow")
VARIANT(log_from_base_two, NORMALS "*",
        "The logarithm as log2 times ln 2")
VARIANT(angle_in_plain_f32, NORMALS "*",
        "The angle as one f32 product")
VARIANT(normals_in_f64, NORMALS "*",
        "Normals computed in f64, and rounded")
VARIANT(always_copies, "{slice,strided_slice}/*",
        "A copy where a view is expected")
VARIANT(views_whenever_it_can, "{slice,strided_slice}/*",
        "A view of any contiguous and aligned result")
VARIANT(pytorch_maximum, "max_pool2d/*",
        "PyTorch's maximum: the first of two zeros, and the last NaN")
VARIANT(last_tied_index, "max_pool2d/*",
        "The index of the last tied maximum")
VARIANT(caffe2_tree_average, "avg_pool2d/*",
        "Caffe2's NEON kernel: a 4x4 window summed as a tree")
VARIANT(multiplies_by_reciprocal, "avg_pool2d/*",
        "Caffe2's generic path: the sum times the divisor's reciprocal")
VARIANT(scales_each_tap, "avg_pool2d/*",
        "Each tap times the reciprocal, then the sum")
VARIANT(sums_down_columns, "avg_pool2d/*",
        "The window summed column by column")
VARIANT(sums_in_f64, "avg_pool2d/*",
        "The window summed in f64")
VARIANT(partial_sum_for_each_thread, "avg_pool2d/*",
        "A partial sum for each thread, added in the order that they run")
VARIANT(pool_declares_flushing, "{max,avg}_pool2d/*",
        "Pooling that flushes subnormals, as on ARMv7, and says so")
VARIANT(fused_transforms, "winograd_*",
        "Winograd with fused multiply-adds throughout")
VARIANT(rows_before_columns, "winograd_*",
        "Transforms along the rows first")
VARIANT(transforms_in_f32, "winograd_{input,output,conv2d}/*f16/*",
        "Half tensors transformed in f32")
VARIANT(tflite_matrices, "winograd_*",
        "The matrices that TFLite computes without a fused multiply-add")
VARIANT(tflite_fused_matrices, "winograd_*",
        "Those that it computes with one")
VARIANT(winograd_declares_flushing, "winograd_*",
        "Winograd that flushes subnormals, and says so")
VARIANT(channel_sum_declares_tf32, "winograd_conv2d/f32/*",
        "Factors of the channel sum that are cut off to 11 bits, which it declares")
VARIANT(unfused_backward_sum, "winograd_conv2d/*",
        "The channel sum from the last channel, with no fused multiply-add")
VARIANT(textbook_points, "winograd_conv2d/*",
        "F(4x4, 3x3) at the points 0, 1, -1, 2, -2")
VARIANT(two_by_two_tiles, "winograd_conv2d/*",
        "F(2x2, 3x3)")
VARIANT(direct_convolution, "winograd_conv2d/*",
        "Direct convolution, summed in f32")
