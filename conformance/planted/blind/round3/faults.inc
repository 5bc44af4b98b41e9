BLIND(streamed_blocks_assume_aligned_rows, "GEN-5", "philox_block/u32/*",
      "Streaming stores of a large output take its rows to be aligned to 16 bytes")
BLIND(double_lanes_take_first_word_low, "RAND-6", "random_uniform/f64/*",
      "The vector path for doubles takes the first word of each pair as the low part")
BLIND(retry_queue_drops_late_groups, "RAND-10", "random_truncated_normal/{f32,f16,bf16}/*",
      "Groups that overflow a tile's queue of retries keep their rejected candidates")
BLIND(magic_divisor_lacks_its_33rd_bit, "RAND-5", "random_int/i32/*",
      "Division by a 32-bit multiplier gives minval - 1 for a few words, in ranges that need 33 bits")
BLIND(replayed_seed_continues_the_stream, "GEN-8", "random_bits/{u32,i32,u64,i64}/* random_int/{i32,i64}/* random_uniform/{f32,f16,bf16,f64}/* random_normal/{f32,f16,bf16,f64}/*",
      "A large fill with the last call's key and counter continues its stream instead of repeating it")
BLIND(packed_normal_scaled_after_narrowing, "RAND-7", "random_normal/{f16,bf16}/*",
      "The packed path narrows the radius, sine and cosine before it multiplies them")
BLIND(hoisted_first_round_outlives_carry, "RAND-2", "random_bits/{u32,i32,u64,i64}/* random_int/{i32,i64}/* random_uniform/{f32,f16,bf16,f64}/* random_normal/{f32,f16,bf16,f64}/*",
      "The hoisted half of the first round is kept after the lowest counter word carries")
BLIND(overlapped_last_turn_shifts_values, "RAND-3", "random_bits/{u32,i32,u64,i64}/* random_int/{i32,i64}/* random_uniform/{f32,f16,bf16,f64}/* random_normal/{f32,f16,bf16,f64}/*",
      "The last turn of a long fill is moved back to end with the output, and so starts inside a group")
BLIND(mirror_shuffle_reverses_channels_too, "SLICE-1", "strided_slice/{f16,bf16,i8,u8,i16,u16,bool,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz,f32,i32,u32}/*",
      "The shuffle that mirrors a line of small pixels reverses their channels too")
BLIND(word_copy_rounds_its_start_down, "SLICE-1", "slice/{f16,bf16,i8,u8,i16,u16,bool,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/* strided_slice/{f16,bf16,i8,u8,i16,u16,bool,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "Narrow elements are copied as words without testing that the start is a whole word")
BLIND(stride_multiplied_in_24_bits, "SLICE-1", "slice/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/* strided_slice/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "Offsets come from a 24-bit multiplication, which cuts strides of 16 MiB or more")
BLIND(narrow_column_gathered_as_words, "GEN-3", "slice/{f16,bf16,i8,u8,i16,u16,bool,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/* strided_slice/{f16,bf16,i8,u8,i16,u16,bool,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "A column of narrow elements is gathered as 32-bit words, which reach past the end of the input")
BLIND(strided_halves_pass_through_f32, "GEN-2", "slice/{f16,bf16}/* strided_slice/{f16,bf16}/*",
      "The strided path converts 16-bit floats to f32 and back, which quietens NaNs and flushes bf16 subnormals")
BLIND(two_ended_copy_leaves_middle_gap, "GEN-6", "slice/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/* strided_slice/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "The copy of four vectors from each end of a row also takes rows of 257 to 287 bytes")
BLIND(more_bands_than_threads_to_take_them, "GEN-6", "slice/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/* strided_slice/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "Planes are cut into more bands than there are threads, and each thread copies only one")
BLIND(staging_buffer_refilled_before_sent, "SLICE-1", "slice/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/* strided_slice/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "The third MiB of packed short runs overwrites the first before that has been sent")
BLIND(ids_narrowed_before_bounds_check, "SPARSE-4", "sparse_validate/i64/*",
      "Blocks of coordinates are narrowed to 32 bits before their bounds are checked")
BLIND(order_test_takes_low_halves_as_signed, "SPARSE-5", "sparse_validate/i64/*",
      "The vector test of order compares the low halves of coordinates as signed numbers")
BLIND(conflict_mask_keeps_first_duplicate, "SPARSE-8", "sparse_to_dense/{f32,f64,i32,u32,i64,u64,c64}/*",
      "Of duplicates within one vector of 16 entries, the first wins")
BLIND(scatter_place_computed_in_f32, "SPARSE-7", "sparse_to_dense/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "Places in a matrix are computed in f32, which rounds them beyond 2^24")
BLIND(gap_between_shares_gets_no_default, "GEN-6", "sparse_to_dense/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "The one-pass fill and scatter leaves the gap between two threads' entries unwritten")
BLIND(tile_merge_takes_right_row_on_ties, "SPARSE-9", "sparse_reorder/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "The merge of sorted tiles puts equal rows of the later tile first")
BLIND(radix_bits_short_for_power_of_two, "SPARSE-9", "sparse_reorder/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "The radix sort looks at one bit too few when its largest key is a power of two")
BLIND(sort_keys_held_as_doubles, "SPARSE-9", "sparse_reorder/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "The vector sort holds flat places as doubles, which cannot tell neighbours apart beyond 2^53")
BLIND(pyramid_tile_has_halo_of_zeros, "POOL-3", "max_pool2d/{f32,f16,bf16}/*",
      "Large windows with a stride of 1 are pooled from a tile that is padded with zeros")
BLIND(best_tap_number_kept_in_a_byte, "POOL-5", "max_pool2d/{f32,f16,bf16}/*",
      "The number of the best tap is kept in a byte, which wraps in windows of over 256 taps")
BLIND(single_output_taken_for_global_pool, "POOL-3", "max_pool2d/{f32,f16,bf16}/* avg_pool2d/{f32,f16,bf16}/*",
      "A pool with one output for each plane is taken to be global, although its window is smaller")
BLIND(dilated_taps_clamped_to_the_edge, "POOL-3", "max_pool2d/{f32,f16,bf16}/*",
      "Taps in the padding are clamped to the edge, which a dilated window may not contain")
BLIND(global_scale_passed_in_16_bits, "POOL-6", "avg_pool2d/{f16,bf16}/*",
      "The global average multiplies by a reciprocal that is rounded to the tensor's type")
BLIND(paired_loads_assume_even_row_offsets, "POOL-3", "max_pool2d/{f16,bf16}/* avg_pool2d/{f16,bf16}/*",
      "The 2x2 path loads pairs of elements, and reads every other row of an odd width one element early")
BLIND(halving_tree_drops_odd_partial_sum, "POOL-6", "avg_pool2d/{f32,f16,bf16}/*",
      "The tree that folds a large plane's partial sums drops the last one at each odd level")
BLIND(split_maximum_merges_into_stale_output, "GEN-6", "max_pool2d/{f32,f16,bf16}/*",
      "Threads merge a large global maximum into an output that nothing has initialised")
BLIND(caller_keeps_the_workers_flush_mode, "GEN-9", "winograd_conv2d/{f32,f32_f16,f16}/*",
      "The caller joins the workers on a large layer, and returns with their flushing switched on")
BLIND(filter_narrowing_drops_subnormals, "GEN-1", "winograd_filter/{f32_f16,f16}/*",
      "Full blocks of 32 channels flush transformed weights that are subnormal in half")
BLIND(idle_activation_clamp_hides_overflow, "WINO-6", "winograd_output/{f32,f32_f16,f16}/* winograd_conv2d/{f32,f32_f16,f16}/*",
      "The vector epilogue clamps to the type's largest numbers, which makes infinities and NaNs finite")
BLIND(bias_folded_into_textbook_element, "WINO-7", "winograd_conv2d/{f32,f32_f16,f16}/*",
      "The blocked path adds the bias to element (1, 1) of the sums, which suits only the textbook's points")
BLIND(short_panel_overwrites_earlier_sums, "WINO-7", "winograd_conv2d/{f32,f32_f16,f16}/*",
      "A short last panel of input channels overwrites the sums of the full panels of 256")
BLIND(padded_workspace_cleared_only_on_growth, "GEN-8", "winograd_input/{f32,f32_f16,f16}/* winograd_conv2d/{f32,f32_f16,f16}/*",
      "The padded workspace is cleared only when it grows, so its border holds an earlier layer's values")
BLIND(swizzled_launch_misses_last_group, "GEN-6", "winograd_output/{f32,f32_f16,f16}/*",
      "The swizzled launch decodes its short last group as a full one, and never runs some of its blocks")
BLIND(interior_tiles_use_top_pad_for_left, "WINO-3", "winograd_input/{f32,f32_f16,f16}/*",
      "The path for interior tiles takes the top pad for the left one too")
