// The calls of well-known models.
#include "conformance/families/sparse/family.h"

const karat_layer_text karat_sparse_layers[] = {
    {"bag_of_words", "sparse_to_dense f32 indices=9000x2 shape=64x30522"},
    {"one_hot_labels", "sparse_to_dense f32 indices=1024x2 shape=1024x1000"},
    {"longformer_mask", "sparse_to_dense u8 indices=120000x3 shape=2x1024x1024"},
    {"ctc_labels", "sparse_to_dense i32 indices=25000x2 shape=256x200"},
    {"movielens_ratings", "sparse_reorder f32 indices=100000x2 shape=943x1682"},
    {"arxiv_edges", "sparse_reorder f32 indices=150000x2 shape=169343x169343"},
    {"dlrm_hashed_ids", "sparse_reorder i64 indices=80000x2 shape=4096x9223372036854775807"},
    {"lidar_voxels", "sparse_reorder f16 indices=64000x4 shape=4x41x1600x1408"},
    {0},
};
