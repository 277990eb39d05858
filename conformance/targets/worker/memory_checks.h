// What a session looks for after each call. Both checks throw a Refusal that names the buffer.
#pragma once

#include "conformance/targets/worker/guarded_memory.h"
#include "conformance/targets/worker/session.h"

namespace lockstep {

// For the surroundings of a buffer that a kernel writes, or only reads.
uint32_t CanaryFor(bool written, int pass);

void CheckCanaries(const GuardedBuffer& buffer);
void CheckUnchanged(wire::ByteView now, wire::ByteView before, const Model& model, int tensor);

}  // namespace lockstep
