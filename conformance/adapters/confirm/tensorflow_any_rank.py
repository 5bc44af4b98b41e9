"""An input of rank 9 can be sliced, if nothing need be copied."""

import tensorflow as tf

image = tf.zeros([1] * 9)
block = tf.raw_ops.Slice(input=image, begin=[0] * 9, size=[1] * 9)
strided = tf.raw_ops.StridedSlice(input=image, begin=[0], end=[1], strides=[1])
print(block.shape, strided.shape)
assert block.shape == strided.shape == image.shape
