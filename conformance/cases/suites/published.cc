#include "conformance/cases/suites/published.h"

#include <zstd.h>

#include <charconv>
#include <span>
#include <stdexcept>
#include <unordered_set>

#include "base/words.h"

// The files lie in the program itself, so that nobody runs another list under a suite's name.
#define LOCKSTEP_EMBED(name, file)                                                          \
  asm(".pushsection .rodata\n" #name ": .incbin \"conformance/cases/suites/published/" file \
      "\"\n" #name "End: .popsection");                                                     \
  extern "C" [[gnu::visibility("hidden")]] const char name[], name##End[]  // NOLINT

LOCKSTEP_EMBED(kGate1, "gate@1.zst");
LOCKSTEP_EMBED(kFull1, "full@1.zst");
LOCKSTEP_EMBED(kGate2, "gate@2.zst");
LOCKSTEP_EMBED(kFull2, "full@2.zst");
LOCKSTEP_EMBED(kGate2Minus128, "gate@2+minus128.zst");
LOCKSTEP_EMBED(kFull2Minus128, "full@2+minus128.zst");
LOCKSTEP_EMBED(kGate3Changes, "gate@3+changes.zst");
LOCKSTEP_EMBED(kFull3Changes, "full@3+changes.zst");

namespace lockstep {
namespace {

struct PackedList {
  std::span<const char> plain;
  // With weights of -128, if `plain` lacks them. A number stands for that line of `plain`.
  std::span<const char> full_range;
};

std::vector<std::string> LinesOf(std::span<const char> packed) {
  std::string text(ZSTD_getFrameContentSize(packed.data(), packed.size()), '\0');
  if (ZSTD_decompress(text.data(), text.size(), packed.data(), packed.size()) != text.size())
    throw std::runtime_error("this program's list of cases is damaged");
  const std::vector<std::string_view> lines = Split(text, "\n");
  return {lines.begin(), lines.end()};
}

std::vector<std::string> WholeList(SuiteId suite) {
  const PackedList lists[][2] = {{{{kGate1, kGate1End}}, {{kFull1, kFull1End}}},
                                 {{{kGate2, kGate2End}, {kGate2Minus128, kGate2Minus128End}},
                                  {{kFull2, kFull2End}, {kFull2Minus128, kFull2Minus128End}}}};
  const PackedList& list = lists[suite.version - 1][suite.full];
  std::vector<std::string> plain = LinesOf(list.plain);
  if (!suite.full_weight_range || list.full_range.empty()) return plain;

  std::vector<std::string> names = LinesOf(list.full_range);
  for (std::string& name : names) {
    size_t line = 0;
    std::from_chars(name.data(), name.data() + name.size(), line);
    if (line > 0) name = std::move(plain[line - 1]);
  }
  return names;
}

bool Meets(SuiteId suite, std::string_view need) {
  return need == "all" || need == (suite.full_weight_range ? "minus128" : "no-minus128") ||
         (need == "micro" && suite.micro_lstm) || (need == "graphs" && suite.with_graphs);
}

}  // namespace

// Each line of version 3's changes drops a line of version 2, or adds a case after its need.
std::vector<std::string> PublishedList(SuiteId suite) {
  if (suite.version < 3) return WholeList(suite);
  std::vector<std::string> names = WholeList({suite.full, 2, suite.full_weight_range});
  const std::vector<std::string> gate = WholeList({.version = 2});
  std::unordered_set<std::string_view> dropped;
  for (const std::string& line : suite.full ? LinesOf({kFull3Changes, kFull3ChangesEnd})
                                            : LinesOf({kGate3Changes, kGate3ChangesEnd})) {
    const std::string need = line.substr(0, line.find(':')), rest = line.substr(need.size() + 1);
    if (need == "drop") dropped.insert(gate[std::stoul(rest) - 1]);
    if (Meets(suite, need)) names.push_back(rest);
  }
  std::erase_if(names, [&](const std::string& name) { return dropped.contains(name); });
  return names;
}

}  // namespace lockstep
