"""begin + size overflows in Slice's check of its range, which then passes. That can abort."""

import signal
import subprocess
import sys

PROGRAM = """
import tensorflow as tf

MAX = 2**63 - 1


def attempt(shape, begin, size):
    shape, begin, size = (tf.constant(each, tf.int64) for each in (shape, begin, size))
    try:
        print(tf.raw_ops.Slice(input=tf.zeros(shape, tf.uint8), begin=begin, size=size).shape)
    except tf.errors.OpError as refusal:
        print(type(refusal).__name__)


attempt([1], [1], [MAX - 1])
attempt([1], [1], [MAX])
attempt([0, MAX], [0, MAX], [0, 1])
attempt([MAX, 0], [1, 0], [MAX, 0])
"""

done = subprocess.run([sys.executable, "-uc", PROGRAM], capture_output=True, text=True, check=False)
print(done.stdout, [line for line in done.stderr.splitlines() if "Check failed" in line])
assert done.stdout.splitlines() == ["InvalidArgumentError", "ResourceExhaustedError", "(0, 1)"]
assert done.returncode == -signal.SIGABRT
