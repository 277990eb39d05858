#include "reference/reference.h"

#include "models/ops/mode.h"
#include "models/ops/view.h"
#include "reference/kernels.h"

namespace lockstep::reference {
namespace {

void Recurrent(const lockstep_op& op, const Arithmetic& arithmetic, Situations& seen,
               Trace& trace) {
  if (IsRnn(op.mode)) return Rnn(op, arithmetic, seen, trace);
  if (!IsQuantized(op.mode)) return FloatLstm(op, arithmetic, seen, trace);
  (UsesMicroLstm(op, arithmetic) ? MicroLstm : IntegerLstm)(op, arithmetic, seen, trace);
}

}  // namespace

void Invoke(const lockstep_op& op, const Arithmetic& arithmetic, Situations& seen, Trace& trace) {
  for (const lockstep_op& part : PartsOf(op)) {
    trace.BeginPart(part.direction.backward);
    ForKindOf(op.mode, Binary, Unary, Dense, Recurrent)(part, arithmetic, seen, trace);
  }
}

const lockstep_port* Port() {
  static constexpr lockstep_port kPort = {
      .version = LOCKSTEP_PORT_VERSION,
      .name = "reference",
      .chip = "any",
      .compiler = __VERSION__,
      .scope = kEveryOperator.data(),
      .query =
          [](const lockstep_op*, lockstep_sizes* sizes) {
            *sizes = {};
            return LOCKSTEP_OK;
          },
      .invoke =
          [](const lockstep_op* op, void*, void*, const char**) {
            Situations ignored;
            Invoke(*op, {}, ignored);
            return LOCKSTEP_OK;
          }};
  return &kPort;
}

}  // namespace lockstep::reference
