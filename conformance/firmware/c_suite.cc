#include "conformance/firmware/c_suite.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <filesystem>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/files.h"
#include "conformance/firmware/answer.h"
#include "conformance/firmware/runner/lockstep_wire.h"
#include "conformance/firmware/suite/lockstep_suite.h"
#include "conformance/folder/export.h"
#include "conformance/judge/leeway.h"
#include "models/ops/sizes.h"

namespace lockstep {
namespace {

constexpr int kCodeKib = 32;  // for the runner, printf and the port
constexpr int kMostKib = 1 << 16;
constexpr int64_t kBytesPerRow = 28;       // of lockstep_cases, with the name's end and padding
constexpr double kWorthOfASituation = 20;  // in options

// As near a tie of an 8-bit LOGISTIC, or where a profile's method has several ways.
bool HasOtherRightResults(const Case& test, const Expectation& expected, const Profile& profile) {
  if (!Leeway::IsFor(*ModeOf(test.model))) return false;
  const Leeway leeway(test, profile);
  for (int call = 0; call < std::ssize(expected.calls); ++call) {
    const Array& right = expected.calls[call].outputs[0];
    for (int index = 0; index < right.size(); ++index) {
      const Allowed allowed = leeway.At(call, index);
      const auto differs = [&](double other) {
        return other < right.Get(index) || other > right.Get(index);
      };
      if (std::ranges::any_of(allowed.others, differs) ||
          (allowed.range && allowed.range->radius() > 0))
        return true;
    }
  }
  return false;
}

// The right results in the order of Program::results, or nothing if no simple rule decides them.
std::optional<Bytes> Answers(const Case& test, const Expectation& expected,
                             const Profile& profile) {
  const Mode mode = *ModeOf(test.model);
  const bool by_bounds = HasBounds(mode);
  const FolderExtras right = RightAnswers(test, expected, profile);
  if (by_bounds ? right.bounds.empty() : !Loosenings(AsItMattersIn(mode, profile)).empty())
    return std::nullopt;
  if (!right.explanation.empty() || (!by_bounds && HasOtherRightResults(test, expected, profile)))
    return std::nullopt;
  Bytes answers;
  const auto append = [&](const Array& array) {
    answers.insert(answers.end(), array.bytes.begin(), array.bytes.end());
  };
  for (size_t call = 0; call < expected.calls.size(); ++call) {
    const auto& [outputs, states] = expected.calls[call];
    for (size_t index = 0; index < outputs.size(); ++index) {
      const Type type = outputs[index].type;
      answers.push_back(by_bounds                  ? LOCKSTEP_WITHIN
                        : type == LOCKSTEP_FLOAT32 ? LOCKSTEP_AS_FLOAT32
                        : type == LOCKSTEP_FLOAT16 ? LOCKSTEP_AS_FLOAT16
                                                   : LOCKSTEP_EXACTLY);
      append(by_bounds ? right.bounds[call].lower[index] : outputs[index]);
      if (by_bounds) append(right.bounds[call].upper[index]);
    }
    for (const std::optional<Array>& state : states) {
      answers.push_back(by_bounds ? LOCKSTEP_ANYHOW : LOCKSTEP_EXACTLY);
      if (!by_bounds) append(*state);
    }
  }
  return answers;
}

// A size counts by its magnitude, and by what it leaves of the usual vector.
std::vector<std::string> FeaturesOf(const Traits& traits) {
  std::vector<std::string> features;
  for (const std::string_view word : traits.Words()) {
    const std::string_view key = word.substr(0, word.find('='));
    if (std::ranges::count(kNumberTraits, key) == 0) {
      if (key != "host") features.emplace_back(word);
    } else if (key != "bytes" && key != "footprint" && !key.ends_with("_codes")) {
      const int64_t number = *traits.Number(key);
      features.push_back(
          fmt::format("{} to {}", key, std::bit_width(static_cast<uint64_t>(number))));
      features.push_back(fmt::format("{} leaves {}", key, number % 16));
    }
  }
  return features;
}

// Octal escapes end by themselves, and a question mark could start a trigraph.
std::string Literal(std::string_view text) {
  std::string literal = "\"";
  for (const char letter : text) {
    const bool plain = letter >= ' ' && letter <= '~' && !std::strchr("\"\\?", letter);
    literal +=
        plain ? std::string(1, letter) : fmt::format("\\{:03o}", static_cast<uint8_t>(letter));
  }
  return literal + '"';
}

std::string Section(std::string_view heading, std::span<const uint8_t> bytes) {
  constexpr size_t kPerLine = 24;
  std::string text = fmt::format("  /* {} */", heading);
  for (size_t at = 0; at < bytes.size(); ++at)
    text += fmt::format("{}{},", at % kPerLine ? "" : "\n  ", bytes[at]);
  return text + '\n';
}

}  // namespace

int64_t CSuite::Row::bytes() const {
  return std::ssize(program.bytes) + std::ssize(answers) + std::ssize(name) + kBytesPerRow;
}

CSuite::CSuite(const std::string& dir, Profile profile, std::vector<Profile> port_profiles,
               int flash_kib, int arena_kib)
    : folder_(dir),
      profile_(std::move(profile)),
      port_profiles_(std::move(port_profiles)),
      room_(int64_t{1024} * (flash_kib - kCodeKib)),
      arena_(int64_t{1024} * arena_kib) {
  if (flash_kib <= kCodeKib || flash_kib > kMostKib)
    throw InputError(fmt::format("--flash is in KiB, from {} to {}, of which {} are left for code",
                                 kCodeKib + 1, kMostKib, kCodeKib));
  if (arena_kib < 2 || arena_kib > kMostKib)
    throw InputError(fmt::format("--arena is in KiB, from 2 to {}", kMostKib));
}

void CSuite::Offer(const Case& test, const Traits& traits, const Expectation& expected) {
  if (!expected.valid || Footprint(test) > MaxFootprint(arena_)) return;
  std::optional<Bytes> answers = Answers(test, expected, profile_);
  if (!answers) return;
  Candidate& candidate = candidates_.emplace_back(
      test, Row{test.name, Compile(test, profile_.arithmetic), std::move(*answers)});
  for (const std::string& feature : FeaturesOf(traits)) {
    const auto [entry, is_new] = feature_numbers_.emplace(
        ModeName(*ModeOf(test.model)) + ' ' + feature, is_situation_.size());
    if (is_new) is_situation_.push_back(IsSituation(feature));
    candidate.features.push_back(entry->second);
  }
}

// Greedily, by worth per byte. A feature is worth a quarter as much each time that it is reached.
// A case's worth only falls, so an old figure is a bound, and most need no new one.
std::vector<const CSuite::Candidate*> CSuite::Choose() const {
  std::vector<double> worth;
  for (const bool is_situation : is_situation_)
    worth.push_back(is_situation ? kWorthOfASituation : 1);
  const auto rank = [&](size_t index) {
    double sum = 0;
    for (const int feature : candidates_[index].features) sum += worth[feature];
    return std::pair(-sum / static_cast<double>(candidates_[index].bytes()), index);
  };
  std::set<std::pair<double, size_t>> waiting;
  for (size_t index = 0; index < candidates_.size(); ++index) waiting.insert(rank(index));
  std::vector<const Candidate*> chosen;
  for (int64_t left = room_; !waiting.empty();) {
    const size_t index = waiting.extract(waiting.begin()).value().second;
    const Candidate& best = candidates_[index];
    if (best.bytes() > left) continue;
    if (const auto now = rank(index); !waiting.empty() && *waiting.begin() < now) {
      waiting.insert(now);
      continue;
    }
    chosen.push_back(&best);
    left -= best.bytes();
    for (const int feature : best.features) worth[feature] /= 4;
  }
  return chosen;
}

// The chosen cases as they were offered, and in the room that is left their forms for other
// profiles.
std::vector<CSuite::Row> CSuite::RowsOf(const std::vector<const Candidate*>& chosen) const {
  int64_t left = room_;
  for (const Candidate* candidate : chosen) left -= candidate->bytes();
  std::vector<Row> rows;
  for (const Candidate* candidate : chosen) {
    const Case& test = candidate->test;
    const Mode mode = *ModeOf(test.model);
    const auto first = std::ssize(rows);
    rows.push_back(candidate->row);
    const auto row_for = [&](const Profile& profile) -> Row* {
      if (AsItMattersIn(mode, profile) == AsItMattersIn(mode, profile_)) return &rows[first];
      const Expectation expected = Expect(test, profile.arithmetic);
      std::optional<Bytes> answers =
          expected.valid ? Answers(test, expected, profile) : std::nullopt;
      if (!answers) return nullptr;
      Row row = {test.name, Compile(test, profile.arithmetic), std::move(*answers)};
      for (Row& known : std::span(rows).subspan(first)) {
        if (known.program.bytes == row.program.bytes && known.answers == row.answers) return &known;
      }
      if (row.bytes() > left) return nullptr;
      left -= row.bytes();
      return &rows.emplace_back(std::move(row));
    };
    uint32_t bit = 1;
    for (const Profile& profile : port_profiles_) {
      Row* const row = row_for(profile);
      (row ? row->serves : rows[first].leaves_out) |= std::exchange(bit, bit << 1);
    }
    (port_profiles_.empty() ? rows[first].serves : rows[first].leaves_out) |= bit;
  }
  return rows;
}

std::string CSuite::Source(const std::vector<Row>& rows) const {
  std::string text =
                  "/* Written by `lockstep export --format c`. */\n#include \"lockstep_suite.h\"\n",
              table, profiles;
  for (const Profile& profile : port_profiles_)
    profiles += fmt::format("  {},\n", Literal(profile.name));
  for (size_t number = 0; number < rows.size(); ++number) {
    const auto& [name, program, answers, serves, leaves_out] = rows[number];
    const std::span bytes(program.bytes);
    text += fmt::format("\nstatic const uint8_t case_{}[] = {{\n", number);
    text += Section("counts", bytes.first(program.buffers[LOCKSTEP_FIRST_BUFFER].start));
    for (size_t index = LOCKSTEP_FIRST_BUFFER; index < program.buffers.size(); ++index) {
      const size_t end = index + 1 < program.buffers.size() ? program.buffers[index + 1].start
                                                            : program.script_start;
      text += Section(program.buffers[index].name,
                      bytes.first(end).subspan(program.buffers[index].start));
    }
    text += Section("the operator, its derived parameters and its calls",
                    bytes.subspan(program.script_start));
    text += Section("the right results", answers) + "};\n";
    table += fmt::format("  {{{}, case_{}, {}, sizeof case_{}, {:#x}, {:#x}}},\n", Literal(name),
                         number, bytes.size(), number, serves, leaves_out);
  }
  return fmt::format(
      "{}\nconst char* const lockstep_profiles[] = {{\n{}  NULL}};\n"
      "const lockstep_stored_case lockstep_cases[] = {{\n{}}};\n"
      "const size_t lockstep_case_count = {};\nuint8_t lockstep_suite_arena[{}];\n"
      "const size_t lockstep_suite_arena_size = sizeof lockstep_suite_arena;\n",
      text, profiles, table, rows.size(), arena_);
}

std::string CSuite::Write(const std::string& share) {
  const std::vector<const Candidate*> chosen = Choose();
  const std::vector<Row> rows = RowsOf(chosen);
  if (chosen.empty())
    throw InputError(
        "there is no case that fits, and that a device can judge by itself under this profile");
  WriteFile(folder_.PathOf("lockstep_cases.c"), Source(rows));
  for (const std::filesystem::path file :
       {"include/lockstep_port.h", "firmware/runner/lockstep_runner.h",
        "firmware/runner/lockstep_wire.h", "firmware/runner/lockstep_case.h",
        "firmware/runner/lockstep_case.c", "firmware/runner/lockstep_memory.h",
        "firmware/runner/lockstep_memory.c", "firmware/suite/lockstep_suite.h",
        "firmware/suite/lockstep_main.c"})
    WriteFile(folder_.PathOf(file.filename()), ReadFile(share / file, kMaxFileBytes));
  folder_.Commit();

  int64_t bytes = 0;
  for (const Row& row : rows) bytes += row.bytes();
  std::set<int> reached;
  for (const Candidate* candidate : chosen) {
    std::ranges::copy_if(candidate->features, std::inserter(reached, reached.end()),
                         [&](int feature) { return is_situation_[feature]; });
  }
  return fmt::format("{} of {} cases ({} bytes, with {} of their {} situations)", chosen.size(),
                     candidates_.size(), bytes, reached.size(),
                     std::ranges::count(is_situation_, true));
}

}  // namespace lockstep
