#include "models/formats/tflite_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "base/words.h"
#include "models/formats/builtin_names.h"
#include "models/ops/operator.h"
#include "models/ops/size_limits.h"

namespace lockstep {
namespace {

constexpr int kHeaderBytes = 8;
constexpr int kMaxDepth = 8;
// The converter has been seen to write 21 operators on one set of weights.
constexpr int64_t kBudgetPerByte = 32;
constexpr int64_t kBaseBudget = int64_t{1} << 26;

// Values that the schema does not name act as NONE.
Activation ActivationOf(int8_t stored) {
  return stored >= 0 && stored <= LOCKSTEP_SIGN_BIT ? Activation{stored} : LOCKSTEP_NONE;
}

// The tables give an option one name.
template <typename Table>
Options OptionsIn(const Table* table) {
  Options options = {.activation = ActivationOf(table->activation())};
  if constexpr (requires { table->pot_scale_int16(); })
    options.pot_scale_int16 = table->pot_scale_int16();
  if constexpr (requires { table->asymmetric_quantize_inputs(); })
    options.asymmetric_quantize_inputs = table->asymmetric_quantize_inputs();
  if constexpr (requires { table->keep_num_dims(); }) {
    options.keep_num_dims = table->keep_num_dims();
    options.quantized_bias_type = Type{table->quantized_bias_type()};
  }
  if constexpr (requires { table->time_major(); }) options.time_major = table->time_major();
  if constexpr (requires { table->merge_outputs(); })
    options.merge_outputs = table->merge_outputs();
  if constexpr (requires { table->diagonal_recurrent_tensors(); })
    options.diagonal_recurrent_tensors = table->diagonal_recurrent_tensors();
  if constexpr (requires { table->cell_clip(); }) {
    options.cell_clip = table->cell_clip();
    options.proj_clip = table->proj_clip();
  }
  return options;
}

// A missing table, or another operator's, leaves all zero.
Options ReadOptions(const OperatorRow& row, const schema::Operator& stored) {
  const void* const table = stored.options();
  if (!table || static_cast<int>(stored.options_type()) != row.schema_options) return {};
  switch (stored.options_type()) {
    case schema::Options::RnnOptions:
      return OptionsIn(stored.options_as_RnnOptions());
    case schema::Options::LstmOptions:
      return OptionsIn(stored.options_as_LstmOptions());
    case schema::Options::BirnnOptions:
      return OptionsIn(stored.options_as_BirnnOptions());
    case schema::Options::BilstmOptions:
      return OptionsIn(stored.options_as_BilstmOptions());
    case schema::Options::RnnStepOptions:
      return OptionsIn(stored.options_as_RnnStepOptions());
    case schema::Options::LstmStepOptions:
      return OptionsIn(stored.options_as_LstmStepOptions());
    case schema::Options::DenseOptions:
      return OptionsIn(stored.options_as_DenseOptions());
    case schema::Options::MulOptions:
      return OptionsIn(stored.options_as_MulOptions());
    case schema::Options::NONE:
      return {};
    default:  // ADD's and SUB's tables are alike.
      return OptionsIn(static_cast<const schema::AddOptions*>(table));
  }
}

}  // namespace

bool HasModelIdentifier(std::span<const uint8_t> bytes) {
  return bytes.size() >= kHeaderBytes && (schema::ModelBufferHasIdentifier(bytes.data()) ||
                                          flatbuffers::BufferHasIdentifier(bytes.data(), "CIR0"));
}

TfliteFile::TfliteFile(std::span<const uint8_t> bytes)
    : bytes_(bytes), budget_(kBaseBudget + kBudgetPerByte * static_cast<int64_t>(bytes.size())) {
  if (bytes.empty()) throw InputError("the file is empty");
  if (bytes.size() < kHeaderBytes) {
    throw InputError(fmt::format("the file is truncated: it has only {} bytes", bytes.size()));
  }
  if (bytes.size() >= kMaxFileBytes) throw InputError("the file is past the limit of 2 GiB");
  is_circle_ = flatbuffers::BufferHasIdentifier(bytes.data(), "CIR0");
  if (!HasModelIdentifier(bytes)) {
    throw InputError(
        "not a .tflite or .circle model: bytes 4 to 7 are neither TFL3 nor CIR0, and it holds no "
        "such model as a C array");
  }
  // Each table needs a reference of 4 bytes, unless whole lists of tables are shared.
  flatbuffers::Verifier verifier(bytes.data(), bytes.size(), kMaxDepth, bytes.size() / 4);
  if (!verifier.VerifyBuffer<schema::Model>(nullptr)) {
    throw InputError("the file is truncated or damaged: its tables fail FlatBuffers' verifier");
  }
  root_ = schema::GetModel(bytes.data());
  if (!is_circle_ && root_->version() != 3) {
    throw InputError(fmt::format("the schema version is {}, but must be 3", root_->version()));
  }
  if (SizeOf(root_->subgraphs()) == 0) throw InputError("the model has no subgraph");
}

int TfliteFile::CodeOf(const schema::Operator& op) const {
  if (op.opcode_index() >= static_cast<uint32_t>(SizeOf(root_->operator_codes()))) {
    throw InputError(fmt::format("operator code {} does not exist", op.opcode_index()));
  }
  const schema::OperatorCode& code = *root_->operator_codes()->Get(op.opcode_index());
  // Circle's own operators are negative, in either field, and the other may be left at ADD's 0.
  const auto [low, high] = std::minmax<int32_t>({code.short_code(), code.code()});
  return low < 0 ? low : high;
}

std::string TfliteFile::NameOf(const schema::Operator& op) const {
  static const std::vector<std::string_view> names = Split(kBuiltinNames, " ");
  const int code = CodeOf(op);
  if (code < 0 || code >= std::ssize(names)) return fmt::format("operator {}", code);
  const flatbuffers::String* custom =
      root_->operator_codes()->Get(op.opcode_index())->custom_code();
  if (names[code] != "CUSTOM" || !custom) return std::string(names[code]);
  return "CUSTOM " + Printable(custom->string_view().substr(0, 100));
}

std::optional<Op> TfliteFile::OpOf(const schema::Operator& op) const {
  for (const OperatorRow& info : kOperators) {
    if (CodeOf(op) == info.schema_code) return info.op;
  }
  return std::nullopt;
}

const char* TfliteFile::UncheckedForm(const schema::Subgraph& subgraph,
                                      const schema::Operator& op) const {
  constexpr int kIntermediatesOf8x8To8 = 12;
  if (OpOf(op) != Op::kLstmStep) return nullptr;
  const schema::LstmStepOptions* options = op.options_as_LstmStepOptions();
  if (options && options->kernel() == schema::LstmKernel::Basic) return "with the BASIC kernel";
  for (int position = 0; position < SizeOf(op.inputs()); ++position) {
    const int index = op.inputs()->Get(position);
    if (index != kAbsent && TensorAt(subgraph, index).sparsity()) return "with sparse weights";
  }
  const bool integer = SizeOf(op.inputs()) > 0 && op.inputs()->Get(0) != kAbsent &&
                       TensorAt(subgraph, op.inputs()->Get(0)).type() == LOCKSTEP_INT8;
  return integer && SizeOf(op.intermediates()) == kIntermediatesOf8x8To8 ? "in 8x8->8 integers"
                                                                         : nullptr;
}

bool TfliteFile::IsChecked(const schema::Subgraph& subgraph, const schema::Operator& op) const {
  const std::optional<Op> ours = OpOf(op);
  if (!ours || UncheckedForm(subgraph, op)) return false;
  if (RowOf(*ours).since < 3) return true;
  // LiteRT has these in many more types and layouts than a recurrent layer needs.
  const schema::DenseOptions* dense = op.options_as_DenseOptions();
  if (dense && dense->weights_format() != 0) return false;
  if (SizeOf(op.inputs()) > std::ssize(Info(*ours).inputs) || SizeOf(op.outputs()) != 1)
    return true;  // so that it is called invalid
  Model types = {.op = *ours, .options = ReadOptions(RowOf(*ours), op)};
  bool readable = true;
  const auto add = [&](int index) {
    if (index == kAbsent) return kAbsent;
    const schema::Tensor& stored = TensorAt(subgraph, index);
    Tensor tensor = {.type = Type{stored.type()}};
    if (const auto* quantization = stored.quantization();
        quantization && SizeOf(quantization->scale()))
      tensor.scales = {quantization->scale()->Get(0)};
    readable &= !SpecialStorage(stored) && SizeOf(stored.shape()) <= kMaxRank;
    if (readable && stored.shape()) {
      const Shape shape(stored.shape()->begin(), stored.shape()->end());
      const bool is_matrix = ours == Op::kFc && types.inputs.size() == 1 && !shape.empty();
      readable =
          ElementCount(shape) <= kMaxTensorElements && (!is_matrix || shape.back() <= kMaxRowWidth);
    }
    return types.Add(std::move(tensor));
  };
  for (int position = 0; position < SizeOf(op.inputs()); ++position)
    types.inputs.push_back(add(op.inputs()->Get(position)));
  types.outputs = {add(op.outputs()->Get(0))};
  return readable && ModeOf(types);
}

Model TfliteFile::ReadOperator(const schema::Operator& op) {
  const Op kind = OpOf(op).value();
  return {.op = kind,
          .options = ReadOptions(RowOf(kind), op),
          .inputs = Copy(op.inputs()),
          .outputs = Copy(op.outputs()),
          .intermediates = Copy(op.intermediates()),
          .version = root_->operator_codes()->Get(op.opcode_index())->version()};
}

Tensor TfliteFile::ReadTensor(const schema::Tensor& stored, bool with_data) {
  Spend(sizeof(Tensor) + SizeOf<char>(stored.name()));
  Tensor tensor = {.name = flatbuffers::GetString(stored.name()),
                   .type = Type{stored.type()},
                   .shape = Copy(stored.shape()),
                   .signature = Copy(stored.shape_signature()),
                   .is_variable = stored.is_variable()};
  if (const schema::Quantization* quantization = stored.quantization()) {
    tensor.scales = Copy(quantization->scale());
    tensor.zero_points = Copy(quantization->zero_point());
    if (tensor.is_per_channel()) tensor.channel_axis = quantization->quantized_dimension();
  }
  const std::span<const uint8_t> data = ValuesOf(stored);
  if (data.empty() || !with_data) return tensor;
  Spend(std::ssize(data));
  tensor.data.emplace(data.begin(), data.end());
  return tensor;
}

std::span<const uint8_t> TfliteFile::ValuesOf(const schema::Tensor& stored) const {
  const std::span<const uint8_t> data = DataOf(stored);
  if (data.empty() || SpecialStorage(stored)) return {};
  const int64_t count =
      stored.shape() ? ElementCount({stored.shape()->begin(), stored.shape()->end()}) : 1;
  const int size = TypeSize(Type{stored.type()});
  if (size == 0 || count < 0 || count > std::ssize(data)) return data;
  return data.first(std::min<int64_t>(count * size, std::ssize(data)));
}

std::span<const uint8_t> TfliteFile::DataOf(const schema::Tensor& stored) const {
  if (stored.buffer() == 0) return {};
  if (stored.buffer() >= static_cast<uint32_t>(SizeOf(root_->buffers()))) {
    throw InputError(fmt::format("buffer {} does not exist", stored.buffer()));
  }
  const schema::Buffer& buffer = *root_->buffers()->Get(stored.buffer());
  if (SizeOf(buffer.data()) > 0) return {buffer.data()->data(), buffer.data()->size()};
  if (buffer.offset() <= 1) return {};
  if (buffer.offset() > bytes_.size() || buffer.size() > bytes_.size() - buffer.offset()) {
    throw InputError(
        fmt::format("the file is truncated: buffer {} lies past its end", stored.buffer()));
  }
  return bytes_.subspan(buffer.offset(), buffer.size());
}

const char* TfliteFile::SpecialStorage(const schema::Tensor& stored) const {
  if (stored.sparsity()) return "sparse";
  if (stored.quantization() && stored.quantization()->details_tag() != 0)
    return "quantized in blocks or by a custom scheme";
  if (is_circle_) return stored.storage() ? "compressed" : nullptr;
  const uint8_t* field =
      reinterpret_cast<const flatbuffers::Table&>(stored).GetAddressOf(schema::Tensor::VT_STORAGE);
  if (!field) return nullptr;
  const uint8_t* end = field + std::min<ptrdiff_t>(4, bytes_.data() + bytes_.size() - field);
  return std::any_of(field, end, std::identity()) ? "in an external file" : nullptr;
}

void TfliteFile::Spend(int64_t bytes) {
  budget_ -= bytes;
  if (budget_ < 0) {
    throw InputError(fmt::format(
        "its operators share so much that they unfold past the limit of {} MiB plus {} times the "
        "file's size",
        kBaseBudget >> 20, kBudgetPerByte));
  }
}

const schema::Tensor& TensorAt(const schema::Subgraph& subgraph, int index) {
  if (index < 0 || index >= SizeOf(subgraph.tensors())) {
    throw InputError(fmt::format("tensor {} does not exist", index));
  }
  return *subgraph.tensors()->Get(index);
}

}  // namespace lockstep
