"""SparseToDense takes one scalar as the value of every entry."""

import tensorflow as tf

dense = tf.raw_ops.SparseToDense(
    sparse_indices=[[0], [2]], output_shape=[3], sparse_values=7, default_value=0
)
print(dense.numpy())
assert dense.numpy().tolist() == [7, 0, 7]
