#include "conformance/tflite/c_api.h"

namespace lockstep::tflite {

CApi::CApi(const SharedLibrary& library) {
  library.Require("TfLiteInterpreterCreate", create_interpreter);
  library.Require("TfLiteVersion", version);
  library.Require("TfLiteModelCreate", create_model);
  library.Require("TfLiteModelDelete", delete_model);
  library.Require("TfLiteInterpreterOptionsCreate", create_options);
  library.Require("TfLiteInterpreterOptionsDelete", delete_options);
  library.Require("TfLiteInterpreterOptionsSetNumThreads", set_threads);
  library.Require("TfLiteInterpreterOptionsAddDelegate", add_delegate);
  library.Require("TfLiteInterpreterOptionsSetErrorReporter", set_reporter);
  library.Require("TfLiteInterpreterDelete", delete_interpreter);
  library.Require("TfLiteInterpreterResizeInputTensor", resize_input);
  library.Require("TfLiteInterpreterAllocateTensors", allocate);
  library.Require("TfLiteInterpreterInvoke", invoke);
  library.Require("TfLiteInterpreterGetInputTensor", input);
  library.Require("TfLiteInterpreterGetOutputTensor", output);
  library.Require("TfLiteTensorType", type);
  library.Require("TfLiteTensorNumDims", rank);
  library.Require("TfLiteTensorDim", dimension);
  library.Require("TfLiteTensorByteSize", bytes);
  library.Require("TfLiteTensorData", data);

  library.Find("TfLiteInterpreterGetTensor", tensor);
  library.Find("TfLiteInterpreterResetVariableTensors", reset_variables);
  library.Find("TfLiteInterpreterSetCustomAllocationForTensor", set_allocation);
}

}  // namespace lockstep::tflite
