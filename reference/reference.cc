#include "reference/reference.h"

#include "models/ops/mode.h"
#include "models/ops/view.h"
#include "reference/kernels.h"

namespace lockstep::reference {
namespace {

void InvokePart(const lockstep_op& op, const Arithmetic& arithmetic, Situations& seen,
                Trace& trace) {
  trace.BeginPart(op.direction.backward);
  switch (FamilyOf(op.mode)) {
    case Family::kAdd:
      return Add(op, arithmetic, seen, trace);
    case Family::kRnn:
      return Rnn(op, arithmetic, seen, trace);
    case Family::kLstm:
      if (!IsQuantized(op.mode)) return FloatLstm(op, arithmetic, seen, trace);
      return (UsesMicroLstm(op, arithmetic) ? MicroLstm : IntegerLstm)(op, arithmetic, seen, trace);
  }
}

}  // namespace

void Invoke(const lockstep_op& op, const Arithmetic& arithmetic, Situations& seen, Trace& trace) {
  for (const lockstep_op& part : PartsOf(op)) InvokePart(part, arithmetic, seen, trace);
}

const lockstep_port* Port() {
  static constexpr lockstep_port kPort = {
      .version = LOCKSTEP_PORT_VERSION,
      .name = "reference",
      .chip = "any",
      .compiler = __VERSION__,
      .scope = kEveryOperator,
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
