// The worker's half of the protocol. It knows neither how messages travel nor what runs the model.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "conformance/targets/worker/guarded_memory.h"
#include "conformance/targets/worker/second_thread.h"
#include "conformance/targets/worker/session.h"

namespace lockstep {

class Server {
 public:
  virtual ~Server() = default;

  // `program` is the path of the worker, if there is one.
  Bytes Greeting(const std::string& program = "") const;
  // Throws InputError if the request is not a message, and std::bad_alloc or std::system_error if
  // the worker itself lacks memory or a thread.
  Bytes Respond(wire::ByteView request);

  const BufferPool& pool() const { return pool_; }

 protected:
  struct Description {
    std::map<std::string, std::string> properties;
    bool runs_in_place = false;
    bool varies_host = false;
    bool runs_graphs = false;
  };

  virtual Description Describe() const = 0;
  // Called for each pass of a request, in order, and likewise for its decoy. The session of the
  // first pass is gone by the second.
  virtual std::unique_ptr<Session> Load(wire::ByteView file, const SessionOptions& options) = 0;
  // The commands start with Kind::Graph.
  virtual void RunGraph(std::span<const wire::Item> /*commands*/,
                        wire::MessageWriter& /*response*/) {
    throw Refusal{wire::Kind::Declined, kNoGraphs};
  }

  BufferPool pool_;

 private:
  struct Request;
  void Run(const Request& request, wire::MessageWriter& response);
  void RunPass(const Request& request, int pass, wire::MessageWriter& response);

  SecondThread second_thread_;
};

}  // namespace lockstep
