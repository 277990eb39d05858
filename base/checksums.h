// A folder lists the files that Lockstep wrote there, so that it is replaced only while it holds
// nothing else, and nothing that was changed since.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace lockstep {

// SHA-256 by the path within the folder. An empty one stands for any content.
using Checksums = std::multimap<std::string, std::string>;

// Of every file in and below the folder.
Checksums ChecksumsOf(const std::string& dir);

// A file as sha256sum writes it. Another kind of line is listed under its own text.
Checksums ParseChecksums(std::string_view text);

// Such as "it already holds notes.txt", for the first file that is not as listed, or else nothing.
// The entry `except` is passed over.
std::string FindForeignFile(const std::string& dir, const Checksums& ours,
                            const std::string& except = "");

}  // namespace lockstep
