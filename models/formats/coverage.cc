#include "models/formats/coverage.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "models/base/text.h"
#include "models/base/words.h"
#include "models/formats/tflite_file.h"

namespace lockstep {
namespace {

using Census = std::map<std::string, int64_t>;  // of one subgraph's other operators, by name

constexpr size_t kMaxNamed = 4;
constexpr char kAdvice[] =
    "Keras 3 never writes the fused LSTM operator, which Lockstep checks. tf_keras does, for a "
    "layer that is neither stateful nor unrolled, with a fixed batch size.";

bool IsLayer(const std::string& name) { return name == "LSTM" || name == "SVDF"; }

// The cell whose arithmetic the operators would do, or null. Only in a loop is a lone TANH a sign.
const char* CellLike(Census census, bool in_loop) {
  const auto has = [&](int sigmoids, int tanhs, int products) {
    return census["LOGISTIC"] >= sigmoids && census["TANH"] >= tanhs && census["MUL"] >= products;
  };
  if (census["FULLY_CONNECTED"] + census["BATCH_MATMUL"] == 0) return nullptr;
  // A GRU has two sigmoids for each tanh, and an LSTM three for two.
  if (has(3, 2, 3) && census["LOGISTIC"] < 2 * census["TANH"]) return "an LSTM";
  if (has(2, 1, 2)) return in_loop ? "a GRU" : "a GRU or an LSTM";
  return in_loop && has(0, 1, 0) ? "an RNN" : nullptr;
}

}  // namespace

void AddUnchecked(const Unchecked& more, std::vector<Unchecked>& kinds) {
  auto kind = std::ranges::lower_bound(kinds, more.op, {}, &Unchecked::op);
  if (kind == kinds.end() || kind->op != more.op) kind = kinds.insert(kind, {more.op});
  kind->count += more.count;
  kind->recurrent |= more.recurrent;
}

std::vector<std::string> CoverageLines(const ModelCoverage& model) {
  int64_t count = 0;
  for (const Unchecked& kind : model.unchecked) count += kind.count;
  std::vector<std::string> lines;
  if (count > 0 || model.operators == 0) {
    lines.push_back(fmt::format("NOT CHECKED: {} of {} operators{}{}, in {}{}", count,
                                model.operators, model.among.empty() ? "" : ", among them ",
                                model.among, model.path,
                                count == model.operators ? ", which leaves nothing to check" : ""));
  }
  for (const std::string& note : model.notes) lines.push_back("note: " + note);
  for (std::string& line : lines) line = Printable(line);
  return lines;
}

ModelCoverage SurveyOthers(const TfliteFile& file) {
  ModelCoverage model;
  std::vector<Census> censuses;
  std::map<int, int64_t> loops;  // by their body
  Census layers;                 // recurrent operators, with what keeps them from being checked
  for (const schema::Subgraph* subgraph : *file.root().subgraphs()) {
    Census& census = censuses.emplace_back();
    for (int position = 0; position < SizeOf(subgraph->operators());
         ++position, ++model.operators) {
      const schema::Operator& op = *subgraph->operators()->Get(position);
      const char* const form = file.UncheckedForm(*subgraph, op);
      if (file.OpOf(op) && !form) continue;
      const std::string name = file.NameOf(op);
      ++census[name];
      if (IsLayer(name)) ++layers[form ? name + ' ' + form : name];
      if (const auto* loop = op.options_as_WhileOptions()) ++loops[loop->body()];
    }
  }

  Census all, looped, unrolled;

  for (int index = 0; index < std::ssize(censuses); ++index) {
    for (const auto& [name, count] : censuses[index]) all[name] += count;
    const bool in_loop = loops.contains(index);
    const char* const cell = CellLike(censuses[index], in_loop);
    if (cell && in_loop) looped[cell] += loops[index];
    if (cell && !in_loop) ++unrolled[cell];
  }

  std::vector<std::string> among, custom;
  for (const auto& [cell, count] : looped) {
    among.push_back(fmt::format("{} WHILE {} like {}", count,
                                count == 1 ? "loop that looks" : "loops that look", cell));
  }
  for (const auto& [cell, count] : unrolled)
    among.push_back(fmt::format("some that look like {}, unrolled", cell));
  for (const auto& [layer, count] : layers) among.push_back(fmt::format("{} {}", count, layer));
  for (const auto& [name, count] : all) {
    if (name.starts_with("CUSTOM ") && custom.size() < kMaxNamed) custom.push_back(name.substr(7));
    const bool in_cell = name == "WHILE"
                             ? !looped.empty()
                             : (name == "LOGISTIC" || name == "TANH") && !unrolled.empty();
    model.unchecked.push_back({name, count, IsLayer(name) || in_cell});
  }
  if (!custom.empty())
    among.push_back(
        fmt::format("the custom operator{} {}", custom.size() > 1 ? "s" : "", Join(custom, ", ")));
  model.among = Join(among, " and ");
  if (looped.contains("an LSTM") || !unrolled.empty()) model.notes.emplace_back(kAdvice);
  return model;
}

}  // namespace lockstep
