// Faults and legitimate variants of rope, whose kernel is in this folder.
#define ROPES "rope/{f32,f16,bf16}/*"
#define HALVES "rope/{f16,bf16}/*"

FAULT(rope_ignores_positions, 12, "ROPE-1", ROPES, NULL,
      "Each token is turned by its index")
FAULT(rope_shares_positions, 9, "ROPE-1", ROPES, NULL,
      "Every sequence has the positions of the first")
FAULT(rope_counts_from_first_position, 12, "ROPE-1", ROPES, NULL,
      "A sequence's positions are taken to follow its first one by one")
FAULT(rope_position_has_16_bits, 15, "ROPE-1", ROPES, NULL,
      "A position is kept in 16 bits")
FAULT(rope_position_goes_through_half, 15, "ROPE-1", ROPES, NULL,
      "A position is rounded to f16")
FAULT(rope_table_has_pitch_of_head, 9, "ROPE-1", ROPES, NULL,
      "The tables' rows are taken to be half a head apart, although fewer pairs turn")
FAULT(rope_computes_its_own_angles, 15, "ROPE-1", ROPES, "kekzl/imp/issues/1316",
      "Past position 2,000, the angle is the position times that of the tables' second row, in f32")
FAULT(rope_multiplies_other_rows_by_zero, 6, "ROPE-1", ROPES, NULL,
      "The next row of the tables is loaded too, and multiplied by 0")
FAULT(rope_is_never_interleaved, 14, "ROPE-2", ROPES, NULL,
      "Pairs are always split in halves")
FAULT(rope_is_always_interleaved, 14, "ROPE-2", ROPES, NULL,
      "Pairs are always interleaved")
FAULT(rope_splits_whole_head, 12, "ROPE-2", ROPES, NULL,
      "Partners lie half a head apart, although fewer pairs turn")
FAULT(rope_copies_tail, 4, "ROPE-2", ROPES, NULL,
      "The pairs after the last whole vector are copied")
FAULT(rope_turns_backwards, 14, "ROPE-3", ROPES, NULL,
      "The sine has the other sign")
FAULT(rope_skips_position_zero, 12, "ROPE-3", ROPES, NULL,
      "A token at position 0 is copied, although the tables may be scaled")
FAULT(rope_hides_narrow_tables, 7, "ROPE-3", HALVES, NULL,
      "The tables are rounded to the storage type, and that is not declared")
FAULT(rope_store_truncates, 7, "ROPE-3", HALVES, NULL,
      "The result is cut off, and not rounded")
FAULT(rope_leaves_rest, 12, "ROPE-4", ROPES, NULL,
      "The elements that do not turn are not written")
FAULT(rope_copies_rest_as_dense, 12, "GEN-10", ROPES, "ggml-org/llama.cpp/pull/14580",
      "The elements that do not turn are read as if the input were dense")
FAULT(rope_reads_what_it_wrote, 12, "GEN-11", ROPES, NULL,
      "The first of a pair is read again after its result has been stored")
FAULT(rope_accepts_wide_tables, 13, "ROPE-5", "rope/*", NULL,
      "Tables with more columns than a head has pairs are accepted")

VARIANT(rope_does_not_fuse, "rope/*",
        "Two products that are rounded before they are added")
VARIANT(rope_fuses_the_other_product, "rope/*",
        "An fma for the product with the sine")
VARIANT(rope_declares_storage_type, "rope/{f16,bf16}/*",
        "Tables and products in the storage type, as in Hugging Face's models, which it declares")

#undef ROPES
#undef HALVES
