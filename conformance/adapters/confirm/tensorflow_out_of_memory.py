"""An output of 2^64 bytes is a lack of memory, not an invalid argument."""

import tensorflow as tf

key, counter = tf.zeros([1], tf.uint64), tf.zeros([2], tf.uint64)
shape = tf.constant([2**62], tf.int64)
try:
    tf.raw_ops.StatelessRandomUniformV2(shape=shape, key=key, counter=counter, alg=1)
except tf.errors.ResourceExhaustedError as refusal:
    print(refusal)
    assert "OOM" in str(refusal)
else:
    raise SystemExit("it is accepted")
