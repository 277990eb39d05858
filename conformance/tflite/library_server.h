// What stands behind `tflite:LIBRARY`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "conformance/targets/protocol/delegate_choice.h"
#include "conformance/targets/worker/server.h"
#include "conformance/tflite/c_api.h"
#include "conformance/tflite/delegates.h"

namespace lockstep::tflite {

class LibraryServer : public Server {
 public:
  // Throws InputError if the library or the delegate will not load.
  LibraryServer(const std::string& library, const DelegateChoice& delegate);

 protected:
  Description Describe() const override;
  std::unique_ptr<Session> Load(wire::ByteView file, const SessionOptions& options) override;
  void RunGraph(std::span<const wire::Item> commands, wire::MessageWriter& response) override;

 private:
  bool HasDefaultDelegate() const;

  const SharedLibrary library_;
  const CApi api_;
  const DelegateChoice choice_;
  std::optional<ExternalDelegate> delegate_;
  Model model_;  // of the request in hand
};

}  // namespace lockstep::tflite
