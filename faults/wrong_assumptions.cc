// Faults in what a kernel assumes of its caller: that it is alone, and where its buffers lie.
#include <optional>

#include "faults/kernels.h"

namespace lockstep::faults {
namespace {

struct Scales {
  float a, b, y;
};

// A plain static in a real port. The self-test runs a port on each of its threads.
thread_local std::optional<Scales> last_prepared;

bool Touch(const lockstep_tensor& first, const lockstep_tensor& second) {
  const auto end = [](const lockstep_tensor& of) { return std::to_address(BytesOf(of).end()); };
  return end(first) == second.data || end(second) == first.data;
}

void TakeNeighbourForOutput(lockstep_add& add) {
  for (lockstep_tensor* operand : {&add.a, &add.b}) {
    if (operand->count != add.y.count || !Touch(*operand, add.y)) continue;
    operand->data = add.y.data;
    return;
  }
}

void ShareBiasesWithWeights(lockstep_lstm& lstm) {
  for (int later = lstm.cifg; later < 4; ++later) {
    for (int earlier = lstm.cifg; earlier < later; ++earlier) {
      if (lstm.gates[later].w.data != lstm.gates[earlier].w.data) continue;
      lstm.gates[later].bias = lstm.gates[earlier].bias;
    }
  }
}

}  // namespace

void NotePrepare(const lockstep_op& op, Bug bug) {
  const auto& [a, b, y] = op.add;
  if (bug("scales-of-last-prepare")) last_prepared = Scales{a.scale, b.scale, y.scale};
}

void AssumeWrongly(Invocation& call) {
  lockstep_add& add = call.op.add;
  if (call.bug("scales-of-last-prepare") && last_prepared) {
    add.a.scale = last_prepared->a;
    add.b.scale = last_prepared->b;
    add.y.scale = last_prepared->y;
  }
  if (call.bug("neighbour-taken-for-in-place")) TakeNeighbourForOutput(add);
  if (call.bug("packed-gate-found-by-address")) ShareBiasesWithWeights(call.op.lstm);
}

}  // namespace lockstep::faults
