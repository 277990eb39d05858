#include "conformance/certificate/records.h"

#include <fmt/core.h>
#include <zstd.h>

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "base/files.h"
#include "conformance/certificate/record_generated.h"
#include "models/formats/npy.h"
#include "models/graph/graph.h"

namespace lockstep {
namespace {

using flatbuffers::FlatBufferBuilder;
using flatbuffers::Offset;
using StoredCalls = flatbuffers::Vector<Offset<stored::Call>>;

constexpr int64_t kMaxBytes = 1 << 30;  // of a file, packed or unpacked

static_assert(static_cast<int>(stored::Ending::MAX) == static_cast<int>(Ending::kTooLarge),
              "stored certificates hold these numbers");

Offset<stored::Tensor> Encode(FlatBufferBuilder& builder, const Array& array) {
  return stored::CreateTensorDirect(builder, array.type, &array.shape, &array.bytes);
}

Shape ShapeOf(const stored::Tensor& tensor) {
  return tensor.shape() ? Shape(tensor.shape()->begin(), tensor.shape()->end()) : Shape();
}

std::optional<Array> Decode(const stored::Tensor& tensor) {
  if (!tensor.bytes()) return std::nullopt;
  const uint8_t* const data = tensor.bytes()->data();
  return Array{static_cast<Type>(tensor.type()), ShapeOf(tensor),
               Bytes(data, data + tensor.bytes()->size())};
}

// Format 1 began with one output, so the first stands apart from the others.
std::vector<const stored::Tensor*> Joined(const stored::Tensor* first,
                                          const flatbuffers::Vector<Offset<stored::Tensor>>* more) {
  std::vector<const stored::Tensor*> tensors(first != nullptr, first);
  if (more) tensors.insert(tensors.end(), more->begin(), more->end());
  return tensors;
}

Offset<flatbuffers::Vector<Offset<stored::Tensor>>> AllButFirst(
    FlatBufferBuilder& builder, const std::vector<Offset<stored::Tensor>>& tensors) {
  return tensors.size() < 2 ? 0 : builder.CreateVector(tensors.data() + 1, tensors.size() - 1);
}

// The judge relies on this.
bool IsWhole(const stored::Tensor* tensor) {
  if (!tensor->bytes()) return true;
  const Shape shape = ShapeOf(*tensor);
  const size_t size = NpyTypeSize(static_cast<Type>(tensor->type())),
               bytes = tensor->bytes()->size();
  return IsReadable(static_cast<Type>(tensor->type())) &&
         std::ranges::all_of(shape, [](int extent) { return extent >= 0; }) && bytes % size == 0 &&
         std::cmp_equal(bytes / size, ElementCount(shape));
}

// Many tables could share one vector, and so decode to far more than was stored.
bool IsSound(const stored::Record& record, const Bytes& bytes, size_t& decoded) {
  decoded += record.message()->size() + 1;
  const auto fits = [&](const stored::Tensor* tensor) {
    decoded += (tensor->bytes() ? tensor->bytes()->size() : 0) +
               (tensor->shape() ? tensor->shape()->size() : 0);
    return decoded <= bytes.size() && IsWhole(tensor);
  };
  for (const auto* labels : {record.skipped(), record.paths()}) {
    for (const flatbuffers::String* label : *labels) decoded += label->size();
  }
  for (const StoredCalls* calls : {record.calls(), record.second_calls()}) {
    for (size_t index = 0; calls && index < calls->size(); ++index) {
      const stored::Call& call = *calls->Get(index);
      for (const stored::Tensor* output : Joined(call.output(), call.more_outputs())) {
        if (!output->bytes() || !fits(output)) return false;
      }
      if (!std::all_of(call.states()->begin(), call.states()->end(), fits)) return false;
    }
  }
  return std::ranges::all_of(Joined(record.inferred(), record.more_inferred()), fits) &&
         decoded <= bytes.size() && record.ending() <= stored::Ending::MAX;
}

bool IsSound(const Bytes& bytes) {
  flatbuffers::Verifier verifier(bytes.data(), bytes.size());
  if (!stored::VerifySizePrefixedRecordBuffer(verifier)) return false;
  const stored::Record& record = *stored::GetSizePrefixedRecord(bytes.data());
  size_t decoded = 0;
  const auto* const others = record.at_other_lengths();
  return IsSound(record, bytes, decoded) &&
         (!others || std::all_of(others->begin(), others->end(), [&](const stored::Record* other) {
           return !other->at_other_lengths() && IsSound(*other, bytes, decoded);
         }));
}

std::vector<Offset<stored::Call>> Encode(FlatBufferBuilder& builder,
                                         const std::vector<CallResult>& results) {
  std::vector<Offset<stored::Call>> calls;
  for (const CallResult& call : results) {
    std::vector<Offset<stored::Tensor>> states;
    for (const std::optional<Array>& state : call.states) {
      states.push_back(state ? Encode(builder, *state) : stored::CreateTensor(builder));
    }
    std::vector<Offset<stored::Tensor>> outputs;
    for (const Array& output : call.outputs) outputs.push_back(Encode(builder, output));
    calls.push_back(stored::CreateCall(builder, outputs.at(0), builder.CreateVector(states),
                                       AllButFirst(builder, outputs)));
  }
  return calls;
}

std::vector<CallResult> Decode(const StoredCalls& calls) {
  std::vector<CallResult> results;
  for (const stored::Call* call : calls) {
    CallResult& result = results.emplace_back();
    for (const stored::Tensor* output : Joined(call->output(), call->more_outputs()))
      result.outputs.push_back(*Decode(*output));
    for (const stored::Tensor* state : *call->states()) result.states.push_back(Decode(*state));
  }
  return results;
}

Offset<stored::Record> Encode(FlatBufferBuilder& builder, const std::string& case_name,
                              const Outcome& outcome, const std::vector<int>& delegated) {
  std::vector<Offset<stored::Record>> others;
  for (const Outcome& other : outcome.at_other_lengths)
    others.push_back(Encode(builder, "", other, {}));
  const auto calls = Encode(builder, outcome.calls), second = Encode(builder, outcome.second_calls);
  std::vector<Offset<stored::Tensor>> inferred;
  for (const auto& [type, shape] : outcome.inferred)
    inferred.push_back(stored::CreateTensorDirect(builder, type, &shape));
  return stored::CreateRecord(
      builder, builder.CreateString(case_name), static_cast<stored::Ending>(outcome.ending),
      builder.CreateString(outcome.message), builder.CreateVector(calls),
      inferred.empty() ? 0 : inferred[0], builder.CreateVectorOfStrings(outcome.skipped),
      builder.CreateVectorOfStrings(outcome.paths), AllButFirst(builder, inferred),
      second.empty() ? 0 : builder.CreateVector(second),
      delegated.empty() ? 0 : builder.CreateVector(delegated), outcome.vector_bits,
      others.empty() ? 0 : builder.CreateVector(others));
}

Outcome Decode(const stored::Record& record) {
  Outcome outcome = {static_cast<Ending>(record.ending()), record.message()->str(),
                     Decode(*record.calls())};
  if (record.second_calls()) outcome.second_calls = Decode(*record.second_calls());
  for (const stored::Tensor* inferred : Joined(record.inferred(), record.more_inferred())) {
    outcome.inferred.push_back({static_cast<Type>(inferred->type()), ShapeOf(*inferred)});
  }
  for (const auto* check : *record.skipped()) outcome.skipped.push_back(check->str());
  for (const auto* path : *record.paths()) outcome.paths.push_back(path->str());
  outcome.vector_bits = record.vector_bits();
  for (size_t index = 0; record.at_other_lengths() && index < record.at_other_lengths()->size();
       ++index)
    outcome.at_other_lengths.push_back(Decode(*record.at_other_lengths()->Get(index)));
  return outcome;
}

Bytes Encode(const std::string& case_name, const Outcome& outcome,
             const std::vector<int>& delegated) {
  FlatBufferBuilder builder;
  stored::FinishSizePrefixedRecordBuffer(builder, Encode(builder, case_name, outcome, delegated));
  return {builder.GetBufferPointer(), builder.GetBufferPointer() + builder.GetSize()};
}

}  // namespace

Bytes EncodeRecord(const std::string& case_name, const Outcome& outcome) {
  return Encode(case_name, outcome, {});
}

Bytes EncodeRecord(const std::string& name, const GraphOutcome& outcome) {
  Outcome as_calls = {outcome.ending, outcome.message};
  for (const std::vector<SharedArray>& frame : outcome.frames) {
    CallResult& call = as_calls.calls.emplace_back();
    for (const SharedArray& value : frame) call.outputs.push_back(*value);
  }
  if (!outcome.delegation) return Encode(name, as_calls, {});
  as_calls.paths = {outcome.delegation->name};
  return Encode(name, as_calls,
                {outcome.delegation->tensors.begin(), outcome.delegation->tensors.end()});
}

GraphOutcome DecodeRecord(const Bytes& bytes, const GraphJob& job) {
  Outcome as_calls = DecodeRecord(bytes);
  GraphOutcome outcome = {as_calls.ending, as_calls.message};
  if (!outcome.completed()) return outcome;
  const auto is_whole = [&](const CallResult& call) {
    return call.outputs.size() == job.outputs.size();
  };
  if (std::ssize(as_calls.calls) != job.stream.frames ||
      !std::ranges::all_of(as_calls.calls, is_whole))
    return {Ending::kCrashed, "the stored outputs are not those of this run"};
  for (CallResult& call : as_calls.calls) {
    std::vector<SharedArray>& frame = outcome.frames.emplace_back();
    for (Array& value : call.outputs) frame.push_back(Shared(std::move(value)));
  }
  if (!as_calls.paths.empty()) outcome.delegation = {as_calls.paths[0]};
  const auto* const delegated = stored::GetSizePrefixedRecord(bytes.data())->delegated();
  if (delegated && outcome.delegation)
    outcome.delegation->tensors = {delegated->begin(), delegated->end()};
  return outcome;
}

Outcome DecodeRecord(const Bytes& bytes) {
  return Decode(*stored::GetSizePrefixedRecord(bytes.data()));
}

Records ReadRecords(const std::string& path) {
  const auto damaged = [&](std::string_view cause) {
    return InputError(fmt::format("{} is damaged: {}", path, cause));
  };
  const Bytes packed = ReadFile(path, kMaxBytes);
  const uint64_t size = ZSTD_getFrameContentSize(packed.data(), packed.size());
  if (size > kMaxBytes) throw damaged("it is not a Zstandard frame of at most 1 GiB");
  Bytes bytes(size);
  const size_t result = ZSTD_decompress(bytes.data(), size, packed.data(), packed.size());
  if (ZSTD_isError(result)) throw damaged(ZSTD_getErrorName(result));

  Records records;
  for (std::span<const uint8_t> rest = bytes; !rest.empty();) {
    uint32_t length = 0;
    std::memcpy(&length, rest.data(), std::min(sizeof length, rest.size()));
    if (sizeof length + length > rest.size()) throw damaged("its last record is cut short");
    Bytes record(rest.begin(), rest.begin() + sizeof length + length);
    rest = rest.subspan(record.size());
    if (!IsSound(record)) throw damaged(fmt::format("record {} is malformed", records.size()));
    const std::string name = stored::GetSizePrefixedRecord(record.data())->name()->str();
    if (!records.emplace(name, std::move(record)).second) throw damaged("it repeats " + name);
  }
  return records;
}

void WriteRecords(const std::string& path, const Records& records) {
  Bytes bytes;
  for (const auto& [name, record] : records)
    bytes.insert(bytes.end(), record.begin(), record.end());
  Bytes packed(ZSTD_compressBound(bytes.size()));
  const size_t size =
      ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), ZSTD_CLEVEL_DEFAULT);
  if (ZSTD_isError(size)) {
    throw InputError(fmt::format("cannot write {}: {}", path, ZSTD_getErrorName(size)));
  }
  WriteFile(path, std::span(packed).first(size));
}

}  // namespace lockstep
