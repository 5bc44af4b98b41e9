"""MaxPoolWithArgmax refuses an empty batch, which MaxPool accepts."""

import os

os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"  # TensorFlow's own kernels.
import tensorflow as tf

image = tf.zeros([0, 1, 1, 1])
print(tf.raw_ops.MaxPool(input=image, ksize=[1, 1, 1, 1], strides=[1] * 4, padding="VALID").shape)
try:
    tf.raw_ops.MaxPoolWithArgmax(input=image, ksize=[1, 1, 1, 1], strides=[1] * 4, padding="VALID")
except tf.errors.InvalidArgumentError as refusal:
    print(refusal)
    assert "must not be empty" in str(refusal)
else:
    raise SystemExit("it is accepted")
