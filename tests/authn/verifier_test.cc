// What the programs' tests cannot reach: the passing of time, and proofs that `nomen` never sends.

#include "server/authn/verifier.h"

#include <chrono>
#include <functional>
#include <future>
#include <map>
#include <string>
#include <thread>
#include <tuple>
#include <vector>

#include "client/authn/prover.h"
#include "os/clock.h"
#include "server/authn/key_cache.h"
#include "server/authn/patterns.h"
#include "tests/authn/jose_key.h"
#include "tests/authn/scripted_server.h"
#include "tests/server/site.h"

namespace nomen::test {
namespace {

using authn::KeyCache;
using authn::Patterns;
using std::chrono::seconds;

TEST(PatternsTest, AStarCrossesNoSeparator) {
  const std::vector<std::tuple<const char*, const char*, bool>> cases = {
      {"*@example.com", "bob@example.com", true},
      {"*@example.com", "bob@mail.example.com", false},
      {"*@example.com", "bob@notexample.com", false},
      {"*@example.com", "bob@example.com.example.org", false},
      {"*@example.com", "https://example.org/bob@example.com", false},
      {"*@*.example.com", "bob@a.b.example.com", true},
      {"*@*.example.com", "bob@example.com", false},
      {"*.example.com", "a.b.example.com", true},
      {"*.example.com", "example.com", false},
      {"*.example.com", "bob@mail.example.com", false},
      {"pump-*.example.com", "pump-7.example.com", true},
      {"pump-*.example.com", "pump-.example.com", false},
      {"*-pump.example.com", "north-pump.example.com", true},
      {"pump-*", "pump-7", true},
      {"bob@example.com", "bob@example.com", true},
      {"bob@example.com", "bob@example.co", false},
      {"spiffe://example.org/*/web", "spiffe://example.org/prod/web", true},
      {"spiffe://example.org/*/web", "spiffe://example.org/prod/a/web", false},
      {"spiffe://example.org/prod/**", "spiffe://example.org/prod/a/b", true},
      {"spiffe://example.org/prod/**", "spiffe://example.org/prod/", false},
      {"spiffe://example.org/prod/**", "spiffe://example.org/production/a", false},
      {"spiffe://example.org/prod/**", "spiffe://example.org/Prod/a", false},
  };
  for (const auto& [pattern, name, matches] : cases) {
    EXPECT_EQ(Must(Patterns::Parse({pattern})).Match(Must(Identity::Parse(name))), matches)
        << pattern << " and " << name;
  }
}

TEST(PatternsTest, RefusesOneThatWouldMislead) {
  for (const char* pattern :
       {"", "*@*example.com", "*@example.com*", "*@example.*", "**", "*@Example.com", "spiffe://**",
        "spiffe://example.org/**/web", "spiffe://example.org*/a", "*@example.com, *@example.org",
        "*example.com", "*.example.com*", "pump.example.*"}) {
    EXPECT_TRUE(Fails(Patterns::Parse({pattern}), Code::kInvalidInput, "the pattern")) << pattern;
  }
}

TEST(SettingsTest, ABadOneIsNamed) {
  using Settings = authn::IssuerSettings;
  const Settings good{.issuer = "https://127.0.0.1:1", .client_id = "a", .names = {"*@a.example"}};
  const std::map<std::string, std::function<void(Settings&)>> faults = {
      {"https://", [](Settings& s) { s.issuer = "http://127.0.0.1:1"; }},
      {"same issuer", [&](Settings& s) { s.issuer = good.issuer; }},
      {"no name", [](Settings& s) { s.names.clear(); }},
      {"no client_id", [](Settings& s) { s.client_id.clear(); }},
      {"algorithms", [](Settings& s) { s.algorithms = {"HS256"}; }},
      {"email_verified", [](Settings& s) { s.claim = "upn"; }},
      {"enrolment_lifetime", [](Settings& s) { s.enrolment_lifetime = seconds(0); }},
      {"scopes", [](Settings& s) { s.scopes = {"email"}; }},
      {"missing.pem", [](Settings& s) { s.ca_file = SourcePath("missing.pem"); }},
  };
  RecordedLog log;
  for (const auto& [reason, spoil] : faults) {
    Settings second = good;
    second.issuer += "/second";
    ASSERT_TRUE(IsOk(authn::MakeVerifier({.issuers = {good, second}}, log)));
    spoil(second);
    const auto made = authn::MakeVerifier({.issuers = {good, second}}, log);
    EXPECT_TRUE(Fails(made, Code::kInvalidInput, "[[oidc_issuer]] number 2"));
    EXPECT_TRUE(Fails(made, Code::kInvalidInput, reason));
  }
}

TEST(CertificateTest, AProofServesOneDeviceKeyAtOneAuthority) {
  const ScratchDirectory folder;
  const auto make = [&](const std::string& name, const std::string& more) {
    const Outcome made = RunProgram(
        {.arguments = {"/bin/sh", "-c",
                       "openssl req -x509 -config /dev/null -newkey ed25519 -noenc -subj /CN=" +
                           name + " -keyout " + name + ".key -out " + name + ".pem " + more},
         .directory = folder.path()});
    ASSERT_EQ(made.status, 0) << made;
  };
  make("ca", "-addext basicConstraints=CA:TRUE");
  make("bob", "-CA ca.pem -CAkey ca.key -addext subjectAltName=email:bob@example.com");
  RecordedLog log;
  EXPECT_TRUE(Fails(authn::MakeVerifier({.cas = {{folder / "bob.pem", {"*@example.com"}}}}, log),
                    Code::kInvalidInput, "not a CA's"));
  const auto verifier =
      Must(authn::MakeVerifier({.cas = {{folder / "ca.pem", {"*@example.com"}}}}, log));

  Site here("here");
  Site there("there");
  const auto certificate =
      Must(authn::LinkedProver().LoadCertificate({folder / "bob.pem", folder / "bob.key"}));
  const trust::CertificateProof proof =
      Must(certificate->Prove({}, here.bundle().fingerprint(), Device(1).public_key()));
  const auto enrol = [&](Site& site, size_t device, const trust::CertificateProof& sent) {
    site.clock.Set(os::SystemClock().Now());
    site.settings.verifier = verifier;
    Must(site.authority().Reconfigure(site.settings));
    const auto pending = Must(
        trust::PendingEnrolment::ByCertificate(site.bundle(), sent, Device(device), site.random));
    return site.authority().Enrol(pending.request());
  };
  EXPECT_TRUE(Fails(enrol(here, 2, proof), Code::kUnauthenticated, "no signature of its key"));
  EXPECT_TRUE(Fails(enrol(there, 1, proof), Code::kUnauthenticated, "no signature of its key"));
  trust::CertificateProof changed = proof;
  changed.name = Must(Identity::Parse("kim@example.com"));
  EXPECT_TRUE(Fails(enrol(here, 1, changed), Code::kRefused, "does not name kim@example.com"));
  changed = proof;
  changed.chain.front().push_back(0);
  EXPECT_TRUE(Fails(enrol(here, 1, changed), Code::kUnauthenticated, "cannot be read"));
  EXPECT_TRUE(IsOk(enrol(here, 1, proof)));
}

class IssuerTest : public testing::Test {
 protected:
  IssuerTest() {
    Describe(server_.url(), server_.url() + "/keys");
    Publish(old_.Public());
    verifier_ = Must(authn::MakeVerifier({.issuers = {{.issuer = server_.url(),
                                                       .client_id = "nomen",
                                                       .names = {"*@example.com"},
                                                       .ca_file = server_.ca_file()}}},
                                         log_));
  }

  void Describe(const std::string& issuer, const std::string& keys) {
    server_.Answer("openid-configuration",
                   R"({"issuer":")" + issuer + R"(","jwks_uri":")" + keys + R"("})");
  }
  void Publish(const std::string& keys) { server_.Answer("keys", R"({"keys":[)" + keys + "]}"); }
  size_t Fetches() const { return server_.Count("openid-configuration"); }

  // Of a token that is good for a day from kNoon.
  Result<authority::VerifiedToken> Verify(const JoseKey& key, seconds after,
                                          const std::string& algorithm = "ES256",
                                          const std::string& more = "") const {
    const int64_t noon = kNoon.time_since_epoch().count();
    const std::string claims = R"({"iss":")" + server_.url() + R"(","iat":)" +
                               std::to_string(noon) + R"(,"exp":)" + std::to_string(noon + 86400) +
                               R"(,"sub":"7","aud":"nomen","email":"bob@example.com",)" + more +
                               R"("email_verified":true})";
    return verifier_->VerifyToken(AsBytes(key.Sign(algorithm, claims)), kNoon + after);
  }

  ScriptedServer server_;
  RecordedLog log_;
  const JoseKey old_{"ES256", "old"};
  const JoseKey new_{"ES256", "new"};
  std::shared_ptr<const authority::Verifier> verifier_;
};

TEST_F(IssuerTest, TakesEveryAsymmetricAlgorithmWithinTheTokensTimes) {
  const JoseKey rsa("RS256", "rsa");
  const JoseKey p384("ES384", "p384");
  const JoseKey p521("ES512", "p521");
  Publish(old_.Public() + "," + rsa.Public() + "," + p384.Public() + "," + p521.Public());
  for (const char* algorithm : {"RS256", "RS384", "RS512", "PS256", "PS384", "PS512"}) {
    EXPECT_TRUE(IsOk(Verify(rsa, {}, algorithm))) << algorithm;
  }
  EXPECT_TRUE(IsOk(Verify(p384, {}, "ES384")));
  EXPECT_TRUE(IsOk(Verify(p521, {}, "ES512")));

  EXPECT_TRUE(Fails(Verify(old_, seconds(-61)), Code::kUnauthenticated, "not valid until"));
  EXPECT_TRUE(IsOk(Verify(old_, seconds(-60))));
  EXPECT_TRUE(IsOk(Verify(old_, seconds(86399))));
  EXPECT_TRUE(Fails(Verify(old_, seconds(86400)), Code::kUnauthenticated, "expired"));
  EXPECT_TRUE(Fails(Verify(old_, {}, "ES256", R"("email":"eve@example.com",)"),
                    Code::kUnauthenticated, "well-formed"));
}

TEST_F(IssuerTest, UnknownKeysCauseOneFetchInAnInterval) {
  EXPECT_TRUE(IsOk(Verify(old_, {})));
  Publish(old_.Public() + "," + new_.Public());
  for (seconds after{0}; after < KeyCache::kFetchInterval; ++after) {
    EXPECT_TRUE(Fails(Verify(new_, after), Code::kUnauthenticated, "not signed by a key"));
  }
  EXPECT_TRUE(IsOk(Verify(old_, KeyCache::kFetchInterval)));
  EXPECT_EQ(Fetches(), 1U);
  EXPECT_TRUE(IsOk(Verify(new_, KeyCache::kFetchInterval)));
  EXPECT_EQ(Fetches(), 2U);

  Publish(new_.Public());
  const seconds stale = KeyCache::kFetchInterval + KeyCache::kFreshFor;
  EXPECT_TRUE(IsOk(Verify(old_, stale - seconds(1))));
  EXPECT_TRUE(Fails(Verify(old_, stale), Code::kUnauthenticated, "not signed by a key"));
}

TEST_F(IssuerTest, KeysOutlastAnOutageForAWhile) {
  EXPECT_TRUE(IsOk(Verify(old_, {})));
  server_.Answer("keys", "", "503");
  EXPECT_TRUE(IsOk(Verify(old_, KeyCache::kUsableFor - seconds(1))));
  EXPECT_THAT(log_.text(), testing::HasSubstr("HTTP status 503"));
  EXPECT_TRUE(Fails(Verify(old_, KeyCache::kUsableFor), Code::kUnavailable, "cannot fetch"));
  Publish(old_.Public());
  EXPECT_TRUE(IsOk(Verify(old_, KeyCache::kUsableFor + KeyCache::kFetchInterval)));
}

TEST_F(IssuerTest, ASlowIssuerHoldsUpOneCaller) {
  EXPECT_TRUE(IsOk(Verify(old_, {})));
  Publish(old_.Public() + "," + new_.Public());
  server_.Hold("keys");
  auto slow = std::async(std::launch::async, [&] { return Verify(new_, seconds(100)).code(); });
  while (server_.Count("/keys") < 2 && slow.wait_for(seconds(0)) != std::future_status::ready) {
    std::this_thread::yield();
  }
  EXPECT_TRUE(Fails(Verify(new_, seconds(200)), Code::kOverloaded, "is fetching"));
  EXPECT_TRUE(IsOk(Verify(old_, seconds(200))));
  server_.Release("keys");
  EXPECT_EQ(slow.get(), Code::kOk);
}

TEST_F(IssuerTest, TakesKeysOnlyFromASoundDescription) {
  seconds after{0};
  const auto next = [&] { return Verify(old_, after += KeyCache::kFetchInterval); };
  Describe(server_.url() + "/other", server_.url() + "/keys");
  EXPECT_TRUE(Fails(next(), Code::kUnavailable, "cannot fetch"));
  Describe(server_.url(), "http" + server_.url().substr(5) + "/keys");
  EXPECT_TRUE(Fails(next(), Code::kUnavailable, "cannot fetch"));
  EXPECT_THAT(log_.text(), testing::AllOf(testing::HasSubstr("calls itself"),
                                          testing::HasSubstr("jwks_uri is unusable")));

  Describe(server_.url(), server_.url() + "/keys");
  for (const std::string& unfit : {old_.Private(), R"({"use":"enc",)" + old_.Public().substr(1)}) {
    Publish(unfit);
    EXPECT_TRUE(Fails(next(), Code::kUnauthenticated, "not signed by a key"));
  }
  Publish(R"(7,{"kty":"oct","kid":"old"},)" + old_.Public());
  EXPECT_TRUE(IsOk(next()));
}

}  // namespace
}  // namespace nomen::test
