// Faults in paths that only the calls of real models take: large.c.
#define NHWC_MAXIMA "max_pool2d/{f32,f16,bf16}/nhwc/*"

FAULT(large_pool_drops_rows_of_last_task, 15, "GEN-6", NHWC_MAXIMA, NULL,
      "Above 1 MiB the rows are split into four tasks, and the remainder is dropped")
FAULT(channel_block_forgets_its_base, 15, "POOL-1", NHWC_MAXIMA, NULL,
      "Each block of 1,024 channels reads the first block")
FAULT(tiled_pool_forgets_halo, 15, "POOL-3", NHWC_MAXIMA, NULL,
      "From 64 channels on, tiles of 16 rows after the first leave out the top pad")
FAULT(stem_path_ignores_left_pad, 15, "POOL-3", NHWC_MAXIMA, NULL,
      "The path for wide 3x3 windows at a stride of 2 ignores the left pad")
FAULT(streaming_loses_last_line, 15, "GEN-6",
      "{max,avg}_pool2d/{f32,f16,bf16}/* random_{uniform,normal}/{f32,f16}/* "
      "{slice,strided_slice,sparse_to_dense}/" SIZES "/* winograd_{input,output}/f32/*", NULL,
      "An aligned output above 1 MiB is streamed, and loses its last partial line")
FAULT(global_average_has_half_reciprocal, 15, "POOL-6", "avg_pool2d/f16/{nchw,nhwc}/*", NULL,
      "A global average of 512 channels or more multiplies by a reciprocal rounded to half")
FAULT(wide_convolution_loses_later_blocks, 15, "WINO-7", "winograd_conv2d/" PRECISIONS,
      "alibaba/MNN/issues/85",
      "Above 128 by 128 outputs and with 8 channels, the tiles after the first 1,024 are lost")
FAULT(deep_convolution_takes_tf32, 15, "WINO-7", "winograd_conv2d/f32/*", NULL,
      "From 64 channels and 16 tiles on, the operands keep 11 bits, as in TF32")
FAULT(weights_cached_by_address, 15, "GEN-8", "winograd_conv2d/" PRECISIONS, NULL,
      "From 32 channels and filters on, the transformed weights are cached by their address")
FAULT(modulo_by_reciprocal_gives_maxval, 15, "RAND-5", "random_int/i32/*", NULL,
      "For a range below 100, the quotient comes from a reciprocal in f64 and is not corrected")
FAULT(copies_at_most_65535_wide_rows, 15, "GEN-6", SLICES, NULL,
      "Rows of more than 32 elements each get a row of a GPU's grid, which has 65,535")
FAULT(thread_seam_of_long_indices_unchecked, 15, "SPARSE-6", "sparse_validate/*", NULL,
      "Above 32,768 rows, a thread's first row is not compared with the row before it")

#undef NHWC_MAXIMA
