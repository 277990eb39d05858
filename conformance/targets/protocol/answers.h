// What the responses to a case and to a whole model have in common.
#pragma once

#include <optional>
#include <string>

#include "base/error.h"
#include "conformance/targets/protocol/ending.h"
#include "conformance/targets/protocol/message.h"

namespace lockstep::wire {

// Printable, and of a bounded length.
std::string SafeText(std::string_view text, bool keep_newlines = false);

InputError Unexpected(const Item& item);

// If it is a refusal.
std::optional<Ending> EndingOf(Kind kind);

// Throws InputError.
void RequireWholeTensor(const Item& value);

}  // namespace lockstep::wire
