// The second operator of a case whose host is a twin or a decoy.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "conformance/targets/worker/second_thread.h"
#include "conformance/targets/worker/session.h"

namespace lockstep {

// A port may decline it or fail on it, and then it is left out. But damage to memory or registers
// is thrown as a Refusal that names the decoy.
class Decoy {
 public:
  // Loads it, gives it its inputs, and calls it once.
  Decoy(const std::function<std::unique_ptr<Session>()>& load,
        const std::vector<const wire::Item*>& writes);

  // Calls it before the other's invocation or, if there is a thread for it, throughout.
  const char* InvokeBeside(Session& other, SecondThread* thread);

 private:
  void Try(const std::function<void()>& calls);

  std::unique_ptr<Session> session_;
  int calls_ = 0;
};

}  // namespace lockstep
