"""The maximum of -inf is the lowest finite number."""

import os

os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"  # TensorFlow's own kernels.
import tensorflow as tf

image = tf.fill([1, 1, 2, 1], float("-inf"))
got = (
    tf.raw_ops.MaxPool(input=image, ksize=[1, 1, 2, 1], strides=[1] * 4, padding="VALID")
    .numpy()
    .item()
)
print(got)
assert got == tf.float32.min
