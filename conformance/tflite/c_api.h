// The functions of the TFLite C API, as a library exports them.
#pragma once

#include <cstdarg>
#include <string>

#include "conformance/targets/worker/shared_library.h"
#include "conformance/tflite/abi.h"

namespace lockstep::tflite {

struct LoadedModel;
struct InterpreterOptions;
struct Interpreter;

struct Allocation {
  void* data;
  size_t bytes;
};

struct CApi {
  // Throws InputError if the library lacks a function that every release has.
  explicit CApi(const SharedLibrary& library);

  const char* (*version)();
  LoadedModel* (*create_model)(const void* file, size_t size);
  void (*delete_model)(LoadedModel*);
  InterpreterOptions* (*create_options)();
  void (*delete_options)(InterpreterOptions*);
  void (*set_threads)(InterpreterOptions*, int32_t);
  void (*add_delegate)(InterpreterOptions*, Delegate*);
  void (*set_reporter)(InterpreterOptions*, void (*)(void* data, const char*, va_list), void* data);
  Interpreter* (*create_interpreter)(const LoadedModel*, const InterpreterOptions*);
  void (*delete_interpreter)(Interpreter*);
  Status (*resize_input)(Interpreter*, int32_t position, const int* shape, int32_t rank);
  Status (*allocate)(Interpreter*);
  Status (*invoke)(Interpreter*);
  LoadedTensor* (*input)(const Interpreter*, int32_t position);
  LoadedTensor* (*output)(const Interpreter*, int32_t position);
  int (*type)(const LoadedTensor*);
  int32_t (*rank)(const LoadedTensor*);
  int32_t (*dimension)(const LoadedTensor*, int32_t axis);
  size_t (*bytes)(const LoadedTensor*);
  void* (*data)(const LoadedTensor*);

  // These are newer or experimental, and may be null.
  LoadedTensor* (*tensor)(const Interpreter*, int index);
  Status (*reset_variables)(Interpreter*);
  Status (*set_allocation)(Interpreter*, int index, const Allocation*, int64_t flags);
};

}  // namespace lockstep::tflite
