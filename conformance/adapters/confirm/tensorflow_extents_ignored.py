"""SparseReorder accepts a negative extent."""

import tensorflow as tf

rows, _ = tf.raw_ops.SparseReorder(input_indices=[[1], [0]], input_values=[1, 2], input_shape=[-1])
print(rows.numpy().tolist())
assert rows.numpy().tolist() == [[0], [1]]
