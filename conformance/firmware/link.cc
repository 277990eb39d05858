#include "conformance/firmware/link.h"

#include <algorithm>
#include <chrono>
#include <cstdlib>

#include "base/error.h"
#include "base/text.h"
#include "conformance/firmware/runner/lockstep_wire.h"

namespace lockstep {
namespace {

constexpr double kLeastPatience = 0.03;  // a USB adapter may hold bytes back for 16 ms
constexpr double kMostPatience = 2, kSecondsBetweenStops = 0.1;

double Now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

Link::Answer Link::Ask(uint8_t kind, std::span<const uint8_t> program, size_t most_bytes,
                       double seconds) {
  for (Answer answer;; kind = LOCKSTEP_MORE) {
    const auto payload = program.first(std::min<size_t>(program.size(), LOCKSTEP_PAYLOAD_BYTES));
    program = program.subspan(payload.size());
    answer.all_sent = program.empty();
    const std::optional<Frame> reply =
        Exchange({kind, ++serial_, Bytes(payload.begin(), payload.end())}, seconds, answer);
    if (!reply) return answer;
    answer.bytes.insert(answer.bytes.end(), reply->payload.begin(), reply->payload.end());
    if (reply->kind == LOCKSTEP_DONE) return answer;
    if (answer.bytes.size() > most_bytes) throw InputError("an answer does not end");
    if (payload.empty() && reply->payload.empty())
      throw InputError("it asks for more than there is");
  }
}

std::string Link::TakePrints() {
  std::string prints = reader_.TakeNoise();
  prints.erase(prints.find_last_not_of(" \r\n") + 1);
  prints = Printable(prints, /*keep_newlines=*/true);
  static const bool show = std::getenv("LOCKSTEP_SHOW_PRINTS") != nullptr;
  if (show && !prints.empty()) Say(prints);
  return prints;
}

// A lost frame and a busy device look alike, so the wait grows while no answer comes, and shrinks
// again while they come in time.
std::optional<Frame> Link::Exchange(const Frame& frame, double seconds, Answer& answer) {
  const Bytes encoded = Encode(frame);
  const double on_the_line = 3 * LOCKSTEP_PAYLOAD_BYTES * line_.seconds_per_byte;
  const double start = Now(), deadline = start + seconds + on_the_line;
  const double most = std::min(kMostPatience, seconds / 16);
  std::span<const uint8_t> unsent;
  int times = 0;
  for (double again = start; Now() < deadline;) {
    if (stop_ && stop_()) throw Stopped();
    if (Now() >= again) {
      if (times++ > 0) patience_ = std::max(2 * patience_, kLeastPatience);
      patience_ = std::min(patience_, most);
      again = Now() + std::max(patience_, kLeastPatience) + on_the_line;
      if (unsent.empty()) unsent = encoded;
    }
    Bytes input;
    if (!line_.Transfer(unsent, input, std::min(again - Now(), kSecondsBetweenStops))) {
      if (stop_ && stop_()) throw Stopped();
      answer.end = End::kClosed;
      return std::nullopt;
    }
    for (Frame& reply : reader_.Read(input)) {
      if (reply.kind == LOCKSTEP_FRESH && frame.kind != LOCKSTEP_HELLO) {
        answer.end = End::kRestarted;
        return std::nullopt;
      }
      if (reply.kind == LOCKSTEP_FRESH) again = patience_ = 0;
      if (reply.kind == LOCKSTEP_FRESH || reply.serial != frame.serial) continue;
      if (times == 1) patience_ = std::max(0.9 * patience_, 3 * (Now() - start));
      answer.traffic += encoded.size() + Encode(reply).size();
      return std::move(reply);
    }
  }
  answer.end = End::kSilent;
  return std::nullopt;
}

}  // namespace lockstep
