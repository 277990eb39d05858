#include "models/formats/c_array.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <numeric>

#include "base/testing.h"

namespace lockstep {
namespace {

// A header, and then every byte.
Bytes Model() {
  Bytes bytes = {0x1c, 0, 0, 0, 'T', 'F', 'L', '3'};
  bytes.resize(8 + 256);
  std::iota(bytes.begin() + 8, bytes.end(), 0);
  return bytes;
}

// In the format, {0} is a byte and {1} is the same with a sign.
std::string Spelled(std::string_view format) {
  std::string text;
  for (const int byte : Model())
    text += fmt::format(fmt::runtime(format), byte, byte < 128 ? byte : byte - 256);
  return text;
}

std::optional<Bytes> Read(const std::string& text) {
  return ModelInCArray(Bytes(text.begin(), text.end()));
}

TEST(CArray, ReadsEveryWayToSpellAByte) {
  for (const char* element :
       {"{0:#04x}, ", "{0}U,", "0{0:o},\r", "{1},", "(uint8_t){0:#x}, ", "(signed char) {1},\n",
        "static_cast<char>({0:#X}),", "std::byte{{{0}}},", "UINT8_C({0}),", "'\\x{0:x}',",
        "{0}, // it's \"{0}\n", "/* {0}, */ {0}, \\\r\n", "{0},\n#ifdef A\n#endif\n"}) {
    EXPECT_EQ(Read("std::array<char, 264> model{" + Spelled(element) + "};"), Model()) << element;
  }
  for (const char* piece : {"\\x{0:02x}", "\\{0:03o}", "\\{0:o}\" /* , */\r\n\"", "\\x{0:x}\\\r\n"})
    EXPECT_EQ(Read("const char model[] = \"" + Spelled(piece) + "\";"), Model()) << piece;
  EXPECT_EQ(
      Read(R"(m = "\034\0\0\0TFL3\n\"\\\?//'" "\0011";)"),
      (Bytes{0x1c, 0, 0, 0, 'T', 'F', 'L', '3', '\n', '"', '\\', '?', '/', '/', '\'', 1, '1'}));
}

TEST(CArray, FindsTheModelWhereverItStands) {
  const std::string list = Spelled("{0},"), array = "const char model[] = {" + list + "};";
  std::string large = "const short audio[] = {";
  for (int i = 0; i < 1 << 19; ++i) large += "12,";
  for (const std::string& text :
       {"#define MODEL {" + list + "}\n#define SIZE 264", "# define MODEL " + list + "\n7", list,
        "char quote = '\"';" + array, "const char* say = \"\\\" /*\";" + array,
        "#warning don't\nint n = 1'000;" + array, "it's no C\n" + array,
        "struct Blob b = {3, \"name\", {" + list + "}, 9};", large + "};" + array})
    EXPECT_EQ(Read(text), Model()) << text.substr(0, 40);
}

TEST(CArray, NamesTheCause) {
  const std::string start = "char m[] = {0x1c, 0, 0, 0, 'T', 'F', 'L', '3',\n";
  std::string wide;
  for (const char letter : start) wide += {letter, '\0'};
  const std::pair<std::string, const char*> rows[] = {
      {"\xff\xfe" + wide, "UTF-16"},
      {wide, "UTF-16"},
      {'\0' + wide, "UTF-16"},
      {start + "256};", "line 2 has '256'"},
      {start + "1 + 2};", "line 2 has '+'"},
      {start + "1 2};", "line 2 has '2'"},
      {start + "PAD, 1};", "line 2 has 'PAD'"},
      {R"(m = "\x1c\0\0\0TFL3\x123";)", R"(has '\x123')"},
      {"uint32_t m[] = {0x1c, 0x334c4654, 0, 0, 0, 0, 0, 0};", "has '0x334c4654'"},
      {"\nchar m[] = {1, 2, 3, 4, 5, 6, 7, 8, 9};", "of 9 bytes on line 2, has neither"},
      {"extern const char model[];", "only declares"},
      {start + "};" + start + "};", "several models"},
  };
  for (const auto& [text, cause] : rows) EXPECT_TRUE(Refuses([&] { Read(text); }, cause));
  // Whatever the text ends in, it is not read past.
  const std::string all = start + R"('\'', -1, "\x" '' /* */ #define \)";
  for (size_t size = start.size(); size <= all.size(); ++size) {
    try {
      EXPECT_GE(Read(all.substr(0, size)).value().size(), 8u);
    } catch (const InputError& error) {
      EXPECT_TRUE(std::string_view(error.what()).starts_with("line 2 has")) << error.what();
    }
  }
}

}  // namespace
}  // namespace lockstep
