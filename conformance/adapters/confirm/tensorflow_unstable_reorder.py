"""SparseReorder changes the order of 17 equal rows."""

import tensorflow as tf

_, values = tf.raw_ops.SparseReorder(
    input_indices=[[0]] * 17, input_values=tf.range(17), input_shape=[1]
)
print(values.numpy())
assert values.numpy().tolist() != list(range(17))
