#include "server/config/config.h"

#include <gmock/gmock.h>

#include "core/base/time_text.h"
#include "tests/support/results.h"

namespace nomen::config {
namespace {

using namespace std::chrono_literals;  // NOLINT(google-build-using-namespace)
using test::Must;
using testing::ElementsAre;
using testing::HasSubstr;

Result<Config> Parse(std::string_view text) { return ParseConfig(AsBytes(text), "f.toml"); }

TEST(Duration, TakesWholeNumbersWithUnits) {
  EXPECT_EQ(Must(ParseDuration("0s")), 0s);
  EXPECT_EQ(Must(ParseDuration("72h")), 72h);
  EXPECT_EQ(Must(ParseDuration("1d2h3m4s")), 93784s);
  EXPECT_EQ(Must(ParseDuration("4294967295d")), 4294967295LL * 24h);
  for (const char* bad :
       {"", "5", "h", "-1h", "+1h", "1.5h", "1 h", "1w", "1m1h", "1h1h", "1hx", "4294967296s"}) {
    EXPECT_EQ(ParseDuration(bad).code(), Code::kInvalidInput) << bad;
  }
}

TEST(Config, TheFirstFileGivesItsSettingsAndTheDefaults) {
  authority::Settings settings;
  for (const char* typed : {"Keys.Example.com:7443", "[::1]:1", "keys.example.com:7443"}) {
    Must(AddAddress(typed, settings));
  }
  Must(AddDomain("Bücher.example.", settings));
  const Config config = Must(Parse(FirstConfigText(settings)));
  ASSERT_EQ(config.settings.addresses.size(), 2U);
  EXPECT_EQ(config.settings.addresses[0].text(), "keys.example.com:7443");
  EXPECT_EQ(config.settings.addresses[1].text(), "[::1]:1");
  EXPECT_THAT(config.settings.domains, ElementsAre("xn--bcher-kva.example"));
  EXPECT_EQ(config.settings.clock_skew, 5min);
  EXPECT_EQ(config.seal_key_file, "seal.key");
  EXPECT_FALSE(config.listen);
}

TEST(Config, TheCommentedLinesShowTheDefaults) {
  authority::Settings settings;
  Must(AddAddress("keys.example.com:7443", settings));
  const Config defaults = Must(Parse(FirstConfigText(settings)));
  std::string text = FirstConfigText(settings);
  for (const char* line : {"# listen =", "# clock_skew =", "# seal_key_file ="}) {
    text.erase(text.find(line), 2);
  }
  const Config shown = Must(Parse(text));
  EXPECT_EQ(shown.listen, defaults.ListenAddress());
  EXPECT_EQ(shown.settings.clock_skew, defaults.settings.clock_skew);
  EXPECT_EQ(shown.seal_key_file, defaults.seal_key_file);
}

TEST(Config, ReadsAFileAsAWindowsEditorSavesIt) {
  std::string saved = "\xff\xfe";
  for (const char c : std::string_view("addresses = ['a.example:1']  \r\n\r\nclock_skew = '1h'\r\n"
                                       "listen = '0.0.0.0:9'\r\nseal_key_file = '/k'")) {
    saved += {c, '\0'};
  }
  const Config config = Must(Parse(saved));
  EXPECT_EQ(config.settings.clock_skew, 1h);
  EXPECT_EQ(config.ListenAddress().text(), "0.0.0.0:9");
  EXPECT_EQ(config.seal_key_file, "/k");
}

TEST(Config, ListensOnLoopbackOnlyForALoopbackAddress) {
  for (const auto& [address, listen] : {std::pair("localhost:1", "localhost:1"),
                                        {"a.localhost:2", "localhost:2"},
                                        {"127.0.0.2:3", "127.0.0.2:3"},
                                        {"[::1]:4", "[::1]:4"},
                                        {"192.0.2.1:5", "[::]:5"},
                                        {"example.com:6", "[::]:6"}}) {
    EXPECT_EQ(Must(Parse(std::string("addresses = ['") + address + "']")).ListenAddress().text(),
              listen);
  }
}

TEST(Config, NamesTheLineAndTheCauseOfAMistake) {
  for (const auto& [line, message] :
       {std::pair("domain = ['a.example']", "f.toml:2: unknown key \"domain\""),
        {"[tls]", "f.toml:2: unknown key \"tls\""},
        {"domains = 'a.example'", "f.toml:2: domains: expected a list"},
        {"domains = [\n'a.example',\n7]", "f.toml:4: domains: expected text"},
        {"domains = ['a b']", "f.toml:2: domains: "},
        {"listen = 'nowhere'", "f.toml:2: listen: "},
        {"clock_skew = 300", "f.toml:2: clock_skew: expected text"},
        {"clock_skew = '61m'", "f.toml:2: clock_skew: it may be 1h at most"},
        {"seal_key_file = ''", "f.toml:2: seal_key_file: it must name a file"},
        {"addresses = []", "f.toml:2: "},
        {"listen = ", "f.toml:2: "}}) {
    const Result<Config> config = Parse(std::string("addresses = ['a.example:1']\n") + line);
    ASSERT_EQ(config.code(), Code::kInvalidInput) << line;
    EXPECT_THAT(config.error().message, HasSubstr(message));
  }
  EXPECT_THAT(Parse("").error().message, HasSubstr("no address"));
}

}  // namespace
}  // namespace nomen::config
