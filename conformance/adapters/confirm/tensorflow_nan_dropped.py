"""The maximum can pass over a NaN."""

import os

os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"  # TensorFlow's own kernels.
import tensorflow as tf

nan, results = float("nan"), []
for row in ([nan, 1.0], [1.0, nan]):
    image = tf.reshape(row, [1, 1, 2, 1])
    plain = tf.raw_ops.MaxPool(input=image, ksize=[1, 1, 2, 1], strides=[1] * 4, padding="VALID")
    indexed, _ = tf.raw_ops.MaxPoolWithArgmax(
        input=image, ksize=[1, 1, 2, 1], strides=[1] * 4, padding="VALID"
    )
    results += [plain.numpy().item(), indexed.numpy().item()]
print(results)
assert 1.0 in results
