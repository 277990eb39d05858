#include "conformance/firmware/link.h"

#include <algorithm>
#include <chrono>
#include <cstdlib>

#include "base/error.h"
#include "base/text.h"
#include "conformance/firmware/runner/lockstep_wire.h"

namespace lockstep {
namespace {

constexpr double kLatency = 0.03;  // a USB adapter may hold bytes back for 16 ms
constexpr double kLeastPatience = 0.002, kMostPatience = 2, kSecondsBetweenStops = 0.1;
constexpr int kQuickTries = 32;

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

double Link::UsualPatience() const {
  return kLatency + 3 * LOCKSTEP_PAYLOAD_BYTES * line_.seconds_per_byte;
}

// A lost frame and a busy device look alike. The first tries come as quickly as answers do on this
// line, so that a loss costs little. Then the wait grows, but only for this frame.
std::optional<Frame> Link::Exchange(const Frame& frame, double seconds, Answer& answer) {
  const Bytes encoded = Encode(frame);
  patience_ = std::clamp(patience_, line_.loses_bytes ? kLeastPatience : kLatency, UsualPatience());
  const double start = Now(),
               most = std::max(std::min(kMostPatience, seconds / 16), UsualPatience());
  double deadline = start + seconds + UsualPatience(), wait = patience_;
  std::span<const uint8_t> unsent;
  int times = 0;
  for (double again = start; Now() < deadline;) {
    if (stop_ && stop_()) throw Stopped();
    if (Now() >= again) {
      if (++times > (line_.loses_bytes ? kQuickTries : 1)) wait = std::min(1.5 * wait, most);
      again = Now() + wait;
      if (unsent.empty()) unsent = encoded;
    }
    Bytes input;
    const Line::State state =
        line_.Transfer(unsent, input, std::min(again - Now(), kSecondsBetweenStops));
    if (state == Line::State::kGone) {
      if (stop_ && stop_()) throw Stopped();
      answer.end = End::kClosed;
      return std::nullopt;
    }
    if (state == Line::State::kBack)
      again = 0, unsent = {}, deadline = std::max(deadline, Now() + kMostPatience);
    for (Frame& reply : reader_.Read(input)) {
      if (reply.kind == LOCKSTEP_FRESH && frame.kind != LOCKSTEP_HELLO) {
        answer.end = End::kRestarted;
        return std::nullopt;
      }
      if (reply.kind == LOCKSTEP_FRESH) again = 0;
      if (reply.kind == LOCKSTEP_FRESH) continue;
      if (reply.serial != frame.serial) {
        patience_ *= 1.5;  // an earlier frame was sent again for nothing
        continue;
      }
      if (times == 1) patience_ = std::max(0.9 * patience_, 2 * (Now() - start));
      answer.traffic += encoded.size() + Encode(reply).size();
      return std::move(reply);
    }
  }
  answer.end = End::kSilent;
  return std::nullopt;
}

}  // namespace lockstep
