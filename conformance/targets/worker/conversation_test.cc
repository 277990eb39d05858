#include "conformance/targets/protocol/conversation.h"

#include <gtest/gtest.h>

#include "base/error.h"
#include "conformance/targets/worker/port_server.h"
#include "models/recipe/recipe.h"
#include "reference/reference.h"

namespace lockstep {
namespace {

using wire::Item;
using wire::Kind;

Bytes MessageOf(const std::vector<Item>& items) {
  wire::MessageWriter writer;
  for (const Item& item : items) writer.Add(item);
  return writer.Finish();
}

TEST(Conversation, ResponsesThatDoNotAnswerTheRequestAreRefused) {
  const Case test = RecipeCase(ParseRecipe("add int8 a=[2] b=[2]"));
  const Conversation conversation(test);
  const int y = test.model.outputs[0];
  const Bytes two = {1, 2};
  const Item good = {Kind::Value, y, LOCKSTEP_INT8, {2}, two};
  EXPECT_EQ(conversation.ParseResponse(MessageOf({good, good})).calls.at(0).outputs[0].bytes, two);

  const std::vector<Item> responses[] = {
      {},
      {good},
      {good, good, good},
      {good, {Kind::Value, y + 1, LOCKSTEP_INT8, {2}, two}},
      {good, {Kind::Value, y, LOCKSTEP_INT8, {3}, two}},
      {good, {Kind::Value, y, LOCKSTEP_INT8, {-1, -2}, two}},
      {good, {Kind::Value, y, LOCKSTEP_INT8, {1 << 30, 1 << 30, 1 << 30}, two}},
      {good, {Kind::Value, y, static_cast<Type>(5), {2}, two}},
      {good, {Kind::Hidden, y}},
      {{Kind::Error}, good, good},
      {good, good, {Kind::Load}},
  };
  for (const auto& response : responses) {
    EXPECT_THROW(conversation.ParseResponse(MessageOf(response)), InputError)
        << "row " << &response - responses;
  }
}

TEST(Conversation, NoDamageToAResponseGetsPastTheParser) {
  const Case test = RecipeCase(ParseRecipe("lstm float b=1 t=2 i=2 c=2 calls=run,run"));
  const Conversation conversation(test);
  const Bytes response = PortServer(*reference::Port()).Respond(conversation.Request());
  ASSERT_EQ(conversation.ParseResponse(response).calls.size(), 2u);
  for (size_t at = 0; at < response.size(); ++at) {
    EXPECT_THROW(conversation.ParseResponse(Bytes(&response[0], &response[at])), InputError);
    for (const uint8_t flip : {0x01, 0x80, 0xff}) {
      Bytes damaged = response;
      damaged[at] ^= flip;
      try {
        for (const CallResult& call : conversation.ParseResponse(damaged).calls) {
          EXPECT_EQ(std::ssize(call.outputs[0].bytes),
                    call.outputs[0].size() * TypeSize(call.outputs[0].type));
        }
      } catch (const InputError&) {
      }
    }
  }
}

TEST(Conversation, AWorkersTextIsBoundedAndPrintable) {
  wire::MessageWriter greeting;
  greeting.AddText(Kind::Property, "chip=\x1b[2J" + std::string(1 << 20, 'x'));
  greeting.AddText(Kind::Property, "scope=add;\r\nrnn");
  const TargetInfo info = ParseGreeting(greeting.Finish()).info;
  EXPECT_TRUE(info.identity.at("chip").starts_with("\\x1b[2Jxxx"));
  EXPECT_LT(info.identity.at("chip").size(), 5000u);
  EXPECT_EQ(info.scope, "add;  rnn");
}

}  // namespace
}  // namespace lockstep
