#include "conformance/report/wording.h"

#include <gtest/gtest.h>

namespace lockstep {
namespace {

TEST(ShortFunctionName, KeepsWhatTellsKernelsApart) {
  EXPECT_EQ(ShortFunctionName("fast_rnn"), "fast_rnn");
  EXPECT_EQ(ShortFunctionName("tflite::reference_ops::Add(float const*, void (*)(int))"),
            "reference_ops::Add");
  EXPECT_EQ(ShortFunctionName("void a::b::(anonymous namespace)::Tile<a::b::Dot, (a::Op)2>(int)"),
            "void b::Tile<b::Dot, 2>");
  EXPECT_EQ(ShortFunctionName("a::b::Kernel<float>::Rows::Run(int) const"),
            "b::Kernel<float>::Rows::Run const");
}

}  // namespace
}  // namespace lockstep
