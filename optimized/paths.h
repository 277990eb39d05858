// The labels that an invocation reports, one for each way of cutting up the work.
#pragma once

namespace lockstep::optimized::path {

inline constexpr const char* kEmpty = "empty";

inline constexpr const char* kFlat = "flat";
inline constexpr const char* kByRows = "broadcast by rows";
inline constexpr const char* kByBlocks = "broadcast by blocks";

inline constexpr const char* kByChannels = "by channels";
inline constexpr const char* kOneChunk = "one chunk";
inline constexpr const char* kStepChunks = "steps in chunks";
inline constexpr const char* kBatchBlocks = "batch in blocks";

}  // namespace lockstep::optimized::path
