"""A counter of three words is accepted, and the third is ignored."""

import tensorflow as tf


def fill(*counter: int) -> list[int]:
    key, words = tf.constant([0], tf.uint64), tf.constant(counter, tf.uint64)
    bits = tf.raw_ops.StatelessRandomUniformFullIntV2(shape=[1], key=key, counter=words, alg=1)
    return list(bits.numpy().tolist())


print(fill(0, 0), fill(0, 0, 7))
assert fill(0, 0) == fill(0, 0, 7)
