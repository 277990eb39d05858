#include "conformance/targets/protocol/graph_job.h"

#include "base/error.h"
#include "conformance/targets/protocol/answers.h"

namespace lockstep {

Bytes GraphRequest(const GraphJob& job, bool renew) {
  using wire::Kind;
  wire::MessageWriter request;
  if (renew) request.Add({Kind::Renew});
  request.Add({.kind = Kind::Graph, .bytes = job.file});
  for (const int output : job.outputs) request.Add({Kind::Read, output});
  for (const Feed& feed : job.stream.feeds) {
    if (feed.carried_from != kAbsent)
      request.Add({.kind = Kind::Carry, .number = feed.tensor, .shape = {feed.carried_from}});
  }
  for (int frame = 0; frame < job.stream.frames; ++frame) {
    const bool resets = job.stream.resets.contains(frame);
    if (resets) request.Add({Kind::Reset});
    for (const Feed& feed : job.stream.feeds) {
      if (frame >= std::ssize(feed.values) && !resets) continue;
      const Array& value = *feed.At(frame);
      request.Add({Kind::Write, feed.tensor, value.type, value.shape, value.bytes});
    }
    request.Add({Kind::Invoke});
  }
  return request.Finish();
}

GraphOutcome ParseGraphResponse(const GraphJob& job, std::span<const uint8_t> message) {
  using wire::Kind;
  GraphOutcome outcome;
  outcome.frames.resize(job.stream.frames);
  const size_t count = job.outputs.size();
  size_t values = 0;
  for (const wire::Item& item : wire::ParseMessage(message)) {
    if (const std::optional<Ending> ending = wire::EndingOf(item.kind))
      return {*ending, wire::SafeText(item.text(), /*keep_newlines=*/true)};
    if (item.kind == Kind::Path) {
      outcome.delegation = {wire::SafeText(item.text())};
    } else if (item.kind == Kind::Delegated && outcome.delegation) {
      outcome.delegation->tensors.insert(item.number);
    } else if (item.kind == Kind::Value && values < count * job.stream.frames &&
               item.number == job.outputs[values % count]) {
      wire::RequireWholeTensor(item);
      outcome.frames[values++ / count].push_back(
          Shared({item.type, item.shape, Bytes(item.bytes.begin(), item.bytes.end())}));
    } else {
      throw wire::Unexpected(item);
    }
  }
  if (values != count * job.stream.frames) throw InputError("a response lacks outputs");
  return outcome;
}

}  // namespace lockstep
