// HTTPS, the device flow and saved tokens, against a scripted server.

#include <chrono>
#include <string>
#include <vector>

#include "client/authn/proofs.h"
#include "http/https.h"
#include "tests/authn/jose_key.h"
#include "tests/authn/scripted_server.h"
#include "tests/server/site.h"
#include "tests/support/saved_text.h"

namespace nomen::test {
namespace {

using std::chrono::seconds;
using testing::ElementsAre;

std::string TokenFrom(const std::string& issuer) {
  return JoseKey("ES256", "key").Sign("ES256", R"({"sub":"7","iss":")" + issuer + R"("})");
}

TEST(HttpsTest, VerifiesTheServerAndBoundsTheAnswer) {
  ScriptedServer server;
  const std::string page = server.url() + "/page";
  server.Answer("page", "12345");
  http::Options options{.roots = Contents(server.ca_file()), .max_size = 5};
  EXPECT_EQ(AsText(Must(http::Get(page, options)).body.Expose()), "12345");

  EXPECT_TRUE(Fails(http::Get(page, {}), Code::kUnavailable, "certificate"));
  const std::string by_name = "https://localhost" + page.substr(page.rfind(':'));
  EXPECT_TRUE(Fails(http::Get(by_name, options), Code::kUnavailable, "name"));
  EXPECT_TRUE(Fails(http::Get("http" + page.substr(5), options), Code::kInvalidInput, "https://"));
  server.Answer("moved", "", "302 " + page);
  EXPECT_EQ(Must(http::Get(server.url() + "/moved", options)).status, 302);
  EXPECT_EQ(server.Count("/page"), 1U);

  options.max_size = 4;
  EXPECT_TRUE(Fails(http::Get(page, options), Code::kUnavailable, "over 4 bytes"));
  server.Hold("page");
  options.timeout = std::chrono::milliseconds(200);
  EXPECT_TRUE(Fails(http::Get(page, options), Code::kUnavailable, "time"));
}

TEST(SavedTokenTest, ReadsAsPeopleSaveIt) {
  const std::string token = TokenFrom("https://login.example.com");
  for (const std::string& text :
       {token, "Bearer " + token, "authorization: bearer " + token, '"' + token + '"',
        token.substr(0, 60) + "\n  " + token.substr(60),
        "{\n  \"access_token\": \"a\",\n  \"id_token\": \"" + token + "\"\n}"}) {
    for (const auto& [form, saved] : SavedForms(text + "\n")) {
      const authn::Token read = Must(authn::ReadSavedToken(AsBytes(saved)));
      EXPECT_EQ(AsText(read.text.Expose()), token) << form;
      EXPECT_EQ(read.subject, "7");
    }
  }
  const std::string two_lines = token + "\nSECRET." + token;
  for (const std::string& text :
       {std::string("\n"), std::string("SECRET"), std::string("SECRET.SECRET.SECRET"),
        std::string(R"({"access_token":"SECRET"})"), two_lines}) {
    const Result<authn::Token> read = authn::ReadSavedToken(AsBytes(text));
    ASSERT_EQ(read.code(), Code::kInvalidInput) << text;
    EXPECT_THAT(read.error().message, testing::Not(testing::HasSubstr("SECRET")));
  }
}

class DeviceFlowTest : public testing::Test {
 protected:
  DeviceFlowTest() {
    const std::string& url = server_.url();
    server_.Answer("openid-configuration",
                   R"({"issuer":")" + url + R"(","device_authorization_endpoint":")" + url +
                       R"(/device","token_endpoint":")" + url + R"(/token"})");
    Grant(url + "/page");
  }

  void Grant(const std::string& page) {
    server_.Answer("device", R"({"device_code":"a&b","user_code":"AB\u001bCD","expires_in":100,)"
                             R"("interval":2,"verification_uri":")" +
                                 page + R"("})");
  }
  void Decline(const std::string& name, const std::string& error) {
    server_.Answer(name, R"({"error":")" + error + R"("})", "400");
  }
  void Give(const std::string& token) {
    server_.Answer("token", R"({"id_token":")" + token + R"("})");
  }

  Result<authn::Token> SignIn() {
    waits_.clear();
    return authn::RunDeviceFlow(
        {.url = server_.url(), .client_id = "nomen"},
        {[&](const authn::SignInPrompt& prompt) { prompts_.push_back(prompt); }, server_.ca_file()},
        [&](seconds wait) { waits_.push_back(wait.count()); });
  }

  ScriptedServer server_;
  std::vector<authn::SignInPrompt> prompts_;
  std::vector<int64_t> waits_;
};

TEST_F(DeviceFlowTest, PollsAtTheIssuersPaceAndThroughAnOutage) {
  Decline("token.1", "authorization_pending");
  Decline("token.2", "slow_down");
  server_.Answer("token.3", "<html>", "502");
  Give(TokenFrom(server_.url()));
  EXPECT_EQ(Must(SignIn()).subject, "7");
  EXPECT_THAT(waits_, ElementsAre(2, 2, 7, 12));
  ASSERT_EQ(prompts_.size(), 1U);
  EXPECT_EQ(prompts_[0].url, server_.url() + "/page");
  EXPECT_EQ(prompts_[0].code.find('\x1b'), std::string::npos);
  EXPECT_EQ(server_.Count("POST /device scope=openid%20email&client_id=nomen\n"), 1U);
  EXPECT_EQ(server_.Count("&device_code=a%26b&client_id=nomen\n"), 4U);
}

TEST_F(DeviceFlowTest, EndsWithAReason) {
  Decline("token", "access_denied");
  EXPECT_TRUE(Fails(SignIn(), Code::kRefused, "declined"));
  Decline("token", "expired_token");
  EXPECT_TRUE(Fails(SignIn(), Code::kRefused, "code expired"));
  Decline("token", "slow_down");
  EXPECT_TRUE(Fails(SignIn(), Code::kRefused, "code expired"));
  EXPECT_THAT(waits_, ElementsAre(2, 7, 12, 17, 22, 27));
  server_.Answer("token", "", "503");
  EXPECT_TRUE(Fails(SignIn(), Code::kUnavailable, "503"));
  Give(TokenFrom("https://login.example.com"));
  EXPECT_TRUE(Fails(SignIn(), Code::kFailed, "no signed ID token of its own"));

  prompts_.clear();
  Grant("http://login.example.com/page");
  EXPECT_TRUE(Fails(SignIn(), Code::kFailed, "unusable answer"));
  Decline("device", "unauthorized_client");
  EXPECT_TRUE(Fails(SignIn(), Code::kRefused, "unauthorized_client"));
  EXPECT_TRUE(prompts_.empty());
}

}  // namespace
}  // namespace nomen::test
