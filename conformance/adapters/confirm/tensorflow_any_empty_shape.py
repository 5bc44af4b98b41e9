"""SparseToDense makes an empty tensor whose other extents multiply to more than 2^63 - 1."""

import tensorflow as tf

shape = [7, 0, 2**62]
dense = tf.raw_ops.SparseToDense(
    sparse_indices=tf.zeros([0, 3], tf.int64),
    output_shape=tf.constant(shape, tf.int64),
    sparse_values=tf.zeros([0]),
    default_value=0.0,
)
print(dense.shape)
assert dense.shape == shape
