#include "conformance/targets/worker/decoy.h"

namespace lockstep {

Decoy::Decoy(const std::function<std::unique_ptr<Session>()>& load,
             const std::vector<const wire::Item*>& writes) {
  Try([&] {
    session_ = load();
    for (const wire::Item* value : writes) session_->Write(*value);
    session_->Invoke();
  });
}

const char* Decoy::InvokeBeside(Session& other, SecondThread* thread) {
  Try([&] {
    if (session_ && ++calls_ % 3 == 2) session_->Reset();
    if (session_) session_->Invoke();
  });
  if (!session_ || !thread) return other.Invoke();

  const char* path = nullptr;
  thread->Repeat([&] { session_->InvokeAgain(); }, [&] { path = other.Invoke(); });
  return path;
}

void Decoy::Try(const std::function<void()>& calls) try { calls(); } catch (Refusal& refusal) {
  session_.reset();
  if (refusal.kind == wire::Kind::Declined || refusal.kind == wire::Kind::Error) return;
  refusal.text = "in the other operator, " + refusal.text;
  throw;
}

}  // namespace lockstep
