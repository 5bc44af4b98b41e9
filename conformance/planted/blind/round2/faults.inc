BLIND(thread_seek_assumes_groups_of_four, "RAND-3", "random_bits/{u64,i64}/* random_int/i64/* random_uniform/f64/* random_normal/f64/*",
      "Each thread of a large 64-bit fill seeks as if a block gave four values")
BLIND(truncated_half_tested_after_rounding, "RAND-10", "random_truncated_normal/{f16,bf16}/*",
      "The vector path tests candidates after narrowing them, and rejects those that round to 2")
BLIND(folded_modulo_overflows_32_bits, "RAND-5", "random_int/i64/*",
      "The two words are folded modulo the range in 32 bits, which can overflow for ranges above 65,536")
BLIND(grid_stride_advances_one_block, "RAND-3", "random_bits/{u32,i32,u64,i64}/* random_int/{i32,i64}/* random_uniform/{f32,f16,bf16,f64}/* random_normal/{f32,f16,bf16,f64}/*",
      "Each turn of the grid-stride loop advances the counter by one block instead of by the grid")
BLIND(vector_log_cancels_near_one, "RAND-8", "random_normal/f32/*",
      "The vector logarithm cancels just below 1, so small normals lose their digits")
BLIND(next_counter_from_last_thread, "RAND-11", "random_bits/{u32,i32,u64,i64}/* random_int/{i32,i64}/* random_uniform/{f32,f16,bf16,f64}/* random_normal/{f32,f16,bf16,f64}/*",
      "The last thread computes the next counter from the start of its own share")
BLIND(pipelined_philox_loads_past_end, "GEN-3", "philox_block/u32/*",
      "The pipelined loop loads eight more rows in its last turn")
BLIND(half_staging_advances_by_output_bytes, "RAND-3", "random_uniform/{f16,bf16}/* random_normal/{f16,bf16}/*",
      "A 16-bit fill advances the counter between buffers by the bytes of output, which is half as far as it drew")
BLIND(loops_merged_on_truncated_quotient, "SLICE-1", "strided_slice/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "Two loops are merged when the truncated quotient of their strides equals the inner count")
BLIND(vector_width_ignores_source_pitch, "GEN-5", "slice/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/* strided_slice/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "The 16-byte path is chosen without testing the pitch of the input")
BLIND(padded_row_store_crosses_thread_seam, "GEN-8", "slice/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/* strided_slice/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "A thread stores its last short row as whole vectors, over the first row of the next thread")
BLIND(even_lane_pack_saturates, "SLICE-1", "strided_slice/{f16,bf16,i16,u16}/*",
      "The path for a step of 2 packs 16-bit elements with signed saturation")
BLIND(reversed_tail_mirrored_about_full_tile, "SLICE-1", "strided_slice/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "The short last piece of a long reversed row is mirrored about a full tile")
BLIND(thread_loop_counters_start_at_zero, "SLICE-1", "slice/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "Each thread seeks to its first row but starts its loop counters at zero")
BLIND(fifth_loop_never_moves_the_input, "SLICE-1", "slice/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/* strided_slice/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "Loops beyond the kernel's four advance the output but not the input")
BLIND(full_staging_buffer_never_flushed, "GEN-6", "slice/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/* strided_slice/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "The last buffer of gathered runs is not written out if it is exactly full")
BLIND(first_thread_to_fail_names_the_row, "SPARSE-3", "sparse_validate/i64/*",
      "The first thread to find a bad row reports it, although another has an earlier one")
BLIND(swapped_lanes_keep_unswapped_extents, "SPARSE-4", "sparse_validate/i64/*",
      "The vector path for column order tests each coordinate against the other one's extent")
BLIND(scatter_checks_only_the_flat_place, "SPARSE-8", "sparse_to_dense/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "The vector scatter tests only the flat place, so a column past the end lands in the next row")
BLIND(no_barrier_between_fill_and_scatter, "SPARSE-7", "sparse_to_dense/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "One thread's fill erases values that another has already scattered")
BLIND(narrow_scatter_lanes_share_a_word, "SPARSE-7", "sparse_to_dense/{f16,bf16,i8,u8,i16,u16,bool,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "Lanes that scatter narrow values into one 32-bit word undo each other")
BLIND(odd_radix_pass_left_in_spare_buffer, "SPARSE-9", "sparse_reorder/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "After an odd number of radix passes the result is read from the wrong buffer")
BLIND(hot_bucket_count_wraps_at_16_bits, "SPARSE-9", "sparse_reorder/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "The counting pass keeps 16-bit counts, which wrap for a popular leading coordinate")
BLIND(transpose_pass_assumes_sorted_rows, "SPARSE-9", "sparse_reorder/{f32,f16,bf16,f64,i32,u32,i64,u64,i8,u8,i16,u16,bool,c64,f8_e4m3,f8_e5m2,f8_e8m0,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "A large matrix is put in column order by its columns alone, as if its rows were sorted")
BLIND(separable_row_sums_stored_in_half, "POOL-6", "avg_pool2d/{f16,bf16}/*",
      "The separable average rounds the sums of its horizontal pass to the tensor's type")
BLIND(global_average_takes_mean_of_means, "POOL-6", "avg_pool2d/{f32,f16,bf16}/*",
      "A large global average weighs its short last piece as much as a full one")
BLIND(channel_block_maximum_loses_nan, "POOL-4", "max_pool2d/{f32,f16,bf16}/*",
      "Full blocks of 32 channels use a vector maximum that loses a NaN")
BLIND(ceil_overhang_reads_next_row, "POOL-3", "max_pool2d/{f32,f16,bf16}/*",
      "The unpadded 3x3 path takes the column that ceil mode overhangs from the next row")
BLIND(divisor_table_mirrors_left_edge, "POOL-7", "avg_pool2d/{f32,f16,bf16}/*",
      "The table of divisors for a wide row mirrors its left edge onto its right edge")
BLIND(strip_indices_lack_column_origin, "POOL-5", "max_pool2d/{f32,f16,bf16}/*",
      "Indices count their columns from the start of each strip of 128 outputs")
BLIND(carried_row_maxima_cross_planes, "POOL-1", "max_pool2d/{f32,f16,bf16}/*",
      "The row maxima carried between windows are not reset at the start of a plane")
BLIND(multipass_drops_full_last_pass, "POOL-3", "max_pool2d/{f32,f16,bf16}/*",
      "The multipass kernel skips its last pass when that has exactly eight taps")
BLIND(deep_mixed_layer_sums_in_half, "WINO-1", "winograd_conv2d/f32_f16/*",
      "Deep layers that fill the matrix unit's blocks sum their channels in half instead of f32")
BLIND(last_band_keeps_rows_of_the_one_before, "WINO-3", "winograd_input/{f32,f32_f16,f16}/* winograd_conv2d/{f32,f32_f16,f16}/*",
      "The last band of a large image has rows of the band before in place of its bottom padding")
BLIND(split_channel_sum_drops_remainder, "WINO-7", "winograd_conv2d/{f32,f32_f16,f16}/*",
      "Threads that split the input channels of a deep layer leave out the remainder")
BLIND(short_filter_panel_read_at_full_pitch, "WINO-5", "winograd_filter/{f32,f32_f16,f16}/*",
      "The short last panel of a deep filter is packed at its own width and read at the full one")
BLIND(thread_starts_without_shared_columns, "WINO-4", "winograd_input/{f32,f32_f16,f16}/*",
      "A thread that starts inside a row of tiles has zeros for the two columns shared with the tile before")
BLIND(skipped_zero_tile_gets_no_bias, "WINO-7", "winograd_conv2d/{f32,f32_f16,f16}/*",
      "Tiles whose input is all zero are skipped and get zeros instead of the bias")
BLIND(skewed_plane_pitch_unknown_to_reader, "WINO-7", "winograd_conv2d/{f32,f32_f16,f16}/*",
      "Planes of sums are padded against cache aliasing, but the output transform reads them unpadded")
BLIND(tile_block_load_crosses_images, "WINO-6", "winograd_output/{f32,f32_f16,f16}/*",
      "A block of 32 tiles that crosses into the next image is loaded from the first image")
