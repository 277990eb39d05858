#include "models/formats/model_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/files.h"
#include "models/formats/c_array.h"
#include "models/formats/recurrent_layers.h"
#include "models/formats/tflite_file.h"
#include "models/formats/tflite_writer.h"
#include "models/ops/dense.h"
#include "models/ops/size_limits.h"
#include "models/ops/validate.h"

namespace lockstep {
namespace {

constexpr int kMaxOperators = 1 << 16;  // of ours, in one file

// Where a constant's values come from.
struct Origin {
  int tensor;  // in the model that was cut out
  const schema::Tensor* stored;
  bool dequantized;
};

// What the operators so far have shown about a subgraph's tensors, by their indices.
struct Knowledge {
  std::map<int, const schema::Tensor*> dequantized_from;
  std::map<int, Tensor> recomputed;
  std::set<int> fed;  // those that depend on the model's inputs, so the file has no values for them
};

// Two to a byte, the first in the low half.
void WidenInt4(TfliteFile& file, Tensor& tensor) {
  constexpr Type kInt4{17};
  const int64_t count = ElementCount(tensor.shape);
  if (tensor.type != kInt4 || !tensor.data || count < 0 || count > 2 * std::ssize(*tensor.data))
    return;
  file.Spend(count);
  Bytes codes(count);
  for (int64_t i = 0; i < count; ++i) {
    const int half = ((*tensor.data)[i / 2] >> (i % 2 * 4)) & 15;
    codes[i] = half < 8 ? half : half - 16;
  }
  tensor.type = LOCKSTEP_INT8;
  tensor.data = std::move(codes);
}

// DEQUANTIZE's result as float32, or nothing if the constant is not one that it can take.
std::optional<Array> Dequantize(TfliteFile& file, const schema::Tensor& stored) {
  Tensor source = file.ReadTensor(stored);
  WidenInt4(file, source);
  const int64_t count = ElementCount(source.shape);
  const int size = TypeSize(source.type);
  if (!source.data || (size != 1 && size != 2) || std::ssize(*source.data) / size != count) {
    return std::nullopt;
  }
  const Array codes = {source.type, source.shape, std::move(*source.data)};
  const int64_t channels = std::ssize(source.scales);
  int64_t run = count;  // neighbouring elements that share a scale
  if (source.type != LOCKSTEP_FLOAT16) {
    if (channels == 0 || std::ssize(source.zero_points) != channels) return std::nullopt;
    if (channels > 1) {
      const size_t axis = stored.quantization()->quantized_dimension();
      if (axis >= source.shape.size() || source.shape[axis] != channels) return std::nullopt;
      run = ElementCount(Shape(source.shape.begin() + axis + 1, source.shape.end()));
    }
  }
  if (run <= 0 || count > kMaxTensorElements) return std::nullopt;
  file.Spend(count * sizeof(float));
  Array values = Array::Zeros(LOCKSTEP_FLOAT32, source.shape);
  for (int64_t i = 0; i < count; ++i) {
    double value = codes.Get(i);
    if (source.type != LOCKSTEP_FLOAT16) {
      const int64_t channel = i / run % channels;
      value = source.scales[channel] * (value - static_cast<double>(source.zero_points[channel]));
    }
    values.As<float>()[i] = static_cast<float>(value);
  }
  return values;
}

// Runtimes go by `shape`, and take from the signature only which sizes may change.
void TidySignature(Tensor& tensor) {
  Shape& signature = tensor.signature;
  if (signature.size() != tensor.shape.size()) signature.clear();
  for (size_t axis = 0; axis < signature.size(); ++axis) {
    if (signature[axis] != kUnknown) signature[axis] = tensor.shape[axis];
  }
  if (signature == tensor.shape) signature.clear();
}

// Cuts one operator out of its subgraph.
class Cutter {
 public:
  Cutter(TfliteFile& file, const schema::Subgraph& subgraph, Knowledge& known, FileOperator& cut,
         std::vector<Origin>& origins)
      : file_(file), subgraph_(subgraph), known_(known), cut_(cut), origins_(origins) {}

  void Cut(const schema::Operator& stored, std::vector<std::string>& warnings) {
    Model& model = cut_.model = file_.ReadOperator(stored);
    const std::vector<int> file_outputs = model.outputs;
    if (const schema::LstmStepOptions* options = stored.options_as_LstmStepOptions();
        model.op == Op::kLstmStep && (!options || options->kernel() != schema::LstmKernel::Full)) {
      cut_.problems.emplace_back("its options must name the FULL or the BASIC kernel");
    }
    for (int position = 0; position < std::ssize(model.inputs); ++position) {
      int& index = model.inputs[position];
      if (index != kAbsent) index = TakeInput(index, position);
    }
    for (int& index : model.outputs) index = Take(index);
    for (int& index : model.intermediates) index = Take(index);
    if (!widened_.empty()) {
      cut_.notes.push_back(fmt::format("read through DEQUANTIZE:{}", widened_));
    }
    if (const auto declared = InferStatic(model); !declared.empty())
      Info(model.op).settle(model, declared);
    RecomputeOutputs(file_outputs);
    if (model.version == ConverterVersion(model)) model.version.reset();
    if (cut_.problems.empty()) cut_.problems = Validate(model, &warnings);
  }

 private:
  int Take(int index) {
    const auto [entry, is_new] = taken_.try_emplace(index, std::ssize(cut_.model.tensors));
    if (!is_new) return entry->second;
    const schema::Tensor& stored = TensorAt(subgraph_, index);
    Tensor tensor = file_.ReadTensor(stored);
    TidySignature(tensor);
    if (tensor.data) origins_.push_back({entry->second, &stored, false});
    return cut_.model.Add(std::move(tensor));
  }

  int TakeInput(int index, int position) {
    if (taken_.contains(index)) return taken_[index];
    const int taken = Take(index);
    Tensor& tensor = cut_.model.tensors[taken];
    const std::string name = InputName(cut_.model.op, position);
    if (const char* storage = file_.SpecialStorage(TensorAt(subgraph_, index))) {
      cut_.problems.push_back(
          fmt::format("the data of {} is {}, and Lockstep reads only plain values", name, storage));
    }
    // It may read another operator's state, which to it is one more input.
    if (!tensor.data && std::ranges::count(PositionsOf(cut_.model.op, InputRole::kValue), position))
      tensor.is_variable = false;
    if (const auto found = known_.recomputed.find(index); found != known_.recomputed.end()) {
      const Tensor& real = found->second;
      if (real.type != tensor.type || real.declared_shape() != tensor.declared_shape()) {
        cut_.notes.push_back(fmt::format("{} is {}{}, as an earlier operator computes it", name,
                                         TypeName(real.type), ShapeText(real.declared_shape())));
      }
      tensor.type = real.type;
      tensor.shape = real.shape;
      tensor.signature = real.signature;
    }
    if (tensor.data || ElementCount(tensor.shape) == 0) return taken;
    const auto source = known_.dequantized_from.find(index);
    if (source != known_.dequantized_from.end() && tensor.type == LOCKSTEP_FLOAT32 &&
        !tensor.is_variable) {
      if (std::optional<Array> values = Dequantize(file_, *source->second)) {
        tensor.data = std::move(values->bytes);
        tensor.shape = values->shape;
        tensor.signature.clear();
        origins_.push_back({taken, source->second, true});
        widened_ += " " + name;
      } else {
        const char* const storage = file_.SpecialStorage(*source->second);
        cut_.unread.push_back(fmt::format("{} comes through DEQUANTIZE from a constant that is {}",
                                          name,
                                          storage ? storage : "in a form unknown to Lockstep"));
      }
    } else if (!known_.fed.contains(index) && !IsSecondProduct(position) &&
               std::ranges::count(PositionsOf(cut_.model.op, InputRole::kWeight), position) > 0) {
      cut_.unread.push_back(name + " is neither a constant nor made from the model's inputs");
    }
    return taken;
  }

  // The converter may turn the sum of two products into the bias of one.
  bool IsSecondProduct(int position) const {
    return cut_.model.op == Op::kFc && position == dense_input::kBias;
  }

  void RecomputeOutputs(const std::vector<int>& file_indices) {
    Model& model = cut_.model;
    const size_t count = std::min(file_indices.size(), OutputCount(model));
    for (const int index : std::span(model.outputs).first(count)) {
      cut_.stored_outputs.push_back(
          {model.tensors[index].type, model.tensors[index].declared_shape()});
      // It may write another operator's first state, as DEQUANTIZE does in a float16 model.
      if (!HasState(model.op)) model.tensors[index].is_variable = false;
    }
    if (!SizeOutputs(model)) return;
    for (size_t position = 0; position < count; ++position) {
      const Tensor& y = model.tensors[model.outputs[position]];
      known_.recomputed[file_indices[position]] = {
          .type = y.type, .shape = y.shape, .signature = y.signature};
    }
  }

  TfliteFile& file_;
  const schema::Subgraph& subgraph_;
  Knowledge& known_;
  FileOperator& cut_;
  std::vector<Origin>& origins_;
  std::map<int, int> taken_;  // from the file's indices to the model's
  std::string widened_;
};

}  // namespace

class ModelFile::Reader {
 public:
  Reader(const std::string& path, std::optional<Bytes> bytes_in_memory, bool micro_lstm)
      : in_memory(std::move(bytes_in_memory)), micro_lstm_(micro_lstm) {
    if (!in_memory) mapped.emplace(path, kMaxFileBytes);
    try {
      if (!in_memory) in_memory = ModelInCArray(mapped->bytes());
      TfliteFile budgeted = file.emplace(bytes());
      const std::vector<RecurrentLayer> layers = FindRecurrentLayers(budgeted);
      for (const RecurrentLayer& layer : layers)
        lowered_.insert(layer.parts.begin(), layer.parts.end());
      coverage = SurveyOthers(budgeted, layers);
      coverage.path = path;
      for (int index = 0; index < SizeOf(file->root().subgraphs()); ++index) {
        ReadSubgraph(budgeted, index);
      }
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", path, error.what()));
    }
  }

  std::span<const uint8_t> bytes() const { return in_memory ? *in_memory : mapped->bytes(); }

  std::optional<MappedFile> mapped;
  std::optional<Bytes> in_memory;
  std::optional<TfliteFile> file;  // with its whole budget left
  std::vector<FileOperator> operators;
  std::vector<std::vector<Origin>> origins;  // by operator
  ModelCoverage coverage;

 private:
  void ReadSubgraph(TfliteFile& source, int index) {
    const schema::Subgraph& subgraph = *source.root().subgraphs()->Get(index);
    Knowledge known;
    // Those of another subgraph may be its caller's constants.
    if (index == 0 && subgraph.inputs())
      known.fed = {subgraph.inputs()->begin(), subgraph.inputs()->end()};
    const auto is_fed = [&](int tensor) { return known.fed.contains(tensor); };
    for (int position = 0; position < SizeOf(subgraph.operators()); ++position) {
      const schema::Operator& op = *subgraph.operators()->Get(position);
      source.Spend(SizeOf(op.inputs()) + int64_t{SizeOf(op.outputs())});
      if (op.inputs() && op.outputs() &&
          std::any_of(op.inputs()->begin(), op.inputs()->end(), is_fed))
        known.fed.insert(op.outputs()->begin(), op.outputs()->end());
      if (source.OpOf(op) == Op::kDequantize && SizeOf(op.inputs()) == 1 &&
          SizeOf(op.outputs()) == 1) {
        const schema::Tensor& input = TensorAt(subgraph, op.inputs()->Get(0));
        if (!source.DataOf(input).empty() || source.SpecialStorage(input))
          known.dequantized_from[op.outputs()->Get(0)] = &input;
      }
      if (!source.IsChecked(subgraph, op)) continue;
      if (operators.size() == kMaxOperators) {
        throw InputError(
            fmt::format("it is past the limit of {} operators to check", kMaxOperators));
      }
      FileOperator& cut = operators.emplace_back(FileOperator{index, position});
      std::vector<std::string> warnings;
      Cutter(source, subgraph, known, cut, origins.emplace_back()).Cut(op, warnings);
      if (cut.problems.empty() && !micro_lstm_) cut.problems = ProblemsWithoutMicroLstm(cut.model);
      cut.notes.insert(cut.notes.end(), cut.unread.begin(), cut.unread.end());
      for (const std::string& warning : warnings) {
        cut.notes.push_back(warning);
        coverage.notes.push_back(
            fmt::format("{}#{}.{}: {}", coverage.path, index, position, warning));
      }
      for (const Origin& origin : origins.back()) {
        const Bytes data = *std::exchange(cut.model.tensors[origin.tensor].data, Bytes());
        // Each step of an unrolled layer reads the same weights, which take time but no memory.
        if (!HasState(cut.model.op)) source.Spend(-std::ssize(data) * 31 / 32);
      }
      cut.is_lowered = lowered_.contains(&op);
      if (cut.is_lowered && cut.problems.empty() && cut.unread.empty()) FindTwin(cut);
    }
  }

  // For the last operator.
  void FindTwin(FileOperator& cut) {
    Model nameless = cut.model;
    for (Tensor& tensor : nameless.tensors) tensor.name.clear();
    std::vector<uint32_t> buffers;
    for (const Origin& origin : origins.back()) buffers.push_back(origin.stored->buffer());
    const auto [first, is_new] =
        firsts_.try_emplace({WriteModel(nameless), buffers}, std::ssize(operators) - 1);
    if (!is_new) cut.twin = first->second;
  }

  const bool micro_lstm_;
  std::set<const schema::Operator*> lowered_;
  std::map<std::pair<Bytes, std::vector<uint32_t>>, int> firsts_;
};

ModelFile::ModelFile(const std::string& path, bool micro_lstm)
    : reader_(std::make_unique<Reader>(path, std::nullopt, micro_lstm)) {}
ModelFile::ModelFile(const std::string& name, Bytes bytes)
    : reader_(std::make_unique<Reader>(name, std::move(bytes), /*micro_lstm=*/true)) {}
ModelFile::~ModelFile() = default;

const std::vector<FileOperator>& ModelFile::operators() const { return reader_->operators; }
std::span<const uint8_t> ModelFile::bytes() const { return reader_->bytes(); }

int ModelFile::subgraph_count() const { return SizeOf(reader_->file->root().subgraphs()); }
const ModelCoverage& ModelFile::coverage() const { return reader_->coverage; }

std::optional<int> ModelFile::Find(int subgraph, int position) const {
  const auto place = [](const FileOperator& op) { return std::pair(op.subgraph, op.position); };
  const std::pair wanted(subgraph, position);
  const auto found = std::ranges::lower_bound(operators(), wanted, {}, place);
  if (found == operators().end() || place(*found) != wanted) return std::nullopt;
  return found - operators().begin();
}

Model ModelFile::Load(int index) const {
  TfliteFile file = *reader_->file;
  Model model = reader_->operators[index].model;
  for (const Origin& origin : reader_->origins[index]) {
    model.tensors[origin.tensor].data = origin.dequantized
                                            ? Dequantize(file, *origin.stored).value().bytes
                                            : file.ReadTensor(*origin.stored).data;
  }
  return model;
}

}  // namespace lockstep
