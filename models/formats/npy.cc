#include "models/formats/npy.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <string_view>

#include "base/error.h"
#include "base/files.h"
#include "models/ops/size_limits.h"

namespace lockstep {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr int kMaxHeaderBytes = 1 << 16;
constexpr int kAlignment = 64;
constexpr std::pair<Type, std::string_view> kCodes[] = {
    {LOCKSTEP_FLOAT32, "f4"}, {LOCKSTEP_FLOAT16, "f2"}, {LOCKSTEP_INT8, "i1"},
    {LOCKSTEP_UINT8, "u1"},   {LOCKSTEP_INT16, "i2"},   {LOCKSTEP_INT32, "i4"},
    {LOCKSTEP_INT64, "i8"},   {kFloat64, "f8"},         {kBool, "b1"},
    {kUint16, "u2"},          {kUint32, "u4"},          {kUint64, "u8"}};

// Reads the Python literal {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }.
class Header {
 public:
  explicit Header(std::string_view text) : rest_(text) {
    Expect("{");
    while (!Skip("}")) {
      const std::string_view key = Quoted();
      Expect(":");
      if (key == "descr" && !description) {
        description = Quoted();
      } else if (key == "fortran_order" && !column_major) {
        column_major = Skip("True");
        if (!*column_major) Expect("False");
      } else if (key == "shape" && !shape) {
        shape = Tuple();
      } else {
        Fail();
      }
      if (!Skip(",") && !rest_.starts_with('}')) Fail();
    }
    Skip("");
    if (!rest_.empty() || !description || !column_major || !shape) Fail();
  }

  std::optional<std::string_view> description;
  std::optional<bool> column_major;
  std::optional<Shape> shape;

 private:
  [[noreturn]] static void Fail() {
    throw InputError("the .npy header is damaged, or does not describe a plain array");
  }

  bool Skip(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void Expect(std::string_view token) {
    if (!Skip(token)) Fail();
  }

  std::string_view Quoted() {
    const char quote = Skip("'") ? '\'' : (Expect("\""), '"');
    const size_t end = rest_.find(quote);
    if (end == std::string_view::npos) Fail();
    const std::string_view text = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return text;
  }

  Shape Tuple() {
    Shape sizes;
    int64_t extent = 1;
    Expect("(");
    while (!Skip(")")) {
      uint64_t size = 0;
      const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), size);
      if (error != std::errc()) Fail();
      rest_.remove_prefix(end - rest_.data());
      extent *= std::clamp<uint64_t>(size, 1, kMaxTensorElements + 1);
      if (extent > kMaxTensorElements || sizes.size() == kMaxRank) {
        throw InputError(fmt::format("the array is past the limit of rank {} or {} elements",
                                     kMaxRank, kMaxTensorElements));
      }
      sizes.push_back(static_cast<int32_t>(size));
      if (!Skip(",") && !rest_.starts_with(')')) Fail();
    }
    return sizes;
  }

  std::string_view rest_;
};

Type TypeOf(std::string_view description) {
  if (description.size() == 3 &&
      std::string_view("<>|=").find(description[0]) != description.npos) {
    for (const auto& [type, code] : kCodes) {
      if (description.ends_with(code)) return type;
    }
  }
  throw InputError(
      fmt::format("the array has the type '{}', but must hold real numbers of at most 64 bits",
                  description.substr(0, 16)));
}

// In `data` the first axis runs fastest.
void CopyColumnMajor(const uint8_t* data, Array& array) {
  const int size = NpyTypeSize(array.type);
  const int64_t count = array.size();
  for (int64_t from = 0; from < count; ++from) {
    int64_t to = 0, rest = from;
    for (const int32_t length : array.shape) {
      to = to * length + rest % length;
      rest /= length;
    }
    std::copy_n(data + from * size, size, &array.bytes[to * size]);
  }
}

}  // namespace

std::string_view NpyCode(Type type) {
  const auto* entry = std::ranges::find(kCodes, type, &std::pair<Type, std::string_view>::first);
  return entry == std::end(kCodes) ? "" : entry->second;
}

Bytes EncodeNpy(const Array& array) {
  const std::string_view code = NpyCode(array.type);
  if (code.empty()) throw InputError("cannot save an array of " + TypeName(array.type));
  std::string sizes;
  for (const int32_t size : array.shape) sizes += fmt::format("{}, ", size);
  if (!sizes.empty()) sizes.resize(sizes.size() - (array.shape.size() == 1 ? 1 : 2));
  std::string header = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}), }}",
                                   NpyTypeSize(array.type) == 1 ? '|' : '<', code, sizes);
  const size_t used = kMagic.size() + 4 + header.size() + 1;
  header.append(-used % kAlignment, ' ').push_back('\n');

  Bytes file(kMagic.begin(), kMagic.end());
  file.insert(file.end(), {1, 0, static_cast<uint8_t>(header.size()),
                           static_cast<uint8_t>(header.size() >> 8)});
  file.insert(file.end(), header.begin(), header.end());
  file.insert(file.end(), array.bytes.begin(), array.bytes.end());
  return file;
}

Array DecodeAnyNpy(std::span<const uint8_t> file) {
  const std::string_view text(reinterpret_cast<const char*>(file.data()), file.size());
  if (text.empty()) throw InputError("the file is empty");
  if (!text.starts_with(kMagic)) throw InputError("not a .npy file");
  if (file.size() < 12) throw InputError("the file is truncated");
  const int version = file[6];
  if (version < 1 || version > 3) throw InputError(fmt::format("unknown .npy version {}", version));
  const size_t start = version == 1 ? 10 : 12;
  size_t length = 0;
  for (size_t i = start; i > 8; --i) length = length << 8 | file[i - 1];
  if (length > kMaxHeaderBytes) throw InputError("the .npy header is past the limit of 64 KiB");
  if (length > file.size() - start) throw InputError("the file is truncated");

  const Header header(text.substr(start, length));
  const Type type = TypeOf(*header.description);
  const int size = NpyTypeSize(type);
  const std::span<const uint8_t> data = file.subspan(start + length);
  if (const int64_t needed = ElementCount(*header.shape) * size; std::ssize(data) != needed) {
    throw InputError(fmt::format("the file {}: it has {} bytes of data, but {}{} needs {}",
                                 std::ssize(data) < needed ? "is truncated" : "is too long",
                                 data.size(), TypeName(type), ShapeText(*header.shape), needed));
  }
  Array array = {type, *header.shape, Bytes(data.begin(), data.end())};
  if (*header.column_major) CopyColumnMajor(data.data(), array);
  if (header.description->starts_with('>')) {
    for (auto element = array.bytes.begin(); element != array.bytes.end(); element += size) {
      std::reverse(element, element + size);
    }
  }
  return array;
}

Array DecodeNpy(std::span<const uint8_t> file) {
  Array array = DecodeAnyNpy(file);
  if (TypeSize(array.type) == 0)
    throw InputError(
        fmt::format("the array is {}, which none of our operators takes", TypeName(array.type)));
  return array;
}

void WriteNpy(const std::string& path, const Array& array) { WriteFile(path, EncodeNpy(array)); }

Array ReadNpy(const std::string& path) {
  const MappedFile file(path, kMaxFileBytes);
  try {
    return DecodeNpy(file.bytes());
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path, error.what()));
  }
}

}  // namespace lockstep
