#include "base/redaction.h"

#include <gtest/gtest.h>

namespace lockstep {
namespace {

TEST(RedactedCommand, HidesEveryValueHoweverItIsQuoted) {
  const std::pair<const char*, const char*> rows[] = {
      {"./worker --jobs 2", "./worker --jobs 2"},
      {"A=x B_2=y ./w", R"(A="${A?}" B_2="${B_2?}" ./w)"},
      {"A= ./w", "A= ./w"},
      {R"(A='x y' B="x \" y" C=x\ y ./w)", R"(A="${A?}" B="${B?}" C="${C?}" ./w)"},
      {"A=$(cat 'a) b') B=`cat a` ./w", R"(A="${A?}" B="${B?}" ./w)"},
      {"export A=x;./w", R"(export A="${A?}";./w)"},
      {R"(env "A=x y" ./w)", R"(env "A=""${A?}" ./w)"},
      {"ssh board 'cd /; A=x B=y ./w' 2>&1", R"(ssh board 'cd /; A='"${A?}" 2>&1)"},
      {"./w --api-key=x --env=A=x", R"(./w --api-key="${key?}" --env="${env?}")"},
      {"A=sesame ./w sesame", R"(A="${A?}" ./w ${A})"},
      {"A='x y", R"(A="${A?}")"}};
  for (const auto& [command, shown] : rows) {
    EXPECT_EQ(RedactedCommand(command).text(), shown);
    EXPECT_EQ(RedactedCommand(shown).text(), shown);
  }
}

TEST(RedactedCommand, ScrubsWhatTheCommandPrints) {
  const RedactedCommand command("N=1 KEY='open sesame' ssh board 'PIN=123456 ./w'");
  EXPECT_EQ(command.Scrubbed("1 bad key: open sesame, 123456"), "1 bad key: ${KEY}, ${PIN}");
}

TEST(WithoutFolders, KeepsLastNamesAndOtherSlashes) {
  EXPECT_EQ(
      WithoutFolders(R"(File "/home/a/b.py", -I/opt/inc dir=~/x/y port:../z.so ./w src/k.c:7)"),
      R"(File "b.py", -Iinc dir=y port:z.so w k.c:7)");
  const char* const plain = "AVX2/FMA, 1 / 2, sum/tie and https://example.org/a";
  EXPECT_EQ(WithoutFolders(plain), plain);
}

}  // namespace
}  // namespace lockstep
