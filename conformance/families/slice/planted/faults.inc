// Faults of the slices, whose kernels are in this folder.
#define MOVED_REALS "{slice,strided_slice}/{f32,f16,bf16}/*"

FAULT(rank_limited_to_6, 12, "SLICE-2", "{slice,strided_slice}/*", NULL,
      "Ranks 7 and 8 are refused as malformed")
FAULT(rest_means_whole_extent, 5, "SLICE-3", "slice/*", NULL,
      "A size of -1 means the extent, not the rest")
FAULT(block_cut_to_int32, 1, "SLICE-4", "slice/*", NULL, "`begin` and `size` are cut to 32 bits")
FAULT(any_negative_size_means_rest, 13, "SLICE-4", "slice/*", NULL,
      "A size of -2 means the rest too")
FAULT(negative_begin_wraps, 14, "SLICE-4", "slice/*", NULL,
      "A negative `begin` counts from the end")
FAULT(begin_at_extent_refused, 5, "SLICE-4", "slice/*", NULL,
      "An empty slice at the very end is refused")
FAULT(begin_plus_size_overflows, 1, "SLICE-4", "slice/*", NULL,
      "`begin` + `size` overflows, and passes the test")
FAULT(extra_entries_ignored, 13, "SLICE-4", "slice/*", NULL, "`size` may be longer than the rank")
FAULT(masks_indexed_by_dimension, 9, "SLICE-5", "strided_slice/*", NULL,
      "After a new axis, a mask's bits count dimensions, not entries")
FAULT(new_axis_beats_ellipsis, 14, "SLICE-5", "strided_slice/*", NULL,
      "An entry with both bits is a new axis")
FAULT(shrink_beats_new_axis, 14, "SLICE-5", "strided_slice/*", NULL,
      "An entry with both bits is a shrink")
FAULT(end_wrapped_twice, 5, "SLICE-6", "strided_slice/*", "microsoft/tensorflow-directml/pull/59",
      "An end before element 0 is read again as the last element")
FAULT(backward_end_clamped_to_zero, 5, "SLICE-6", "strided_slice/*", NULL,
      "Going backwards, the end is clamped to 0, which loses element 0")
FAULT(backward_begin_clamped_to_extent, 5, "SLICE-6", "strided_slice/*", NULL,
      "Going backwards, the begin is clamped to the extent")
FAULT(count_goes_negative, 5, "SLICE-6", "strided_slice/*", "tensorflow/tensorflow/pull/125224",
      "The count is not clamped at zero")
FAULT(count_rounded_down, 5, "SLICE-6", "strided_slice/*", NULL, "The count is rounded down")
FAULT(bounds_cut_to_int32, 1, "SLICE-6", "strided_slice/*", NULL,
      "`begin` and `end` are cut to 32 bits")
FAULT(stride_cut_to_int32, 1, "SLICE-6", "strided_slice/*", "microsoft/onnxruntime/pull/9376",
      "A far stride overflows 32 bits")
FAULT(shrink_obeys_begin_mask, 14, "SLICE-7", "strided_slice/*", NULL,
      "A shrink with a masked begin takes element 0")
FAULT(shrink_of_last_is_empty, 5, "SLICE-7", "strided_slice/*", NULL, "A shrink at -1 is refused")
FAULT(shrink_clamps, 13, "SLICE-8", "strided_slice/*", NULL, "A shrink past the end is clamped")
FAULT(zero_stride_means_one, 13, "SLICE-8", "strided_slice/*", NULL, "A stride of 0 is taken for 1")
FAULT(second_ellipsis_ignored, 13, "SLICE-8", "strided_slice/*", NULL,
      "A second ellipsis is ignored")
FAULT(error_names_entry, 9, "SLICE-8", "strided_slice/*", NULL,
      "An error names the entry, not the dimension")
FAULT(view_ignores_alignment, 3, "SLICE-9", SLICES, NULL,
      "A view is returned for a misaligned slice")
FAULT(view_alignment_fixed_at_16, 3, "SLICE-9", SLICES, NULL, "A view need only be aligned to 16")
FAULT(view_ignores_inner_cut, 9, "SLICE-9", SLICES, "openvinotoolkit/openvino/pull/35700",
      "A view is returned although an inner dimension is cut")
FAULT(view_ignores_step, 12, "SLICE-9", "strided_slice/" SIZES "/*", NULL,
      "A view is returned although the step is not 1")
FAULT(view_offset_in_elements, 9, "SLICE-9", "{slice,strided_slice}/{f16,f32,f64}/*", NULL,
      "A view's offset is in elements")
FAULT(wide_copy_chosen_by_length, 3, "GEN-5", SLICES, "apache/tvm/issues/8540",
      "Vectors are chosen by the row's length, whatever its address")
FAULT(only_source_alignment_tested, 3, "GEN-5", SLICES, "vllm-project/vllm/pull/45466",
      "A vector is stored to a misaligned address: only the source is tested")
FAULT(only_target_alignment_tested, 3, "GEN-5", SLICES, NULL,
      "Only the destination's alignment is tested")
FAULT(only_base_alignment_tested, 3, "GEN-5", SLICES, NULL,
      "The tensors' alignment is tested, but not each row's")
FAULT(wider_store_than_tested, 3, "GEN-5", SLICES, "tensorflow/tensorflow/issues/15588",
      "Stores of 64 bytes follow a test for 16")
FAULT(copy_has_no_tail, 4, "SLICE-1", SLICES, NULL,
      "Bytes after a row's last vector are not copied")
FAULT(unrolled_copy_drops_odd_vector, 4, "SLICE-1", SLICES, NULL,
      "A long row with an odd number of vectors loses the last")
FAULT(last_vector_steps_back_too_far, 2, "GEN-3", SLICES, NULL,
      "The last vector ends with the row, even if the row is shorter")
FAULT(even_lanes_load_whole_pairs, 2, "GEN-3", "strided_slice/" SIZES "/*", NULL,
      "A step of 2 loads pairs, the last of which ends past the input")
FAULT(reversal_stays_in_lanes, 9, "SLICE-1", "strided_slice/" SIZES "/*", NULL,
      "A reversal does not swap the halves of a wide vector")
FAULT(backward_index_unsigned, 1, "SLICE-1", "strided_slice/" SIZES "/*",
      "ml-explore/mlx/issues/3716", "Index times step is held in a uint32")
FAULT(slice_stays_in_first_pack, 9, "SLICE-1", SLICES, "alibaba/MNN/issues/2967",
      "A slice that crosses a pack of four stays in the first")
FAULT(merges_reversed_dimension, 12, "SLICE-1", "strided_slice/" SIZES "/*", NULL,
      "A reversed dimension is merged as if it were whole")
FAULT(merges_into_strided_dimension, 12, "SLICE-1", "strided_slice/" SIZES "/*", NULL,
      "A whole dimension is merged into one with a step")
FAULT(merged_start_not_scaled, 9, "SLICE-1", SLICES, NULL,
      "Merging dimensions does not scale the start")
FAULT(only_five_dimensions_indexed, 9, "SLICE-1", SLICES, NULL,
      "Only the last five dimensions are indexed")
FAULT(divides_by_16_bit_reciprocal, 1, "SLICE-1", SLICES, NULL,
      "A fast division is exact only for small row numbers")
FAULT(rows_capped_at_65535, 11, "SLICE-1", SLICES, NULL, "Rows past a grid's 65,535 are not copied")
FAULT(threads_drop_remainder_of_rows, 11, "SLICE-1", SLICES, NULL,
      "Rows that the threads do not divide are not copied")
FAULT(short_rows_go_in_eights, 4, "SLICE-1", SLICES, NULL,
      "A column is gathered eight rows at a time, with no tail")
FAULT(copy_quiets_nans, 6, "GEN-2", MOVED_REALS, NULL,
      "Elements pass through arithmetic, which quietens NaNs")
FAULT(copy_adds_zero, 6, "GEN-2", MOVED_REALS, NULL, "Elements are added to zero, which loses -0")
FAULT(copy_flushes_as_declared, 6, "GEN-2", MOVED_REALS, NULL,
      "Declared flushing is applied to moved data")
HUGE_FAULT(slice_index_in_int32, 1, "SLICE-1", "{slice,strided_slice}/{u8,f16,f32}/*/huge_tensor",
           "ml-explore/mlx/issues/3836",
           "32-bit indexing is chosen for a small output that reaches far")
HUGE_FAULT(view_offset_in_uint32, 1, "SLICE-9", "{slice,strided_slice}/{f16,f32}/*/huge_tensor",
           NULL, "A view's offset is a uint32")

#undef MOVED_REALS
