"""Conv2D refuses an input without channels."""

import os

os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"  # TensorFlow's own kernels.
import tensorflow as tf

image, filters = tf.zeros([1, 3, 3, 0]), tf.zeros([3, 3, 0, 1])
try:
    tf.raw_ops.Conv2D(input=image, filter=filters, strides=[1] * 4, padding="VALID")
except tf.errors.InvalidArgumentError as refusal:
    print(refusal)
    assert "filter depth" in str(refusal)
else:
    raise SystemExit("it is accepted")
