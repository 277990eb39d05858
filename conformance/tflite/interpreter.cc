#include "conformance/tflite/interpreter.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "models/formats/npy.h"

namespace lockstep::tflite {
namespace {

using wire::Kind;

// The C API numbers its types otherwise than the file does.
constexpr std::pair<int, Type> kTypes[] = {
    {1, LOCKSTEP_FLOAT32}, {2, LOCKSTEP_INT32}, {3, LOCKSTEP_UINT8},    {4, LOCKSTEP_INT64},
    {7, LOCKSTEP_INT16},   {9, LOCKSTEP_INT8},  {10, LOCKSTEP_FLOAT16}, {6, kBool}};

// How a library says that it has no kernel for an operator, or for its type. As in
// litert_adapter.py.
constexpr std::string_view kNoKernel[] = {"Didn't find op for builtin opcode",
                                          "is unsupported by op"};

void AppendError(void* errors, const char* format, va_list arguments) {
  char line[512];
  std::vsnprintf(line, sizeof line, format, arguments);
  static_cast<std::string*>(errors)->append("\n").append(line);
}

std::map<int, int> Positions(const std::vector<int>& tensors) {
  std::map<int, int> positions;
  for (int position = 0; position < std::ssize(tensors); ++position)
    positions.emplace(tensors[position], position);
  return positions;
}

int PositionIn(const std::map<int, int>& positions, int tensor) {
  const auto found = positions.find(tensor);
  return found == positions.end() ? kAbsent : found->second;
}

}  // namespace

ModelInterpreter::ModelInterpreter(const CApi& api, const ExternalDelegate* delegate,
                                   const std::vector<int>& inputs, const std::vector<int>& outputs,
                                   wire::ByteView file)
    : api_(api),
      inputs_(Positions(inputs)),
      outputs_(Positions(outputs)),
      model_(api.create_model(file.data(), file.size()), api.delete_model),
      interpreter_(nullptr, api.delete_interpreter) {
  Require(model_ != nullptr, "TfLiteModelCreate");
  const Owned<InterpreterOptions> options(api.create_options(), api.delete_options);
  api.set_threads(options.get(), 1);
  api.set_reporter(options.get(), AppendError, &errors_);
  if (delegate)
    api.add_delegate(options.get(),
                     delegate_.emplace(CallUnderTest([&] { return delegate->Create(); })).get());
  api.add_delegate(options.get(), watcher_.delegate());
  interpreter_.reset(CallUnderTest(api.create_interpreter, model_.get(), options.get()));
  Require(interpreter_ != nullptr, "TfLiteInterpreterCreate");
  RequireDelegated();
}

void ModelInterpreter::Allocate() {
  Require(CallUnderTest(api_.allocate, interpreter_.get()) == kOk,
          "TfLiteInterpreterAllocateTensors");
  RequireDelegated();
}

void ModelInterpreter::Resize(int tensor, const Shape& shape) {
  const int position = PositionIn(inputs_, tensor), rank = static_cast<int>(shape.size());
  Require(position != kAbsent && CallUnderTest(api_.resize_input, interpreter_.get(), position,
                                               shape.data(), rank) == kOk,
          "TfLiteInterpreterResizeInputTensor");
}

bool ModelInterpreter::Place(int tensor, Allocation allocation) {
  const LoadedTensor& now = *Get(tensor);
  if (now.allocation == kCustomAllocation && now.data != placed_[tensor]) return false;
  const bool placed =
      api_.set_allocation && api_.set_allocation(interpreter_.get(), tensor, &allocation, 0) == kOk;
  errors_.clear();
  if (placed) placed_[tensor] = allocation.data;
  return placed;
}

bool ModelInterpreter::ResetStates() {
  if (!api_.reset_variables) return false;
  Require(api_.reset_variables(interpreter_.get()) == kOk, "TfLiteInterpreterResetVariableTensors");
  return true;
}

void ModelInterpreter::Invoke() {
  Require(CallUnderTest(api_.invoke, interpreter_.get()) == kOk, "TfLiteInterpreterInvoke");
  RequireDelegated();
}

std::span<uint8_t> ModelInterpreter::BytesOf(int tensor) const {
  const LoadedTensor* const found = Get(tensor);
  const std::span bytes(static_cast<uint8_t*>(api_.data(found)), api_.bytes(found));
  if (!bytes.data() && !bytes.empty())
    throw Refusal{Kind::Error, fmt::format("tensor {} has no memory", tensor)};
  return bytes;
}

Shape ModelInterpreter::ShapeOf(int tensor) const {
  const LoadedTensor* const found = Get(tensor);
  Shape shape;
  for (int axis = 0; axis < api_.rank(found); ++axis) shape.push_back(api_.dimension(found, axis));
  return shape;
}

wire::Item ModelInterpreter::Read(int tensor) const {
  return {Kind::Value, tensor, TypeOf(tensor), ShapeOf(tensor), BytesOf(tensor)};
}

void ModelInterpreter::Put(int tensor, wire::ByteView bytes) const {
  const std::span<uint8_t> place = BytesOf(tensor);
  if (place.size() != bytes.size()) {
    throw Refusal{Kind::Error, fmt::format("tensor {} has {} bytes, not {}", tensor, place.size(),
                                           bytes.size())};
  }
  std::ranges::copy(bytes, place.begin());
}

Type ModelInterpreter::TypeOf(int tensor) const {
  const int number = api_.type(Get(tensor));
  for (const auto& [theirs, ours] : kTypes) {
    if (theirs == number) return ours;
  }
  throw Refusal{Kind::Error, fmt::format("tensor {} has the TfLiteType {}", tensor, number)};
}

LoadedTensor* ModelInterpreter::Find(int tensor) const {
  if (const int position = PositionIn(inputs_, tensor); position != kAbsent)
    return api_.input(interpreter_.get(), position);
  if (const int position = PositionIn(outputs_, tensor); position != kAbsent)
    return api_.output(interpreter_.get(), position);
  return api_.tensor ? api_.tensor(interpreter_.get(), tensor) : nullptr;
}

LoadedTensor* ModelInterpreter::Get(int tensor) const {
  if (LoadedTensor* const found = Find(tensor)) return found;
  throw Refusal{Kind::Declined, "it cannot reach a state without TfLiteInterpreterGetTensor"};
}

void ModelInterpreter::Require(bool succeeded, const char* function) {
  const std::string errors = std::exchange(errors_, {});
  if (succeeded) return;
  const auto says = [&](std::string_view words) { return errors.find(words) != errors.npos; };
  throw Refusal{std::ranges::any_of(kNoKernel, says) ? Kind::Declined : Kind::Error,
                fmt::format("{} failed{}{}", function, errors.empty() ? "" : ":", errors)};
}

void ModelInterpreter::RequireDelegated() const {
  if (delegate_ && !may_fall_back_ && (Delegated().empty() || !Taker()))
    throw Refusal{Kind::Declined, "the delegate did not take the operator"};
}

}  // namespace lockstep::tflite
