#include "conformance/firmware/answer.h"

#include <fmt/core.h>

#include <array>
#include <bit>

#include "base/text.h"
#include "conformance/cases/select/selection.h"
#include "conformance/firmware/numbers.h"
#include "conformance/firmware/runner/lockstep_wire.h"
#include "conformance/targets/protocol/conversation.h"
#include "conformance/targets/protocol/poison.h"
#include "conformance/targets/worker/port_server.h"
#include "conformance/targets/worker/port_session.h"

namespace lockstep {
namespace {

using wire::Kind;

constexpr std::string_view kCalls[] = {"the runner", "query", "prepare", "reset", "invoke"};

// Held to the header's rules and described as a port on Linux is.
TargetInfo DescribePort(std::span<const uint32_t> says, std::span<const std::string> texts) {
  const auto text = [&](int at) { return texts[at].empty() ? nullptr : texts[at].c_str(); };
  lockstep_port port = {says[LOCKSTEP_SAYS_PORT_VERSION],
                        text(0),
                        text(1),
                        text(2),
                        text(3),
                        text(4),
                        text(5),
                        says[LOCKSTEP_SAYS_ALIGNMENT],
                        says[LOCKSTEP_SAYS_OVERREAD],
                        says[LOCKSTEP_SAYS_HIDDEN_STATE] != 0};
  port.paths = text(8);
  const auto stand_in = [](auto...) { return LOCKSTEP_ERROR; };
  if (says[LOCKSTEP_SAYS_FUNCTIONS] & 1) port.query = stand_in;
  if (says[LOCKSTEP_SAYS_FUNCTIONS] & 2) port.invoke = stand_in;
  if (says[LOCKSTEP_SAYS_FUNCTIONS] & 4) port.reset = stand_in;
  TargetInfo info = ParseGreeting(PortServer(port).Greeting()).info;
  info.identity.erase("machine");
  return info;
}

class OutcomeReader {
 public:
  OutcomeReader(const Program& program, std::span<const uint8_t> answer)
      : program_(program), answer_(answer) {
    ReadResults();
    std::array<uint32_t, sizeof report_ / sizeof(uint32_t)> numbers;
    for (uint32_t& number : numbers) number = answer_.Number();
    report_ = std::bit_cast<lockstep_report>(numbers);
    if (report_.call >= std::size(kCalls) ||
        (HasBuffer() && report_.buffer >= program.buffers.size()))
      throw InputError("it names a call or a buffer that there is not");
    cause_ = answer_.Text();
    while (!answer_.empty()) response_.AddText(Kind::Path, answer_.Text());
  }

  Outcome Read(const Case& test, bool counts_instructions, const Locator& locate) && {
    try {
      RequireCompleted(locate);
    } catch (const Refusal& refusal) {
      response_.AddText(refusal.kind, refusal.text);
    }
    if (report_.ending == LOCKSTEP_NO_ROOM) {
      return {Ending::kTooLarge, fmt::format("{}, by {} bytes or more", kTooLarge, report_.value)};
    }
    Outcome outcome = Conversation(test, {.varies_host = false}).ParseResponse(response_.Finish());
    if (report_.ending == LOCKSTEP_FAULTED) return outcome;  // that call was never measured
    outcome.cost = {report_.stack, report_.scratch, report_.persistent};
    (counts_instructions ? outcome.cost->instructions : outcome.cost->cycles) = report_.laps;
    return outcome;
  }

 private:
  void ReadResults() {
    const size_t count = program_.results.size();
    std::vector<wire::Item> items;
    for (uint32_t entry; (entry = answer_.Number()) != LOCKSTEP_END;) {
      if (items.size() == wire::kPasses * count) throw InputError("it gives too many results");
      const auto& [tensor, type, shape, size] = program_.results[items.size() % count];
      if (entry == LOCKSTEP_VALUE) {
        items.push_back({Kind::Value, tensor, type, shape, answer_.Take(size)});
      } else if (entry == LOCKSTEP_SAME && items.size() >= count) {
        items.push_back(items[items.size() - count]);
      } else if (entry == LOCKSTEP_HIDDEN) {
        items.push_back({Kind::Hidden, tensor});
      } else {
        throw InputError(fmt::format("an entry of kind {} is out of place", entry));
      }
      response_.Add(items.back());
    }
  }

  bool HasBuffer() const { return report_.buffer != LOCKSTEP_NO_BUFFER; }

  std::string Place() const {
    const Program::Buffer& buffer = program_.buffers[report_.buffer];
    const ptrdiff_t offset = static_cast<int32_t>(report_.value);
    const auto size =
        static_cast<ptrdiff_t>(report_.buffer == LOCKSTEP_PERSISTENT ? report_.persistent
                               : report_.buffer == LOCKSTEP_SCRATCH  ? report_.scratch
                                                                     : buffer.size);
    if (offset >= 0 && offset < size) return fmt::format("byte {} of {}", offset, buffer.name);
    char text[128];
    return std::string(DescribePlace(buffer.name, size, offset, text));
  }

  std::string FaultText(const Locator& locate) const {
    std::string text = cause_;
    if (HasBuffer()) {
      text += " at " + Place();
    } else if (report_.value != 0) {
      text += fmt::format(" at address {:#x}", report_.value);
    }
    text += fmt::format(", in {}", kCalls[report_.call]);
    if (report_.pc == 0) return text;
    const std::string where = locate ? locate(report_.pc) : "";
    return fmt::format("{}, at pc {:#x}{}", text, report_.pc,
                       where.empty() ? "" : " (" + where + ")");
  }

  void RequireCompleted(const Locator& locate) const {
    switch (report_.ending) {
      case LOCKSTEP_COMPLETED:
      case LOCKSTEP_NO_ROOM:
        return;
      case LOCKSTEP_RETURNED:
        return Require(static_cast<lockstep_status>(report_.value), kCalls[report_.call]);
      case LOCKSTEP_HIDES_STATE:
        throw Refusal{Kind::Declined,
                      "its state is hidden, so it can neither be written nor outlast a resize"};
      case LOCKSTEP_STRAY_WRITE:
        throw Refusal{Kind::StrayWrite,
                      "wrote to " + (HasBuffer() ? Place() : "the runner's own memory")};
      case LOCKSTEP_FAULTED:
        if (report_.call == LOCKSTEP_IN_RUNNER && cause_ == "an undefined instruction")
          throw InputError("it is built for a processor with more than this one has: " +
                           FaultText(locate));
        throw Refusal{Kind::Died, FaultText(locate)};
      case LOCKSTEP_CHANGED:
        if (!HasBuffer()) break;
        throw Refusal{Kind::InputChanged,
                      fmt::format("changed its {} {}",
                                  program_.buffers[report_.buffer].constant ? "constant" : "input",
                                  program_.buffers[report_.buffer].name)};
      default:
        break;
    }
    throw InputError("it cannot read the case");
  }

  const Program& program_;
  AnswerReader answer_;
  wire::MessageWriter response_;  // as a worker on Linux would have answered
  lockstep_report report_ = {};
  std::string cause_;
};

}  // namespace

DeviceInfo ReadGreeting(std::span<const uint8_t> answer) {
  AnswerReader reader(answer);
  std::array<uint32_t, LOCKSTEP_GREETING_NUMBERS> says = {reader.Number()};
  if (says[LOCKSTEP_SAYS_WIRE_VERSION] != LOCKSTEP_WIRE_VERSION) {
    throw InputError(fmt::format("its runner has version {}, and this Lockstep knows {}",
                                 says[LOCKSTEP_SAYS_WIRE_VERSION], LOCKSTEP_WIRE_VERSION));
  }
  for (size_t at = 1; at < says.size(); ++at) {
    says[at] = reader.Number();
    if (says[LOCKSTEP_SAYS_PORT_VERSION] == 0 && reader.empty())
      throw InputError("lockstep_get_port returned NULL: this processor cannot run the port");
  }
  std::array<std::string, 9> texts;
  for (std::string& text : std::span(texts).first(8)) text = reader.Text();
  if (!reader.empty()) texts[8] = reader.Text();  // the paths, from version 3 of the header
  const auto& [board, build_id] = std::tie(texts[6], texts[7]);

  DeviceInfo device = {DescribePort(says, texts),
                       std::min<int64_t>(says[LOCKSTEP_SAYS_ARENA], INT32_MAX),
                       says[LOCKSTEP_SAYS_GUARDS] > 0};
  TargetInfo& info = device.info;
  info.emulated = says[LOCKSTEP_SAYS_EMULATED] != 0;
  info.identity["arena"] = std::to_string(device.arena);
  info.identity[kMaxFootprintKey] = std::to_string(MaxFootprint(device.arena));
  if (!board.empty()) info.identity["board"] = Printable(board);
  if (!build_id.empty()) info.identity[kProgramKey] = Printable(build_id);
  if (info.scope)
    info.scope = Narrowed(*info.scope, "footprint<=" + info.identity[kMaxFootprintKey]);
  return device;
}

Outcome ReadOutcome(const Case& test, const Program& program, std::span<const uint8_t> answer,
                    bool counts_instructions, const Locator& locate) {
  return OutcomeReader(program, answer).Read(test, counts_instructions, locate);
}

}  // namespace lockstep
