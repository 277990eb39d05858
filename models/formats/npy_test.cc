#include "models/formats/npy.h"

#include <gtest/gtest.h>

#include <filesystem>

#include "base/files.h"
#include "base/testing.h"

namespace lockstep {
namespace {

Bytes Npy(const std::string& header, const Bytes& data) {
  Bytes file = {0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, static_cast<uint8_t>(header.size()), 0};
  file.insert(file.end(), header.begin(), header.end());
  file.insert(file.end(), data.begin(), data.end());
  return file;
}

Bytes Npy(const std::string& type, const std::string& shape, const Bytes& data,
          const std::string& order = "False") {
  return Npy(
      "{'descr': '" + type + "', 'fortran_order': " + order + ", 'shape': " + shape + ", }\n",
      data);
}

TEST(Npy, WritesWhatNumpyWrites) {
  std::string header = "{'descr': '<i2', 'fortran_order': False, 'shape': (2,), }";
  header.resize(117, ' ');
  EXPECT_EQ(EncodeNpy({LOCKSTEP_INT16, {2}, {1, 0, 2, 0}}), Npy(header + "\n", {1, 0, 2, 0}));
}

TEST(Npy, RoundTrips) {
  for (const Type type : {LOCKSTEP_FLOAT32, LOCKSTEP_FLOAT16, LOCKSTEP_INT8, LOCKSTEP_UINT8,
                          LOCKSTEP_INT16, LOCKSTEP_INT32, LOCKSTEP_INT64}) {
    for (const Shape& shape : {Shape{}, {3}, {2, 0}, {1, 2, 1, 2, 1, 2, 1, 2}}) {
      Array array = Array::Zeros(type, shape);
      for (int i = 0; i < array.size(); ++i) array.Set(i, i + 1);
      EXPECT_EQ(DecodeNpy(EncodeNpy(array)), array);
    }
  }
}

TEST(Npy, ReadsOtherOrders) {
  EXPECT_EQ(DecodeNpy(Npy("|u1", "(2, 3)", {1, 4, 2, 5, 3, 6}, "True")),
            (Array{LOCKSTEP_UINT8, {2, 3}, {1, 2, 3, 4, 5, 6}}));
  EXPECT_EQ(DecodeNpy(Npy(">i2", "()", {1, 2})).GetInteger(0), 258);
  EXPECT_EQ(DecodeNpy(Npy(R"({"shape":(1,),"fortran_order":False,"descr":"<i1"})", {7})).Get(0), 7);
}

TEST(Npy, NamesTheCause) {
  const std::pair<Bytes, const char*> rows[] = {
      {{}, "empty"},
      {Bytes(20, 'x'), "not a .npy file"},
      {Npy("<f8", "()", Bytes(8)), "float64"},
      {Npy("|O", "()", {}), "'|O'"},
      {Npy("<f4", "(2,)", Bytes(7)), "truncated"},
      {Npy("<f4", "(2,)", Bytes(9)), "too long"},
      {Npy("<f4", "(-1,)", {}), "header"},
      {Npy("<f4", "(2 2)", {}), "header"},
      {Npy("<f4", "(99999999999, 0)", {}), "limit"},
      {Npy("<f4", "(1,1,1,1,1,1,1,1,1)", Bytes(4)), "limit"},
      {Npy("{'descr': '<f4'}", {}), "header"},
  };
  for (const auto& [bytes, cause] : rows) EXPECT_TRUE(Refuses([&] { DecodeNpy(bytes); }, cause));
  const Bytes whole = EncodeNpy(Array::Zeros(LOCKSTEP_INT8, {2}));
  for (size_t size = 0; size < whole.size(); ++size) {
    EXPECT_THROW(DecodeNpy(Bytes(whole.begin(), whole.begin() + size)), InputError);
  }
}

TEST(Files, ReplacesThroughLinksAndReportsErrors) {
  const std::string file = testing::TempDir() + "file", link = testing::TempDir() + "link";
  WriteFile(file, "old");
  std::filesystem::create_symlink(file, link);
  WriteFile(link, "\xef\xbb\xbfnew");
  EXPECT_EQ(ReadTextFile(file, 6), "new");
  EXPECT_TRUE(Refuses([&] { ReadFile(file, 5); }, "6 bytes; the limit is 5"));
  EXPECT_TRUE(Refuses([&] { WriteFile(file + "/below", "x"); }, "Not a directory"));
  EXPECT_TRUE(Refuses([&] { WriteFile("/dev/full", "x"); }, "No space left"));
}

}  // namespace
}  // namespace lockstep
