#include "reference/reference.h"

#include "models/ops/mode.h"
#include "reference/kernels.h"

namespace lockstep::reference {

void Invoke(const lockstep_op& op, const Arithmetic& arithmetic, Situations& seen) {
  switch (OpOf(op.mode)) {
    case Op::kAdd:
      return Add(op, arithmetic, seen);
    case Op::kRnn:
      return Rnn(op, seen);
    case Op::kLstm:
      if (!IsQuantized(op.mode)) return FloatLstm(op, seen);
      return (UsesMicroLstm(op, arithmetic) ? MicroLstm : IntegerLstm)(op, arithmetic, seen);
  }
}

const lockstep_port* Port() {
  static constexpr lockstep_port kPort = {
      .version = LOCKSTEP_PORT_VERSION,
      .name = "reference",
      .chip = "any",
      .compiler = __VERSION__,
      .scope = "add; rnn; lstm",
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
