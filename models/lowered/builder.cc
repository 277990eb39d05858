#include "models/lowered/builder.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "models/formats/tflite_writer.h"
#include "models/recipe/expand.h"

namespace lockstep::lowered {
namespace {

struct OtherOperator {
  std::string_view name;
  int code, options_tag;
  int quantized_version = 1;
};

constexpr OtherOperator kOtherOperators[] = {
    {"ASSIGN_VARIABLE", 144, 0},  {"CALL_ONCE", 129, 103},   {"CONCATENATION", 2, 10, 2},
    {"GATHER", 36, 23, 2},        {"LESS", 58, 0},           {"LOGICAL_AND", 86, 0},
    {"PACK", 83, 59, 2},          {"READ_VARIABLE", 143, 0}, {"RESHAPE", 22, 0},
    {"REVERSE_V2", 105, 0, 3},    {"SLICE", 65, 0, 2},       {"SPLIT", 49, 35, 2},
    {"STRIDED_SLICE", 45, 32, 2}, {"TRANSPOSE", 39, 0, 2},   {"UNPACK", 88, 64, 2},
    {"VAR_HANDLE", 142, 111},     {"WHILE", 119, 93}};

// Of the smallest range, which keeps the ratios of scales within what runtimes take.
constexpr double kLeastRange = 1.0 / 64;

template <typename T>
Field OptionOf(int id, T value) {
  Field field = {id, sizeof value, Bytes(sizeof value)};
  std::memcpy(field.bytes.data(), &value, sizeof value);
  return field;
}

Array Encoded(const Array& reals, const Coding& coding) {
  if (coding.scale == 0) return reals;
  Array codes = Array::Zeros(coding.type, reals.shape);
  for (int64_t i = 0; i < reals.size(); ++i)
    codes.Set(i, reals.Get(i) / coding.scale + coding.zero_point);
  return codes;
}

// Each row by its own scale, or all by the only one.
Array EncodedRows(const Array& reals, Type type, const std::vector<float>& scales) {
  Array codes = Array::Zeros(type, reals.shape);
  const int64_t width = reals.size() / std::ssize(scales);
  for (int64_t i = 0; i < reals.size(); ++i) codes.Set(i, reals.Get(i) / scales[i / width]);
  return codes;
}

std::vector<float> ScalesOfWeights(const Array& matrix, bool per_channel) {
  std::vector<float> scales(per_channel ? matrix.shape[0] : 1, kLeastRange / 127);
  const int64_t width = matrix.size() / std::ssize(scales);
  for (int64_t i = 0; i < matrix.size(); ++i)
    scales[i / width] = std::max<float>(scales[i / width], std::fabs(matrix.Get(i)) / 127);
  return scales;
}

double RangeOfProduct(const Weights& weights, double range_of_x) {
  double squares = 0;
  for (const float weight : weights.matrix.As<float>()) squares += double{weight} * weight;
  return 1.25 * range_of_x * std::sqrt(squares / weights.matrix.shape[0]) +
         (weights.bias ? LargestIn(*weights.bias) : 0);
}

Shape Broadcast(Shape a, Shape b) {
  if (a.size() < b.size()) std::swap(a, b);
  for (size_t back = 1; back <= b.size(); ++back) {
    if (a[a.size() - back] == 1) a[a.size() - back] = b[b.size() - back];
  }
  return a;
}

}  // namespace

double LargestIn(const Array& reals) {
  double largest = 0;
  for (const float real : reals.As<float>()) largest = std::max<double>(largest, std::fabs(real));
  return largest;
}

Builder::Builder(const Recipe& recipe)
    : graph{.subgraphs = {Subgraph()}, .file_style = recipe.file_style},
      recipe_(recipe),
      random_(Random(recipe.seed).Fork("graph")) {}

Coding Builder::CodingFor(std::string_view name, double range) const {
  Coding coding = {Info(recipe_.mode).values, std::max(range, kLeastRange)};
  if (!IsQuantized(recipe_.mode)) return coding;
  const bool bytes = coding.type == LOCKSTEP_INT8;
  if (bytes)
    coding.zero_point = DrawZeroPoint(recipe_.zeros, coding.type, random_.Fork(name).Fork(0));
  // The range fits on both sides of a zero point, unless that lies near an end.
  const int codes = bytes ? std::max(128 - std::abs(coding.zero_point), 80) : 32768;
  coding.scale = static_cast<float>(coding.range * random_.Fork(name).Uniform(1, 1.3) / codes);
  return coding;
}

Coding Builder::CodingOfResult(Op activation) const {
  const Type type = Info(recipe_.mode).values;
  if (type != LOCKSTEP_INT8) return {type, 1, type == LOCKSTEP_INT16 ? 0x1p-15f : 0};
  return activation == Op::kTanh ? Coding{type, 1, 0x1p-7f} : Coding{type, 1, 0x1p-8f, -128};
}

int Builder::Enter() {
  graph.subgraphs.emplace_back();
  return current_ = static_cast<int>(graph.subgraphs.size()) - 1;
}

Value Builder::NewTensor(std::string_view name, Shape shape, Coding coding) {
  // Some importers go by the names.
  GraphTensor tensor = {
      {fmt::format("{}_{}_{}", name, current_, subgraph().tensors.size()), coding.type, shape}};
  if (std::ranges::count(shape, kUnknown) > 0) tensor.signature = shape;
  std::ranges::replace(tensor.shape, kUnknown, 1);
  if (coding.scale != 0) tensor.scales = {coding.scale}, tensor.zero_points = {coding.zero_point};
  return {subgraph().Add(std::move(tensor)), std::move(shape), coding};
}

Value Builder::Input(std::string_view name, Shape shape, Coding coding) {
  Value value = NewTensor(name, std::move(shape), coding);
  subgraph().inputs.push_back(value.tensor);
  return value;
}

Value Builder::Fed(std::string_view name, Shape shape, Coding coding,
                   const std::vector<Array>& reals) {
  Value value = Input(name, std::move(shape), coding);
  Feed& feed = stream.feeds.emplace_back(Feed{value.tensor});
  for (const Array& frame : reals) feed.values.push_back(Shared(Encoded(frame, coding)));
  return value;
}

void Builder::Output(const Value& value) {
  if (std::ranges::count(subgraph().outputs, value.tensor) == 0)
    subgraph().outputs.push_back(value.tensor);
}

Value Builder::Stored(const std::string& name, Array codes, Coding coding,
                      std::vector<float> scales) {
  Value value = constants_[{current_, name}] = NewTensor(name, codes.shape, coding);
  GraphTensor& tensor = subgraph().tensors.back();
  tensor.constant = Shared(std::move(codes));
  if (!scales.empty())
    tensor.zero_points.assign(scales.size(), 0), tensor.scales = std::move(scales);
  return value;
}

Value Builder::Constant(const std::string& name, const Array& reals, std::optional<Coding> coding) {
  if (const Value& made = constants_[{current_, name}]) return made;
  if (!coding) coding = CodingFor(name, 1.5 * LargestIn(reals));
  return Stored(name, Encoded(reals, *coding), *coding);
}

Value Builder::Integers(const std::vector<int>& values) {
  Array array = Array::Zeros(LOCKSTEP_INT32, {static_cast<int32_t>(values.size())});
  std::string name = "list";
  for (size_t i = 0; i < values.size(); ++i)
    name += fmt::format("_{}", array.As<int32_t>()[i] = values[i]);
  return Constant(name, array, Coding{LOCKSTEP_INT32});
}

Value Builder::Integer(int value) {
  Array array = Array::Zeros(LOCKSTEP_INT32, {});
  array.SetInteger(0, value);
  return Constant(fmt::format("number_{}", value), array, Coding{LOCKSTEP_INT32});
}

Value Builder::Dense(const Value& x, const Weights& weights, std::optional<Coding> coding,
                     bool keep_num_dims) {
  if (!x) return weights.bias ? Constant(weights.name + "_folded", *weights.bias) : Value();
  const Type type = Info(recipe_.mode).weights;
  const std::vector<float> scales =
      IsFloat(type) ? std::vector<float>()
                    : ScalesOfWeights(weights.matrix, recipe_.dense.per_channel);
  Value w = constants_[{current_, weights.name}];
  if (!w) {
    w = Stored(weights.name,
               IsFloat(type) ? weights.matrix : EncodedRows(weights.matrix, type, scales), {type},
               scales);
  }
  const std::string bias_name = weights.name + weights.use + "_bias";
  const Type bias_type = recipe_.mode == LOCKSTEP_FC_16X8 ? LOCKSTEP_INT64 : LOCKSTEP_INT32;
  Value bias = constants_[{current_, bias_name}];
  if (weights.bias && !bias && IsQuantized(recipe_.mode)) {
    std::vector<float> bias_scales = scales;
    for (float& scale : bias_scales) scale *= x.coding.scale;
    bias = Stored(bias_name, EncodedRows(*weights.bias, bias_type, bias_scales), {bias_type},
                  bias_scales);
  } else if (weights.bias) {
    bias = bias ? bias : Constant(bias_name, *weights.bias);
  }

  Shape shape = x.shape;
  shape.back() = weights.matrix.shape[0];
  if (!keep_num_dims) shape.erase(shape.begin(), shape.end() - 2);  // those axes are 1
  const Value y = NewTensor(weights.name + "_product", shape,
                            coding.value_or(CodingFor(weights.name + weights.use,
                                                      RangeOfProduct(weights, x.coding.range))));
  EmitOurs(Op::kFc, {x, w, weights.bias ? bias : Value()}, y,
           {.activation = std::exchange(activation_, LOCKSTEP_NONE),
            .asymmetric_quantize_inputs = IsAsymmetric(recipe_.mode),
            .keep_num_dims = keep_num_dims,
            .quantized_bias_type = bias_type == LOCKSTEP_INT64 ? bias_type : LOCKSTEP_FLOAT32});
  return y;
}

Value Builder::Binary(Op op, std::string_view name, Value a, Value b,
                      std::optional<Coding> coding) {
  if (!a || !b) return op == Op::kMul ? Value() : a ? a : b;
  const double first = a.coding.range, second = b.coding.range;
  if (!coding) {
    coding = a.coding.type == LOCKSTEP_INT32
                 ? a.coding
                 : CodingFor(name, op == Op::kMul ? first * second
                                                  : std::sqrt(first * first + second * second));
  }
  const Value y = NewTensor(name, Broadcast(a.shape, b.shape), *coding);
  if (recipe_.graph.swapped && op != Op::kSub) std::swap(a, b);
  EmitOurs(op, {a, b}, y, {.activation = std::exchange(activation_, LOCKSTEP_NONE)});
  return y;
}

Value Builder::Unary(Op op, const Value& a, std::optional<Coding> coding) {
  const Value y = NewTensor(RowOf(op).name, a.shape, coding.value_or(CodingOfResult(op)));
  EmitOurs(op, {a}, y, {});
  return y;
}

void Builder::EmitOurs(Op op, const std::vector<Value>& inputs, const Value& output,
                       Options options) {
  const OperatorRow& row = RowOf(op);
  Node node = {.name = std::string(row.schema_name),
               .outputs = {output.tensor},
               .options_tag = static_cast<uint8_t>(row.schema_options)};
  Model alone = {.op = op, .options = options};
  for (const Value& input : inputs) {
    node.inputs.push_back(input.tensor);
    alone.inputs.push_back(input ? alone.Add(subgraph().tensors[input.tensor]) : kAbsent);
  }
  alone.outputs = {alone.Add(subgraph().tensors[output.tensor])};
  node.code = {static_cast<int8_t>(row.schema_code), row.schema_code, ConverterVersion(alone)};
  if (row.schema_options != 0) node.options = {OptionOf<int8_t>(0, options.activation)};
  if (op == Op::kAdd || op == Op::kSub)
    node.options.push_back(OptionOf(1, options.pot_scale_int16));
  if (op == Op::kFc) {
    node.options.insert(node.options.end(), {OptionOf(2, options.keep_num_dims),
                                             OptionOf(3, options.asymmetric_quantize_inputs),
                                             OptionOf<int8_t>(4, options.quantized_bias_type)});
  }
  subgraph().nodes.push_back(std::move(node));
}

Node& Builder::Emit(std::string_view op, const std::vector<Value>& inputs,
                    const std::vector<Value>& outputs, const std::vector<int32_t>& options) {
  const OtherOperator& row = *std::ranges::find(kOtherOperators, op, &OtherOperator::name);
  const bool is_quantized = !outputs.empty() && outputs[0].coding.scale != 0;
  Node node = {.name = std::string(op),
               .code = {static_cast<int8_t>(std::min(row.code, INT8_MAX)), row.code,
                        is_quantized ? row.quantized_version : 1},
               .options_tag = static_cast<uint8_t>(row.options_tag)};
  for (const Value& input : inputs) node.inputs.push_back(input.tensor);
  for (const Value& output : outputs) node.outputs.push_back(output.tensor);
  for (const int32_t option : options)
    node.options.push_back(OptionOf(static_cast<int>(node.options.size()), option));
  return subgraph().nodes.emplace_back(std::move(node));
}

}  // namespace lockstep::lowered
