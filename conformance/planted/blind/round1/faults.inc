BLIND(round_keys_kept_on_first_word, "RAND-1", "philox_block/u32/*",
      "The batched path keeps its round keys while the first word of the key stays the same")
BLIND(unrolled_lanes_do_not_carry, "RAND-2", "random_bits/{u32,i32,u64,i64}/* random_int/{i32,i64}/* random_uniform/{f32,f16,bf16,f64}/* random_normal/{f32,f16,bf16,f64}/*",
      "The unrolled loop adds the lane to the lowest counter word without a carry")
BLIND(thread_share_starts_inside_group, "RAND-3", "random_bits/{u32,i32,u64,i64}/* random_int/{i32,i64}/* random_uniform/{f32,f16,bf16,f64}/* random_normal/{f32,f16,bf16,f64}/*",
      "A thread whose share of a large fill starts inside a group begins at the group's first value")
BLIND(reciprocal_modulo_reaches_maxval, "RAND-5", "random_int/i32/*",
      "An uncorrected reciprocal in double gives maxval for exact multiples of some ranges")
BLIND(vector_normal_clamps_to_flt_min, "RAND-7", "random_normal/{f32,f16,bf16}/*",
      "The vector path clamps the uniform to FLT_MIN instead of 1e-7")
BLIND(truncated_normal_stops_at_two_blocks, "RAND-10", "random_truncated_normal/{f32,f16,bf16}/*",
      "The branch-free path draws only two blocks for a group, and leaves missing values zero")
BLIND(streamed_fill_restarts_after_head, "RAND-3", "random_bits/{u32,i32,u64,i64}/* random_int/{i32,i64}/* random_uniform/{f32,f16,bf16,f64}/* random_normal/{f32,f16,bf16,f64}/*",
      "A streamed fill starts a new block after the head that aligns it")
BLIND(counter_advance_wraps_at_32_bits, "RAND-11", "random_bits/{u32,i32}/* random_int/i32/* random_uniform/{f32,f16,bf16}/* random_normal/{f32,f16,bf16}/* random_truncated_normal/{f32,f16,bf16}/*",
      "The advance of the counter is computed in 32 bits")
BLIND(streamed_row_tail_ignores_head, "GEN-6", "slice/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/* strided_slice/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "The streaming copy sizes the tail of a row without regard to its aligning head")
BLIND(deinterleave_reads_past_odd_half, "GEN-3", "strided_slice/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "The path for a step of 2 reads one element past a row of whole vectors")
BLIND(row_table_cache_ignores_start, "GEN-8", "slice/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/* strided_slice/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "The cached table of row offsets is keyed without the start of the slice")
BLIND(gather_finds_row_by_f32_reciprocal, "SLICE-1", "slice/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/* strided_slice/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "The gather for short rows finds the row with a reciprocal in f32, which fails after millions of elements")
BLIND(split_row_pieces_fall_short, "GEN-6", "slice/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/* strided_slice/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "Pieces of a long row that threads share are rounded down, and can miss its end")
BLIND(channel_flip_ignores_line_pitch, "SLICE-1", "strided_slice/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "The shuffle that reverses three channels ignores the pitch of a cropped line")
BLIND(copy_descriptor_gap_is_16_bits, "SLICE-1", "slice/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/* strided_slice/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "The gap between rows is kept as a 16-bit count of 32-byte units")
BLIND(four_row_turn_runs_past_plane, "SLICE-1", "slice/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/* strided_slice/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "A turn of four short rows keeps stepping by the row pitch across the end of a plane")
BLIND(validation_skips_thread_seams, "SPARSE-6", "sparse_validate/i64/*",
      "No thread compares the first row of its share with the row before")
BLIND(matrix_validation_uses_32_bit_places, "SPARSE-5", "sparse_validate/i64/*",
      "The vector path compares flat places in 32 bits when each extent fits in them")
BLIND(banded_scatter_assumes_sorted_rows, "SPARSE-8", "sparse_to_dense/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "Bands of a large output find their entries by binary search, even in unvalidated rows")
BLIND(streamed_default_repeats_low_half, "SPARSE-7", "sparse_to_dense/{i64,u64,f64,c64}/*",
      "The streaming fill repeats the low half of an 8-byte default")
BLIND(scatter_judges_run_by_its_ends, "SPARSE-8", "sparse_to_dense/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "Sixteen entries are stored as one run if their first and last places are 15 apart")
BLIND(radix_buckets_claimed_in_thread_order, "SPARSE-9", "sparse_reorder/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "Equal rows come out of the parallel sort in the order in which its threads ran")
BLIND(packed_sort_key_loses_top_bits, "SPARSE-9", "sparse_reorder/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "The flat place and the row's number are packed into one word that may not hold both")
BLIND(long_segment_sorted_in_pieces, "SPARSE-9", "sparse_reorder/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "The segmented sort leaves a segment of over 1,024 rows in unmerged pieces")
BLIND(global_sum_parked_in_half_output, "POOL-6", "avg_pool2d/f16/*",
      "A large global average keeps its sum in the half output before dividing it")
BLIND(index_lanes_sized_by_output_area, "POOL-5", "max_pool2d/{f16,bf16}/*",
      "Indices are kept in 16-bit lanes whenever the output's area fits in them")
BLIND(sliding_sum_keeps_old_rounding, "POOL-6", "avg_pool2d/{f32,f16,bf16}/*",
      "A sliding sum keeps the rounding errors of values that have left the window")
BLIND(row_band_clips_its_top_halo, "POOL-3", "max_pool2d/{f32,f16,bf16}/* avg_pool2d/{f32,f16,bf16}/*",
      "Each band of a large channels-last image treats the rows above it as padding")
BLIND(tap_table_cache_ignores_padding, "GEN-8", "max_pool2d/{f32,f16,bf16}/* avg_pool2d/{f32,f16,bf16}/*",
      "The cached table of tap offsets is keyed without the padding")
BLIND(last_channel_block_keeps_old_sums, "POOL-6", "avg_pool2d/{f32,f16,bf16}/*",
      "The global average does not clear its sums before a partial block that follows 1,024 channels")
BLIND(packed_maximum_compares_signed_bits, "POOL-4", "max_pool2d/{f16,bf16}/*",
      "The packed 2x2 path compares bits as signed integers, which reverses negative numbers")
BLIND(plane_grid_capped_without_loop, "GEN-6", "max_pool2d/{f32,f16,bf16}/* avg_pool2d/{f32,f16,bf16}/*",
      "The launch is capped at 65,535 planes, and the rest are never pooled")
BLIND(packed_weights_kept_by_address, "GEN-8", "winograd_conv2d/{f32,f32_f16,f16}/*",
      "The packed weights of a large layer are reused whenever the address and the shape match")
BLIND(each_channel_panel_adds_bias, "WINO-7", "winograd_conv2d/{f32,f32_f16,f16}/*",
      "Every panel of 512 input channels adds the bias")
BLIND(stacked_images_share_their_halo, "WINO-3", "winograd_input/{f32,f32_f16,f16}/* winograd_conv2d/{f32,f32_f16,f16}/*",
      "Small images are stacked, and read their neighbours' rows in place of padding")
BLIND(matrix_unit_rounds_to_tf32, "WINO-1", "winograd_conv2d/f32/*",
      "Layers that fill the matrix unit's blocks have their f32 operands rounded to TF32")
BLIND(edge_tile_spills_into_next_row, "WINO-6", "winograd_output/{f32,f32_f16,f16}/*",
      "The last tile of a wide row is stored in full, over the start of the next row")
BLIND(tile_row_from_short_reciprocal, "WINO-3", "winograd_input/{f32,f32_f16,f16}/*",
      "A tile's row comes from a 20-bit reciprocal, which is one too high far down a large image")
BLIND(filter_first_pass_stored_in_half, "WINO-5", "winograd_filter/{f32_f16,f16}/*",
      "The vector path rounds the first pass of the filter transform to half")
BLIND(channel_split_forgets_bias_offset, "WINO-6", "winograd_output/{f32,f32_f16,f16}/* winograd_conv2d/{f32,f32_f16,f16}/*",
      "Threads that share out the output channels all read the bias from its start")
