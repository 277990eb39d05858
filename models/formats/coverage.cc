#include "models/formats/coverage.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "base/words.h"
#include "models/formats/dataflow.h"
#include "models/formats/recurrent_layers.h"
#include "models/formats/tflite_file.h"

namespace lockstep {
namespace {

using Census = std::map<std::string, int64_t>;

constexpr size_t kMaxNamed = 4;

// They compute nothing, or only steer a loop.
bool OnlyMovesData(const std::string& name, const schema::Subgraph& subgraph,
                   const schema::Operator& op) {
  static const std::vector<std::string_view> movers = Split(
      "ASSIGN_VARIABLE BROADCAST_TO CALL CALL_ONCE CONCATENATION DYNAMIC_UPDATE_SLICE EXPAND_DIMS "
      "FILL GATHER GATHER_ND IF PACK PAD PADV2 RANK READ_VARIABLE RESHAPE REVERSE_SEQUENCE "
      "REVERSE_V2 SHAPE SLICE SPLIT SPLIT_V SQUEEZE STRIDED_SLICE TILE TRANSPOSE UNPACK VAR_HANDLE "
      "WHILE ZEROS_LIKE",
      " ");
  const auto first_is = [&](Type type) {
    return SizeOf(op.inputs()) > 0 && op.inputs()->Get(0) != kAbsent &&
           TensorAt(subgraph, op.inputs()->Get(0)).type() == type;
  };
  if (name == "LESS") return first_is(LOCKSTEP_INT32);
  if (name == "CONCATENATION" && first_is(LOCKSTEP_UINT8)) return false;  // which may requantize
  return std::ranges::count(movers, name) > 0 || name == "LOGICAL_AND" ||
         name.starts_with("CUSTOM FlexTensorList");
}

std::string Phrase(LayerForm form, const std::string& what, int64_t count) {
  switch (form) {
    case LayerForm::kLoop:
      return fmt::format("some in {} WHILE {} like {}", count,
                         count == 1 ? "loop that looks" : "loops that look", what);
    case LayerForm::kUnrolled:
      return fmt::format("some that look like {}, unrolled", what);
    case LayerForm::kStep:
      return fmt::format("some that look like one step of {}", what);
    case LayerForm::kFused:
      return fmt::format("{} {}", count, what);
    case LayerForm::kCompiled:
      return fmt::format(
          "{} {}, which Lockstep cannot see into and which may hold a recurrent layer", count,
          what);
  }
}

}  // namespace

std::string Whereabouts::Text(int frame, int frames, int inner_step) const {
  std::vector<std::string> parts = {what};
  if (const int at = step >= 0 ? step : inner_step; at >= 0 && !what.empty())
    parts.push_back(fmt::format("step {}", at));
  if (frame >= 0 && frames > 1) parts.push_back(fmt::format("frame {}", frame));
  std::erase(parts, "");
  return Join(parts, ", ");
}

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

ModelCoverage SurveyOthers(const TfliteFile& file, std::span<const RecurrentLayer> found) {
  ModelCoverage model;
  Census others;
  std::set<const schema::Operator*> unchecked;
  for (const schema::Subgraph* subgraph : *file.root().subgraphs()) {
    model.operators += SizeOf(subgraph->operators());
    for (int position = 0; position < SizeOf(subgraph->operators()); ++position) {
      const schema::Operator& op = *subgraph->operators()->Get(position);
      if (file.IsChecked(*subgraph, op) || OnlyMovesData(file.NameOf(op), *subgraph, op)) continue;
      ++others[file.NameOf(op)];
      unchecked.insert(&op);
    }
  }
  std::map<std::pair<LayerForm, std::string>, int64_t> layers;
  std::set<std::string> recurrent;
  for (const RecurrentLayer& layer : found) {
    bool is_checked = true;
    for (const schema::Operator* part : layer.parts) {
      if (!unchecked.contains(part)) continue;
      recurrent.insert(file.NameOf(*part));
      is_checked = false;
    }
    if (!is_checked) ++layers[{layer.form, layer.what}];
  }
  std::vector<std::string> among, custom;
  for (const auto& [layer, count] : layers)
    among.push_back(Phrase(layer.first, layer.second, count));
  for (const auto& [name, count] : others) {
    if (name.starts_with(kCustomPrefix) && !recurrent.contains(name) && custom.size() < kMaxNamed)
      custom.push_back(name.substr(kCustomPrefix.size()));
    model.unchecked.push_back({name, count, recurrent.contains(name)});
  }
  if (!custom.empty())
    among.push_back(
        fmt::format("the custom operator{} {}", custom.size() > 1 ? "s" : "", Join(custom, ", ")));
  model.among = Join(among, " and ");
  return model;
}

}  // namespace lockstep
