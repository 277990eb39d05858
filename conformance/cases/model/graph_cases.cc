#include "conformance/cases/model/graph_cases.h"

#include <fmt/core.h>

#include <charconv>

#include "base/error.h"
#include "base/words.h"
#include "conformance/cases/model/model_inputs.h"
#include "models/saved/given_stream.h"

namespace lockstep {
namespace {

constexpr std::string_view kGraphMark = "#graph",
                           kModelInputMark = ":model-input=", kCarryMark = ":carry=";

// Cuts each MARK VALUE off the end of the name.
std::vector<std::string> TakeAll(std::string_view& name, std::string_view mark) {
  std::vector<std::string> values;
  for (size_t at; (at = name.rfind(mark)) != name.npos; name = name.substr(0, at))
    values.insert(values.begin(), std::string(name.substr(at + mark.size())));
  return values;
}

}  // namespace

ModelFeed ModelFeed::In(std::string_view name, std::string& place) {
  ModelFeed feed;
  feed.carries = TakeAll(name, kCarryMark);
  feed.inputs = TakeAll(name, kModelInputMark);
  const size_t colon = name.rfind(':');
  if (colon != name.npos && name.substr(0, colon).ends_with(kGraphMark)) {
    const auto [end, error] =
        std::from_chars(name.data() + colon + 1, name.data() + name.size(), feed.seed);
    if (error == std::errc() && end == name.data() + name.size()) name = name.substr(0, colon);
  }
  place = name;
  return feed;
}

GraphCase WholeModel(const std::string& path, const ModelFeed& feed,
                     std::vector<std::string>& notes) {
  GraphCase test = {path + std::string(kGraphMark), std::make_shared<const ModelFile>(path)};
  try {
    const std::span<const uint8_t> bytes = test.file->bytes();
    const std::vector<Carry> carries = ParseCarries(bytes, feed.carries);
    const bool is_given = !feed.inputs.empty();
    test.stream = is_given ? GivenStream(bytes, feed.inputs, carries, notes)
                           : GenerateStream(bytes, carries, Random(feed.seed));
    test.is_generated = !is_given;
    test.name += is_given ? std::string(kModelInputMark) + Join(feed.inputs, kModelInputMark)
                          : fmt::format(":{}", feed.seed);
    for (const auto [output, input] : carries)
      test.name += fmt::format("{}{}={}", kCarryMark, output, input);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path, error.what()));
  }
  return test;
}

std::string FeedSuffix(const GraphCase& test) {
  return test.name.substr(test.name.find(kModelInputMark));
}

CaseSource GraphSource(GraphCase test) {
  const std::string name = test.name;
  return {.name = name,
          .make = [name]() -> Case {
            throw InputError(name + " is a whole model, which only `check` and `export` take");
          },
          .graph = [whole = std::move(test)] { return whole; }};
}

bool IsGraphCaseName(const std::string& name) {
  std::string place;
  ModelFeed::In(name, place);
  return place.ends_with(kGraphMark);
}

CaseSource GraphCaseNamed(const std::string& name) {
  std::string place;
  const ModelFeed feed = ModelFeed::In(name, place);
  std::vector<std::string> notes;
  return GraphSource(WholeModel(place.substr(0, place.size() - kGraphMark.size()), feed, notes));
}

}  // namespace lockstep
