"""AvgPool adds and counts in the tensor's own type."""

import os

os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"  # TensorFlow's own kernels.
import tensorflow as tf


def average(row: list[int], dtype: object) -> float:
    image = tf.cast(tf.reshape(row, [1, 1, -1, 1]), dtype)
    pooled = tf.raw_ops.AvgPool(
        value=image, ksize=[1, 1, len(row), 1], strides=[1] * 4, padding="VALID"
    )
    return float(pooled.numpy().item())


# The true averages are 40000, 86 and 2.
got = (
    average([40000, 40000], tf.float16),
    average([256, 1, 1], tf.bfloat16),
    average([1] * 512 + [3] * 512, tf.bfloat16),
)
print(got)
assert got == (float("inf"), 85.5, 4)
