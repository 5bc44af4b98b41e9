// Faults of pooling, whose kernels are in this folder.
#define MAXIMA "max_pool2d/" LAYOUTS
#define AVERAGES "avg_pool2d/" LAYOUTS
#define HALF_AVERAGES "avg_pool2d/{f16,bf16}/{nchw,nhwc}/*"

FAULT(fast_path_takes_padding, 12, "POOL-3", POOLS, NULL,
      "The fast path is taken although there is padding")
FAULT(fast_path_takes_dilation, 12, "POOL-3", POOLS, NULL,
      "The fast path is taken although there is dilation")
FAULT(fast_path_takes_overhang, 12, "POOL-3", POOLS, NULL,
      "The fast path is taken although the last window overhangs")
FAULT(fast_path_takes_oblong_kernel, 12, "POOL-3", POOLS, NULL,
      "The fast path looks only at the kernel's height")
FAULT(fast_path_tests_one_stride, 12, "POOL-3", POOLS, NULL,
      "The fast path looks only at the vertical stride")
FAULT(fast_path_takes_pitch_from_output, 12, "POOL-3", POOLS, NULL,
      "The fast path takes the width to be a multiple of the kernel")
FAULT(fast_path_assumes_aligned_input, 3, "GEN-5", POOLS, NULL,
      "The fast path loads aligned vectors from any address")
FAULT(fast_path_tests_only_input_alignment, 3, "GEN-5", POOLS, NULL,
      "The fast path tests the input's alignment, and not the output's")
FAULT(fast_path_writes_no_indices, 12, "POOL-5", MAXIMA, NULL,
      "The fast path is taken although indices are wanted")
FAULT(global_path_taken_for_one_output, 12, "POOL-3", POOLS, NULL,
      "Any call with one output a plane is taken for global pooling")
FAULT(wide_3x3_path_assumes_pad_of_1, 12, "POOL-3", POOLS, NULL,
      "The vector path for 3x3 takes a pad below for one above too")
FAULT(wide_5x5_path_drops_a_column, 4, "POOL-3", POOLS, NULL,
      "The vector path for 5x5 reads four columns")
FAULT(strides_swapped, 9, "POOL-3", POOLS, NULL, "The strides change places")
FAULT(top_and_left_swapped, 9, "POOL-3", POOLS, NULL, "The top and left pads change places")
FAULT(clipped_window_loses_phase, 5, "POOL-3", POOLS, NULL,
      "A dilated window is clipped to column 0, not to its next tap")
FAULT(clamps_taps_to_one_before_image, 2, "GEN-3", "{max,avg}_pool2d/*/{nchw,nhwc}/*",
      "google/XNNPACK/pull/10457", "A window that straddles the image reads before it")
FAULT(dilation_cut_to_int32, 1, "POOL-3", "{max,avg}_pool2d/*/{nchw,nhwc}/*",
      "pytorch/pytorch/issues/189664", "A far dilation overflows 32 bits")
FAULT(last_pass_of_one_tap_dropped, 4, "POOL-3", POOLS, NULL,
      "Taps go nine and then eight at a time, and a last single one is lost")
FAULT(keeps_offsets_by_address, 10, "GEN-8", POOLS, NULL,
      "A table of offsets is kept while addresses and shapes stay the same")
FAULT(pool_has_no_tail, 4, "POOL-1", POOLS, NULL,
      "Lanes after the last whole vector are not written")
FAULT(unrolled_loop_drops_odd_vector, 4, "POOL-1", POOLS, NULL,
      "A loop unrolled twice has no step for a single vector")
FAULT(lanes_past_one_block_dropped, 11, "POOL-1", POOLS, NULL,
      "Lanes past a block's 1,024 threads are not written")
FAULT(odd_last_row_dropped, 4, "POOL-1", POOLS, NULL, "Rows go two at a time, with no tail")
FAULT(planes_capped_at_65535, 11, "POOL-1", "{max,avg}_pool2d/{f32,f16,bf16}/nchw/*", NULL,
      "Planes past a grid's 65,535 are not written")
FAULT(last_pack_repeats_first_lane, 9, "POOL-1", POOLS, NULL,
      "The last pack of four repeats its first lane")
FAULT(second_image_repeats_first, 9, "POOL-1", POOLS, NULL, "The offset of the image is left out")
FAULT(shares_rounded_to_vectors, 11, "GEN-8", POOLS, NULL,
      "With three threads, each drops the tail of its share")
FAULT(pads_taken_as_symmetric, 5, "POOL-2", POOLS, NULL,
      "The pads after the image are taken to equal those before")
FAULT(ceil_mode_on_height_only, 9, "POOL-2", POOLS, NULL, "Ceil mode applies only to the height")
FAULT(ceil_mode_keeps_empty_window, 5, "POOL-2", POOLS, "microsoft/onnxruntime/issues/6543",
      "Ceil mode keeps a last window that starts past the image")
FAULT(maximum_starts_at_lowest_finite, 6, "POOL-4", MAXIMA, "pytorch/pytorch/issues/39846",
      "The maximum starts from the lowest finite number")
FAULT(maximum_starts_at_smallest_positive, 6, "POOL-4", MAXIMA, "uxlfoundation/oneDNN/pull/1677",
      "The maximum starts from the smallest positive number")
FAULT(vector_padding_counts_as_zero, 6, "POOL-4", MAXIMA, NULL,
      "In vectors, padding counts as zero")
FAULT(vector_maximum_drops_nan, 6, "POOL-4", MAXIMA, NULL, "In vectors, a number beats a NaN")
FAULT(tail_maximum_drops_nan, 6, "POOL-4", MAXIMA, NULL,
      "In the tail, only a NaN at the first tap is kept")
FAULT(nan_is_overwritten, 6, "POOL-4", MAXIMA, NULL, "A NaN is kept only at the last tap")
FAULT(negative_nan_loses, 6, "POOL-4", MAXIMA, NULL,
      "A NaN with its sign set is taken for a low number")
FAULT(maximum_of_bits_as_integers, 6, "POOL-4", MAXIMA, NULL,
      "Bits are compared as integers, which reverses negative numbers")
FAULT(all_minus_inf_has_no_index, 6, "POOL-5", MAXIMA, "pytorch/pytorch/issues/39044",
      "A window of -inf has the index -1")
FAULT(index_includes_plane, 14, "POOL-5", MAXIMA, "tensorflow/tensorflow/issues/22025",
      "The index counts from the start of the tensor")
FAULT(index_scaled_by_channels, 9, "POOL-5", "max_pool2d/{f32,f16,bf16}/nhwc/*", NULL,
      "In NHWC the index counts channels too")
FAULT(index_ignores_dilation, 5, "POOL-5", MAXIMA, NULL,
      "The index is rebuilt from the tap without the dilation")
FAULT(index_in_int16, 1, "POOL-5", MAXIMA, NULL, "The index has 16 bits")
FAULT(tap_number_in_8_bits, 1, "POOL-5", MAXIMA, NULL, "The winning tap is kept in a byte")
FAULT(sums_in_16_bits, 7, "POOL-6", HALF_AVERAGES, "ROCm/MIOpen/issues/2109",
      "The sum is rounded to 16 bits after each addition")
FAULT(long_sums_in_16_bits, 7, "POOL-6", HALF_AVERAGES, NULL,
      "The same, only in windows of more than 64 taps")
FAULT(reciprocal_estimate, 7, "POOL-6", AVERAGES, NULL, "The reciprocal is an estimate of 12 bits")
FAULT(reciprocal_in_16_bits, 7, "POOL-6", HALF_AVERAGES, NULL,
      "The reciprocal is rounded to the tensor's type")
FAULT(average_skips_nan, 6, "POOL-6", AVERAGES, NULL, "NaNs are left out of the sum")
FAULT(average_chopped_to_16_bits, 7, "GEN-1", HALF_AVERAGES, NULL,
      "Narrowing cuts bits off instead of rounding")
FAULT(pool_flushes_undeclared, 6, "GEN-1", POOLS, NULL,
      "Subnormals are flushed, and that is not declared")
FAULT(divisor_counts_overhang, 5, "POOL-7", AVERAGES, "microsoft/onnxruntime/pull/29629",
      "The divisor counts what ceil mode overhangs")
FAULT(vector_divisor_is_area, 12, "POOL-7", AVERAGES, NULL,
      "In vectors, the divisor is always the kernel's area")
FAULT(count_include_pad_ignored, 14, "POOL-7", AVERAGES, NULL, "`count_include_pad` is ignored")
FAULT(divisor_rounded_to_16_bits, 7, "POOL-7", HALF_AVERAGES, NULL,
      "The divisor is rounded to the tensor's type")
FAULT(empty_maximum_is_zero, 14, "POOL-8", MAXIMA, "webmachinelearning/webnn/issues/935",
      "An empty window has the maximum 0")
FAULT(empty_average_is_nan, 14, "POOL-8", AVERAGES, NULL, "An empty window divides zero by zero")
FAULT(zero_stride_means_kernel, 13, "POOL-9", "{max,avg}_pool2d/*", NULL,
      "A stride of 0 stands for the kernel's size")
FAULT(negative_pad_accepted, 13, "POOL-9", "{max,avg}_pool2d/*", NULL,
      "A negative pad after the image is accepted")
FAULT(last_pad_not_limited, 13, "POOL-10", "{max,avg}_pool2d/*", NULL,
      "A pad after the image may reach the span")
FAULT(pad_limited_by_kernel, 5, "POOL-10", "{max,avg}_pool2d/*", NULL,
      "Pads are held to the kernel, not to its dilated span")
FAULT(short_image_gets_one_window, 5, "POOL-11", "{max,avg}_pool2d/*", NULL,
      "A division towards zero gives a short image one window")
HUGE_FAULT(plane_offset_in_int32, 1, "POOL-1",
           "{max,avg}_pool2d/{f32,f16}/{nchw,nhwc}/*/huge_tensor", "pytorch/pytorch/issues/68418",
           "A plane's offset overflows before it is widened")
HUGE_FAULT(pool_byte_offset_in_uint32, 1, "POOL-1",
           "{max,avg}_pool2d/{f32,bf16}/{nchw,nhwc}/*/huge_tensor", NULL,
           "Offsets in bytes are uint32")
HUGE_FAULT(index_through_float, 1, "POOL-5", "max_pool2d/f32/{nchw,nhwc}/*/huge_tensor", NULL,
           "The index is kept in an f32 lane")

#undef MAXIMA
#undef AVERAGES
#undef HALF_AVERAGES
