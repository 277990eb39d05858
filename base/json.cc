#include "base/json.h"

namespace lockstep {

std::string Dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + (indent < 0 ? "" : "\n");
}

// The parser does not recurse, so deep nesting is harmless until a value is copied, as `keep` may.
Json ParseJson(const std::string& text, const Json::parser_callback_t& keep) {
  constexpr int kMaxDepth = 16;
  if (!keep) return Json::parse(text);
  return Json::parse(text, [&](int depth, Json::parse_event_t event, Json& parsed) {
    if (depth > kMaxDepth) throw InputError(fmt::format("it nests deeper than {}", kMaxDepth));
    return keep(depth, event, parsed);
  });
}

std::string CauseOf(const std::exception& error) {
  const std::string_view text = error.what();
  if (!dynamic_cast<const Json::exception*>(&error)) return std::string(text);
  return std::string(text.substr(text.find(' ') + 1, 300));
}

void Require(bool holds, std::string_view problem) {
  if (!holds) throw InputError(std::string(problem));
}

void RequireKnownFormat(const Json& object) {
  const double format = object.at("format");
  Require(format <= 1, fmt::format("it has format {}, which needs a later Lockstep", format));
  Require(format == 1, fmt::format("there is no format {}", format));
}

}  // namespace lockstep
