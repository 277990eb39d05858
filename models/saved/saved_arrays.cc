#include "models/saved/saved_arrays.h"

#include <fmt/core.h>
#include <minizip/unzip.h>

#include <memory>
#include <set>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "models/formats/npy.h"
#include "models/ops/size_limits.h"

namespace lockstep {
namespace {

constexpr std::string_view kExtension = ".npy";
constexpr size_t kMaxEntries = 1 << 13;  // every output and state of a case
constexpr uint64_t kMaxEntryBytes =
    kMaxTensorElements * sizeof(double) + (1 << 17);  // and a header

using Archive = std::unique_ptr<void, decltype(&unzClose)>;

void Require(bool success) {
  if (!success) throw InputError("the .npz archive is truncated or damaged");
}

Archive Open(const std::string& path) {
  Archive archive(unzOpen64(path.c_str()), unzClose);
  Require(archive != nullptr);
  return archive;
}

std::vector<std::string> NamesIn(const std::string& path) {
  const Archive archive = Open(path);
  unz_global_info64 whole;
  Require(unzGetGlobalInfo64(archive.get(), &whole) == UNZ_OK);
  if (whole.number_entry > kMaxEntries)
    throw InputError(fmt::format("the archive is past the limit of {} arrays", kMaxEntries));
  std::vector<std::string> names;
  for (uint64_t entry = 0; entry < whole.number_entry; ++entry) {
    char text[256] = {};
    Require((entry == 0 || unzGoToNextFile(archive.get()) == UNZ_OK) &&
            unzGetCurrentFileInfo64(archive.get(), nullptr, text, sizeof(text) - 1, nullptr, 0,
                                    nullptr, 0) == UNZ_OK);
    if (const std::string_view name = text; name.ends_with(kExtension) && name != kExtension)
      names.emplace_back(name.substr(0, name.size() - kExtension.size()));
  }
  if (names.empty()) throw InputError("the archive holds no .npy file");
  if (std::set(names.begin(), names.end()).size() < names.size())
    throw InputError("the archive holds two arrays of one name");
  return names;
}

Bytes Unpack(const std::string& path, const std::string& name) {
  const Archive archive = Open(path);
  unz_file_info64 info;
  Require(
      unzLocateFile(archive.get(), (name + kExtension.data()).c_str(), /*with case*/ 1) == UNZ_OK &&
      unzGetCurrentFileInfo64(archive.get(), &info, nullptr, 0, nullptr, 0, nullptr, 0) == UNZ_OK);
  if (info.uncompressed_size > kMaxEntryBytes)
    throw InputError(fmt::format("it unpacks to {} bytes, past the limit of {} MiB",
                                 info.uncompressed_size, kMaxEntryBytes >> 20));
  Bytes bytes(info.uncompressed_size);
  // Closing checks the CRC.
  Require(unzOpenCurrentFile(archive.get()) == UNZ_OK &&
          unzReadCurrentFile(archive.get(), bytes.data(), bytes.size()) == std::ssize(bytes) &&
          unzCloseCurrentFile(archive.get()) == UNZ_OK);
  return bytes;
}

}  // namespace

std::string SavedArray::Label() const {
  return name.empty() ? path : fmt::format("{}[{}]", path, Printable(name));
}

Array SavedArray::Read() const {
  const MappedFile file(path, kMaxFileBytes);
  try {
    return name.empty() ? DecodeAnyNpy(file.bytes()) : DecodeAnyNpy(Unpack(path, name));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", Label(), error.what()));
  }
}

std::vector<SavedArray> SavedArrays(const std::string& path) {
  const MappedFile file(path, kMaxFileBytes);
  const std::span<const uint8_t> bytes = file.bytes();
  if (bytes.size() < 2 || bytes[0] != 'P' || bytes[1] != 'K') return {{path}};
  std::vector<SavedArray> arrays;
  try {
    for (std::string& name : NamesIn(path)) arrays.push_back({path, std::move(name)});
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path, error.what()));
  }
  return arrays;
}

}  // namespace lockstep
