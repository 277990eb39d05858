#include "conformance/targets/protocol/conversation.h"

#include <cxxabi.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/error.h"
#include "base/text.h"
#include "conformance/targets/protocol/answers.h"
#include "conformance/targets/protocol/poison.h"
#include "conformance/targets/protocol/second_pass.h"
#include "models/ops/validate.h"

namespace lockstep {
namespace {

using wire::EndingOf;
using wire::Item;
using wire::Kind;
using wire::RequireWholeTensor;
using wire::SafeText;
using wire::Unexpected;

constexpr size_t kMaxScope = 1 << 16;
constexpr size_t kMaxLabels = 64;

void AddOnce(std::vector<std::string>& labels, std::string label) {
  if (labels.size() < kMaxLabels && std::ranges::find(labels, label) == labels.end()) {
    labels.push_back(std::move(label));
  }
}

std::optional<Array> ArrayOf(const Item& answer) {
  if (answer.kind == Kind::Hidden) return std::nullopt;
  return Array{answer.type, answer.shape, Bytes(answer.bytes.begin(), answer.bytes.end())};
}

bool IsPoison(const Array& array, int64_t element, int pass) {
  const int size = TypeSize(array.type);
  for (int64_t at = element * size; at < (element + 1) * size; ++at) {
    if (array.bytes[at] != wire::PatternByte(wire::kPoison[pass], at)) return false;
  }
  return true;
}

// By the order of a sum, or by which elements a vector loop leaves to the C library.
bool HasManyRightResults(Op op, Type output) {
  const Mode mode = RowOf(op).first_mode;
  return IsFloat(output) && (!IsElementwise(mode) || IsActivation(mode));
}

// How the two passes' answers to one read differ, if they do. NaNs may differ in their bits.
std::optional<std::string> Difference(const Item& first, const Item& second, std::string_view how) {
  if (first.kind != second.kind || first.type != second.type || first.shape != second.shape) {
    return fmt::format("had another type or shape {}", how);
  }
  if (first.kind == Kind::Hidden || std::ranges::equal(first.bytes, second.bytes)) return {};
  const Array a = *ArrayOf(first);
  const Array b = *ArrayOf(second);
  const int size = TypeSize(a.type);
  for (int64_t i = 0, count = a.size(); i < count; ++i) {
    if (std::memcmp(&a.bytes[i * size], &b.bytes[i * size], size) == 0) continue;
    if (IsPoison(a, i, 0) && IsPoison(b, i, 1)) {
      return fmt::format("was left unwritten at element {} of {}, or copied from unwritten memory",
                         i, count);
    }
    if (IsFloat(a.type) && std::isnan(a.Get(i)) && std::isnan(b.Get(i))) continue;
    return fmt::format("had {} at element {}, and {} {}", a.ElementText(i), i, b.ElementText(i),
                       how);
  }
  return {};
}

}  // namespace

Greeting ParseGreeting(std::span<const uint8_t> message) {
  Greeting greeting;
  for (const Item& item : wire::ParseMessage(message)) {
    if (item.kind == Kind::Serves) {
      greeting.infers |= item.number == static_cast<int32_t>(Kind::Infer);
      greeting.runs_in_place |= item.number == static_cast<int32_t>(Kind::InPlace);
      greeting.varies_host |= item.number == static_cast<int32_t>(Kind::Host);
      greeting.takes_settings |= item.number == static_cast<int32_t>(Kind::Setting);
      greeting.renews |= item.number == static_cast<int32_t>(Kind::Renew);
      greeting.runs_graphs |= item.number == static_cast<int32_t>(Kind::Graph);
      greeting.tells_room |= item.number == static_cast<int32_t>(Kind::Room);
      continue;
    }
    const size_t equals = item.text().find('=');
    if (item.kind != Kind::Property || equals == std::string_view::npos) throw Unexpected(item);
    const std::string_view key = item.text().substr(0, equals);
    const std::string_view value = item.text().substr(equals + 1);
    if (key == "scope") {
      if (value.size() > kMaxScope) throw InputError("its scope is too long");
      std::string scope(value);
      std::ranges::replace_if(
          scope, [](char c) { return c == '\t' || c == '\r' || c == '\n'; }, ' ');
      greeting.info.scope = Printable(scope);
    } else if (key == "profile") {
      greeting.info.profile = SafeText(value);
    } else if (greeting.info.identity.size() < kMaxLabels) {
      greeting.info.identity[SafeText(key)] = SafeText(value);
    }
  }
  return greeting;
}

std::vector<Function> ParseFunctions(std::span<const uint8_t> message) {
  std::vector<Function> functions;
  for (const Item& item : wire::ParseMessage(message)) {
    if (item.kind != Kind::Functions || item.shape.size() != 2) continue;
    // A compiler's copies of a function have names such as f.part.0.
    const std::string name(item.text().substr(0, item.text().find('.')));
    const std::unique_ptr<char, decltype(&std::free)> plain(
        name.starts_with("_Z") ? abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr)
                               : nullptr,
        std::free);
    functions.push_back({SafeText(plain ? plain.get() : name),
                         static_cast<CodePlace>(item.shape[0]),
                         static_cast<CodePlace>(item.shape[1])});
  }
  return functions;
}

Conversation::Conversation(const Case& test, RequestOptions options)
    : test_(test), options_(std::move(options)), valid_(IsValid(test)), reads_(test.model.outputs) {
  if (!valid_) return;
  if (options_.varies_host)
    host_ = test.host == Host::kPlain ? options_.instead_of_plain : test.host;
  for (const int state : test.model.StateTensors()) reads_.push_back(state);
}

Bytes Conversation::Request() const {
  const Bytes file = WriteModel(test_.model, options_.format);
  wire::MessageWriter request;
  if (options_.renew) request.Add({Kind::Renew});
  if (options_.infer) request.Add({.kind = Kind::Infer, .bytes = file});
  request.Add({Kind::Place, static_cast<int32_t>(test_.placement)});
  if (test_.in_place != kAbsent) request.Add({Kind::InPlace, test_.model.inputs[test_.in_place]});
  if (host_ != Host::kPlain)
    request.Add(
        {.kind = Kind::Host, .number = static_cast<int32_t>(host_), .shape = {test_.host_seed}});
  if (HasDecoy(host_)) {
    const Case decoy = MakeDecoy(test_, options_.in_scope);
    request.Add({.kind = Kind::Decoy,
                 .number = options_.two_threads,
                 .bytes = WriteModel(decoy.model, options_.format)});
    for (const auto& [tensor, value] : decoy.calls[0].writes)
      request.Add({Kind::DecoyWrite, tensor, value.type, value.shape, value.bytes});
  }
  for (const auto& [key, value] : options_.settings) {
    if (valid_) request.AddText(Kind::Setting, fmt::format("{}={}", key, value));
  }
  request.Add({.kind = Kind::Load, .bytes = file});
  for (const Call& call : test_.calls) {
    if (call.reset) request.Add({Kind::Reset});
    for (const auto& [tensor, value] : call.writes) {
      request.Add({Kind::Write, tensor, value.type, value.shape, value.bytes});
    }
    request.Add({Kind::Invoke});
    for (const int tensor : reads_) request.Add({Kind::Read, tensor});
  }
  return request.Finish();
}

Outcome Conversation::ParseResponse(std::span<const uint8_t> message) const {
  const size_t outputs = test_.model.outputs.size();
  const size_t per_pass = reads_.size() * test_.calls.size();
  const std::vector<Item> items = wire::ParseMessage(message);
  std::vector<const Item*> answers;
  Outcome outcome;
  CodeTrace trace;
  for (const Item& item : items) {
    const bool of_trace = item.kind == Kind::Blocks || item.kind == Kind::Comparisons;
    if (outcome.ending != Ending::kCompleted && !of_trace) throw Unexpected(item);
    if (item.kind == Kind::Value || item.kind == Kind::Hidden) {
      if (answers.size() == wire::kPasses * per_pass) throw Unexpected(item);
      const size_t read = answers.size() % reads_.size();
      if (item.number != reads_[read] || (read < outputs && item.kind == Kind::Hidden)) {
        throw Unexpected(item);
      }
      if (item.kind == Kind::Value) RequireWholeTensor(item);
      answers.push_back(&item);
    }
    if (item.kind == Kind::Hidden || item.kind == Kind::Unchecked) {
      AddOnce(outcome.skipped,
              item.number == kAbsent ? "infer" : "read " + TensorName(test_.model, item.number));
    } else if (item.kind == Kind::Inferred) {
      if (outcome.inferred.size() >= outputs) outcome.inferred.clear();  // the last answer counts
      outcome.inferred.push_back({item.type, item.shape});
    } else if (item.kind == Kind::Path) {
      AddOnce(outcome.paths, SafeText(item.text()));
    } else if (item.kind == Kind::Blocks) {
      trace.blocks = item.List<CodePlace>();
      if (item.number < 0 || item.number > std::ssize(trace.blocks)) throw Unexpected(item);
      trace.other_blocks.assign(trace.blocks.begin() + item.number, trace.blocks.end());
      trace.blocks.resize(item.number);
    } else if (item.kind == Kind::Comparisons) {
      trace.comparisons = item.List<Compared>();
    } else if (item.kind == Kind::Skipped) {
      AddOnce(outcome.skipped, SafeText(item.text()));
    } else if (const auto ending = EndingOf(item.kind)) {
      outcome.ending = *ending;
      outcome.message = SafeText(item.text(), /*keep_newlines=*/true);
    } else if (item.kind != Kind::Value) {
      throw Unexpected(item);
    }
  }

  if (!trace.blocks.empty() || !trace.other_blocks.empty())
    outcome.trace = std::make_shared<CodeTrace>(std::move(trace));
  if (test_.host != Host::kPlain && !options_.varies_host)
    AddOnce(outcome.skipped, "vary the host");
  outcome.calls = CallsIn(std::span(answers).first(std::min(answers.size(), per_pass)));
  if (outcome.ending == Ending::kDeclined && per_pass > 0 && answers.size() >= per_pass) {
    outcome.ending = Ending::kNotRepeatable;
    outcome.message = "ran the case, then declined it after a fresh load: " + outcome.message;
  }
  if (outcome.ending != Ending::kCompleted) return outcome;

  if (answers.size() != wire::kPasses * per_pass) throw InputError("a response lacks outputs");
  CompareThePasses(answers, outcome);
  return outcome;
}

// Those that are whole.
std::vector<CallResult> Conversation::CallsIn(std::span<const Item* const> answers) const {
  const size_t outputs = test_.model.outputs.size();
  std::vector<CallResult> calls;
  for (; !reads_.empty() && answers.size() >= reads_.size();
       answers = answers.subspan(reads_.size())) {
    CallResult& result = calls.emplace_back();
    for (const Item* output : answers.first(outputs)) result.outputs.push_back(*ArrayOf(*output));
    for (const Item* state : answers.first(reads_.size()).subspan(outputs))
      result.states.push_back(ArrayOf(*state));
  }
  return calls;
}

void Conversation::CompareThePasses(std::span<const Item* const> answers, Outcome& outcome) const {
  const size_t per_pass = answers.size() / wire::kPasses;
  for (size_t i = 0; i < per_pass; ++i) {
    const auto difference = Difference(*answers[i], *answers[per_pass + i],
                                       SecondPassText(host_, options_.two_threads));
    if (!difference) continue;
    const bool moved = host_ == Host::kArena || SkewsOperands(host_);
    // The judge passes two right results. If one is wrong, the difference is the better
    // clue, unless right results differ anyway.
    if (moved) outcome.second_calls = CallsIn(answers.subspan(per_pass));
    if (moved && HasManyRightResults(test_.model.op, answers[0]->type)) return;
    outcome.ending = Ending::kNotRepeatable;
    outcome.message = fmt::format("in call {}, {} {}", i / reads_.size(),
                                  TensorName(test_.model, answers[i]->number), *difference);
    return;
  }
}

}  // namespace lockstep
