// Faults of Winograd, whose kernels are in this folder.
#define TILED "winograd_{input,conv2d}/" PRECISIONS
#define FINISHED "winograd_{output,conv2d}/" PRECISIONS
#define WHOLE "winograd_conv2d/" PRECISIONS

INEXACT_FAULT(one_version_in_f32, 7, "WINO-1", "winograd_{input,output}/{f32_f16,f16}/*",
              "TFLite revision 419771522",
              "One version of the kernel computes in f32, and the other in half")
FAULT(mixed_precision_sums_in_half, 7, "WINO-1", "winograd_conv2d/f32_f16/*",
      "ROCm/rocm-libraries/issues/12334", "The channel sum is in half where f32 is promised")
FAULT(f32_transforms_in_half, 7, "WINO-1", "winograd_{input,output,conv2d}/f32/*", NULL,
      "f32 tensors are transformed in half")
FAULT(filter_transform_in_half, 7, "WINO-1", "winograd_filter/{f32_f16,f16}/*", NULL,
      "The filter transform computes in half")
FAULT(inputs_cut_to_tf32, 7, "WINO-1", "winograd_{input,filter,output,conv2d}/f32/*", NULL,
      "f32 inputs are cut to 10 bits of fraction")
FAULT(channel_sum_in_tf32, 7, "WINO-7", "winograd_conv2d/f32/*", NULL,
      "The channel sum runs on TF32 units, and that is not declared")
FAULT(channel_sum_declares_tf32_in_bf16, 7, "WINO-7", "winograd_conv2d/f32/*", NULL,
      "It declares operands of 11 bits, and sums the channels in bf16")
FAULT(channel_sum_in_bf16, 7, "WINO-7", "winograd_conv2d/{f32,f32_f16}/*", NULL,
      "The channel sum is kept in bf16")
FAULT(half_saturates, 6, "GEN-1", "winograd_filter/{f32_f16,f16}/*", NULL,
      "Narrowing saturates instead of overflowing")
FAULT(filter_chopped_to_half, 7, "GEN-1", "winograd_filter/{f32_f16,f16}/*", NULL,
      "Narrowing cuts bits off instead of rounding")
FAULT(winograd_flushes_undeclared, 6, "GEN-1", WINOGRAD, NULL,
      "Subnormals are flushed, and that is not declared")
FAULT(nan_read_as_zero, 6, "GEN-2", WINOGRAD, NULL, "A NaN in an input is read as zero")
FAULT(fused_clamp_drops_nan, 6, "GEN-2", FINISHED, NULL,
      "A fused clamp to the range of half turns NaN into its lower limit")
FAULT(stage_uses_textbook_points, 7, "WINO-2", "winograd_{input,filter,output}/" PRECISIONS,
      "Tencent/ncnn/pull/4492", "One stage uses the points 0, 1, -1, 2, -2")
FAULT(matrices_to_four_decimals, 7, "WINO-2", "winograd_{input,filter,output,conv2d}/f32/*", NULL,
      "Matrix entries are printed to four decimals")
FAULT(matrices_to_two_decimals, 7, "WINO-2", WINOGRAD, NULL,
      "Matrix entries are printed to two decimals")
FAULT(one_sign_wrong_in_b, 7, "WINO-2", TILED, NULL, "The smallest entry of B has the wrong sign")
FAULT(padding_is_row_0_times_zero, 6, "WINO-3", TILED, "tensorflow/tensorflow/issues/45974",
      "Padding is a value from row 0 times zero")
FAULT(padding_repeats_edge, 5, "WINO-3", TILED, NULL, "Padding repeats the edge")
FAULT(pad_fixed_at_1, 12, "WINO-3", TILED, "openvinotoolkit/openvino/pull/33681",
      "The left pad is taken to be 1")
FAULT(shape_assumes_pad_of_1, 12, "WINO-3", TILED, "apache/tvm/pull/4260",
      "A pad of 0 is forced to 1, and the output is too large")
FAULT(packed_path_assumes_equal_pads, 12, "WINO-3", TILED, NULL,
      "With whole vectors of channels, the top pad is taken from the left")
FAULT(right_edge_reads_next_row, 5, "WINO-3", TILED, NULL,
      "A tile past the right edge reads the next row")
FAULT(loads_below_image_then_masks, 2, "GEN-3", TILED, NULL,
      "The row below the image is loaded, and then masked")
FAULT(tiles_numbered_down_columns, 9, "WINO-3", "winograd_{input,output}/" PRECISIONS, NULL,
      "Tiles are numbered down the columns")
FAULT(tiles_across_from_height, 9, "WINO-3", "winograd_{input,output,conv2d}/" PRECISIONS,
      "Tencent/ncnn/pull/4973", "The number of tiles across comes from the height")
FAULT(last_block_of_tiles_dropped, 4, "WINO-3", "winograd_{input,output,conv2d}/" PRECISIONS, NULL,
      "Tiles go 32 at a time, with no tail")
FAULT(third_image_repeats_second, 9, "GEN-6", WINOGRAD, NULL,
      "The offset of an image stops at the second")
FAULT(tile_stored_transposed, 9, "WINO-4", "winograd_input/" PRECISIONS,
      "apache/tvm/pull/13117",
      "A transformed tile is stored column by column")
FAULT(last_pack_dropped, 4, "GEN-6", WINOGRAD, NULL,
      "Channels after the last whole pack of four are dropped")
FAULT(full_last_block_dropped, 4, "GEN-6", WINOGRAD, NULL,
      "A multiple of 64 channels loses its last 16")
FAULT(only_first_block_of_channels, 11, "GEN-6", WINOGRAD, NULL,
      "Channels past a block's 256 threads are dropped")
FAULT(whole_packs_assumed_aligned, 3, "GEN-5", WINOGRAD, NULL,
      "Whole packs of channels are loaded as aligned vectors")
FAULT(filter_flipped, 14, "WINO-5", "winograd_{filter,conv2d}/" PRECISIONS, NULL,
      "The filter is flipped, as in a true convolution")
FAULT(last_tile_not_cut_below, 2, "WINO-6", FINISHED, NULL,
      "The last tiles are not cut to the output's height")
FAULT(last_tile_not_cut_at_right, 4, "WINO-6", FINISHED, NULL,
      "The last tiles are not cut to the output's width")
FAULT(bias_from_first_pack, 9, "WINO-6", FINISHED, NULL,
      "Every pack of filters takes the first pack's bias")
FAULT(tail_filters_lack_bias, 4, "WINO-6", FINISHED, NULL,
      "Filters after the last block of 16 get no bias")
FAULT(spare_lanes_unset, 10, "GEN-6", WHOLE, "PaddlePaddle/Paddle-Lite/pull/4103",
      "The spare lanes of the last pack of weights are never set")
FAULT(scratch_taken_to_persist, 10, "GEN-8", WHOLE, "PaddlePaddle/Paddle-Lite/pull/6377",
      "Weights at a known address are taken to be prepared already")
FAULT(scratch_sized_for_one_thread, 11, "GEN-3", WHOLE, NULL, "Scratch is sized for one thread")
FAULT(threads_share_one_buffer, 11, "GEN-8", WHOLE, "PaddlePaddle/Paddle-Lite/pull/2816",
      "Threads transform their tiles into one buffer")
FAULT(every_group_of_filters_is_first, 12, "WINO-7", WHOLE, "ROCm/rocm-libraries/pull/5607",
      "Every group of 16 filters uses the first group's weights")
FAULT(blocked_product_drops_a_channel, 12, "WINO-7", WHOLE, NULL,
      "The path for 32 channels and filters or more drops the last channel")
FAULT(long_sum_drops_a_channel, 7, "WINO-7", WHOLE, NULL,
      "A sum of more than 512 channels drops the last")
FAULT(block_of_channels_overwrites_sum, 10, "WINO-7", WHOLE, NULL,
      "The second block of 128 channels overwrites the first one's sum")
FAULT(negative_pad_crops, 13, "WINO-8", TILED, NULL, "A negative pad is accepted")
FAULT(length_of_bias_unchecked, 13, "WINO-8", FINISHED, NULL, "The bias may have any length")
FAULT(empty_output_accepted, 13, "WINO-9", "winograd_{input,output,conv2d}/" PRECISIONS, NULL,
      "An output extent of 0 is accepted")
HUGE_FAULT(byte_offsets_in_int32, 1, "WINO-7", "winograd_conv2d/f32/335547x*/huge_tensor",
           "ROCm/rocm-libraries/pull/6298", "Offsets in bytes are int32, and wrap at 2^29 floats")

#undef TILED
#undef FINISHED
#undef WHOLE
