#include "conformance/driver/adapters.h"

#include <glib.h>

#define FOLDER "conformance/adapters/"

const karat_adapter karat_adapters[] = {
    {"gguf", FOLDER "gguf.py", FOLDER "gguf.waivers", {"gguf"}},
    {"jax", FOLDER "jax.py", FOLDER "jax.waivers", {"jax"}},
    {"numpy", FOLDER "numpy_port.py", NULL, {"numpy"}},
    {"onnxruntime", FOLDER "onnxruntime.py", FOLDER "onnxruntime.waivers", {"onnxruntime", "onnx"}},
    {"pytorch", FOLDER "pytorch.py", FOLDER "pytorch.waivers", {"torch"}},
    {"tensorflow", FOLDER "tensorflow.py", FOLDER "tensorflow.waivers", {"tensorflow"}},
    {"torchao", FOLDER "torchao.py", FOLDER "torchao.waivers", {"torchao", "torch"}},
    {0},
};

const karat_adapter *karat_adapter_named(const char *name) {
  for (const karat_adapter *adapter = karat_adapters; adapter->name; adapter++) {
    if (g_strcmp0(adapter->name, name) == 0) return adapter;
  }
  return NULL;
}
