// Keeping other people's text from acting as anything but text.
#pragma once

#include <string>
#include <string_view>

namespace lockstep {

// Control characters (but for newlines, if kept), direction overrides and bytes that are not
// UTF-8 become \xNN. The result is safe in a terminal, and valid in XML and JSON.
std::string Printable(std::string_view text, bool keep_newlines = false);

// With `to` for each `from`, which is not empty.
std::string Replaced(std::string_view text, std::string_view from, std::string_view to);

// One printable word that a shell turns back into exactly this text.
std::string ShellQuote(std::string_view text);

// Prints a line on stderr, made printable. If stderr is full or closed, the run goes on without.
void Say(std::string_view text);

}  // namespace lockstep
