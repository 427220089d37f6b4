#include "server/config/config.h"

#include <toml++/toml.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "core/base/check.h"
#include "core/base/text.h"
#include "core/base/time_text.h"
#include "core/identity/domain.h"

namespace nomen::config {
namespace {

constexpr size_t kMaxFileSize = size_t{1} << 20;

template <typename T>
void AddOnce(T value, std::vector<T>& values) {
  if (std::ranges::find(values, value) == values.end()) values.push_back(std::move(value));
}

Status SetListen(std::string_view text, Config& config) {
  NOMEN_ASSIGN(config.listen, trust::Address::Parse(text));
  return {};
}

Status SetClockSkew(std::string_view text, Config& config) {
  NOMEN_ASSIGN(config.settings.clock_skew, ParseDuration(text));
  if (config.settings.clock_skew > kMaxClockSkew) {
    return Error(Code::kInvalidInput, "it may be 1h at most",
                 "for devices that need keys earlier, use `nomend invite --prefetch`");
  }
  return {};
}

Status SetSealKeyFile(std::string_view text, Config& config) {
  if (text.empty() || text.find('\0') != std::string_view::npos) {
    return Error(Code::kInvalidInput, "it must name a file");
  }
  config.seal_key_file = text;
  return {};
}

// Every value is a string, or a list of them that `take` is given one at a time.
constexpr struct Key {
  std::string_view name;
  bool is_list;
  Status (*take)(std::string_view text, Config& config);
} kKeys[] = {
    {"addresses", true, [](std::string_view t, Config& c) { return AddAddress(t, c.settings); }},
    {"domains", true, [](std::string_view t, Config& c) { return AddDomain(t, c.settings); }},
    {"listen", false, SetListen},
    {"clock_skew", false, SetClockSkew},
    {"seal_key_file", false, SetSealKeyFile},
};

Error At(const std::string& name, const toml::source_region& place, const std::string& message,
         std::string hint = {}) {
  return {Code::kInvalidInput, name + ":" + std::to_string(place.begin.line) + ": " + message,
          std::move(hint)};
}

Status TakeString(const Key& key, const toml::node& value, const std::string& name,
                  Config& config) {
  const std::string prefix = std::string(key.name) + ": ";
  if (!value.is_string()) return At(name, value.source(), prefix + "expected text in quotes");
  const Status taken = key.take(value.as_string()->get(), config);
  if (taken.ok()) return {};
  return At(name, value.source(), prefix + taken.error().message, taken.error().hint);
}

Status Take(const toml::key& typed, const toml::node& value, const std::string& name,
            Config& config) {
  const Key* key = std::ranges::find(kKeys, typed.str(), &Key::name);
  if (key == std::end(kKeys)) {
    std::string known;
    for (const Key& each : kKeys) known.append(known.empty() ? "" : ", ").append(each.name);
    return At(name, typed.source(), "unknown key \"" + std::string(typed.str()) + "\"",
              "the keys are " + known);
  }
  if (!key->is_list) return TakeString(*key, value, name, config);
  if (!value.is_array()) {
    return At(name, value.source(), std::string(key->name) + ": expected a list in [brackets]");
  }
  for (const toml::node& item : *value.as_array()) NOMEN_TRY(TakeString(*key, item, name, config));
  return {};
}

// Canonical addresses and domains hold nothing that TOML would need escaped.
std::string ListOf(const std::vector<std::string>& items) {
  std::string list;
  for (const std::string& item : items) list += (list.empty() ? "\"" : ", \"") + item + "\"";
  return "[" + list + "]";
}

}  // namespace

trust::Address Config::ListenAddress() const {
  if (listen) return *listen;
  const trust::Address& first = settings.addresses.front();
  if (first.IsLoopback() && first.kind() != trust::Address::Kind::kDnsName) return first;
  // Not every resolver knows the names under localhost.
  const std::string host = first.IsLoopback() ? "localhost" : "[::]";
  return *trust::Address::ParseCanonical(host + ":" + std::to_string(first.port()));
}

Status AddAddress(std::string_view typed, authority::Settings& settings) {
  NOMEN_ASSIGN(trust::Address address, trust::Address::Parse(typed));
  AddOnce(std::move(address), settings.addresses);
  return {};
}

Status AddDomain(std::string_view typed, authority::Settings& settings) {
  Result<std::string> domain = CanonicalDomain(typed);
  if (!domain.ok()) {
    return Error(
        Code::kInvalidInput,
        "cannot read \"" + std::string(typed) + "\" as a domain: " + domain.error().message,
        "give what follows the @ of an address, such as example.com");
  }
  AddOnce(*std::move(domain), settings.domains);
  return {};
}

Result<Config> ParseConfig(ByteView saved, const std::string& name) {
  const Result<Text> text = Text::Decode(saved);
  if (!text.ok()) {
    return Error(Code::kInvalidInput, name + ": " + text.error().message, text.error().hint);
  }
  toml::table table;
  try {
    table = toml::parse(text->Expose());
  } catch (const toml::parse_error& error) {
    return At(name, error.source(), std::string(error.description()));
  }
  Config config;
  for (const auto& [key, value] : table) NOMEN_TRY(Take(key, value, name, config));
  if (config.settings.addresses.empty()) {
    return Error(Code::kInvalidInput, name + ": there is no address for clients to dial",
                 "add a line such as: addresses = [\"keys.example.com:7443\"]");
  }
  return config;
}

Result<Config> LoadConfig(const os::Path& path) {
  const Result<SecretBytes> saved = os::ReadFile(path, kMaxFileSize);
  if (!saved.ok()) return Error(Code::kInvalidInput, saved.error().message);
  return ParseConfig(saved->Expose(), path.string());
}

std::string FirstConfigText(const authority::Settings& settings) {
  std::vector<std::string> addresses;
  addresses.reserve(settings.addresses.size());
  for (const trust::Address& address : settings.addresses) addresses.push_back(address.text());
  return R"(# The configuration of a Nomen authority. `nomend serve` reads it when it starts, and refuses keys
# that it does not know.

# What clients dial, as HOST:PORT, in order of preference. They are published in the bundle, and
# invites carry the first.
addresses = )" +
         ListOf(addresses) + R"(

# Addresses outside these domains cannot be invited, and senders are stopped from encrypting to
# them by mistake. They are published in the bundle. An empty list allows any.
domains = )" +
         ListOf(settings.domains) + R"(

# Where to listen. The default is the first address's port: on loopback if its host is, and
# otherwise on every interface. `nomend serve --listen` overrides this.
# listen = "[::]:7443"

# How long before a period starts its keys are given out, for clocks that run ahead. At most "1h".
# clock_skew = "5m"

# The key that opens the authority's secrets. A relative path starts at this directory. Move the
# file to another volume, and a copy of this directory alone opens nothing.
# seal_key_file = "seal.key"
)";
}

}  // namespace nomen::config
