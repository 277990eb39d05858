// The few structures of TFLite that a delegate shares with its host. They have had this layout
// since TensorFlow 2.3, and later releases only add to their ends.
#pragma once

#include <cstddef>
#include <cstdint>

namespace lockstep::tflite {

using Status = int;
inline constexpr Status kOk = 0;

struct IntArray {
  int size;
  int data[1];  // and `size` - 1 more
};

struct LoadedTensor {
  int type;
  void* data;
  IntArray* shape;
  float scale;
  int32_t zero_point;
  int allocation;
};
inline constexpr int kCustomAllocation = 6;  // its memory is not the library's

struct Context;

struct Node {
  IntArray *inputs, *outputs;
};

struct Registration {
  void* functions[5];
  int32_t builtin_code;
  const char* custom_name;
};
inline constexpr int32_t kDelegateCode = 51;

struct Context {
  size_t tensor_count;
  Status (*get_execution_plan)(Context*, IntArray** nodes);
  void* tensors_and_functions[5];
  Status (*get_node)(Context*, int index, Node**, Registration**);
};

struct Delegate {
  void* data;
  Status (*prepare)(Context*, Delegate*);
  void* buffer_functions[3];
  int64_t flags;
  void* opaque_builder;
};
inline constexpr int64_t kAllowsDynamicTensors = 1;

}  // namespace lockstep::tflite
