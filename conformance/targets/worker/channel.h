// A worker's transport: the host's streams, moved to where a kernel's reads and prints do not
// reach.
#pragma once

#include "base/array.h"

namespace lockstep {

class Channel {
 public:
  // Takes over stdin and stdout. Throws InputError if either is a terminal.
  Channel();

  // Both are false once the host is gone.
  bool Receive(Bytes& message) const;
  bool Send(const Bytes& message) const;

 private:
  int input_, output_;
};

}  // namespace lockstep
