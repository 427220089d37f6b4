// identity-v1, which goes online only if no key at hand opens the file.

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "client/age_plugin/machines.h"
#include "client/age_plugin/recipient.h"
#include "client/cli/module.h"
#include "client/keyring/open.h"
#include "client/rpc/agent.h"
#include "core/base/check.h"
#include "core/base/codec.h"
#include "nomen/inspect.h"

namespace nomen::age {
namespace {

// A file chooses how many periods it names, and must not choose how many requests are made.
constexpr size_t kMaxSearches = 8;

// One of our stanzas.
struct Wrapped {
  size_t index;  // Among all the stanzas of its file.
  ByteView message;
  MessageSummary summary;
};

bool SameKeys(const MessageSummary& a, const MessageSummary& b) {
  return a.authority == b.authority && a.generation == b.generation && a.period == b.period;
}

Error Malformed(const std::string& why) {
  return {Code::kDamaged, "a nomen stanza is malformed: " + why};
}

Result<MessageSummary> Summarise(const Stanza& command) {
  if (command.words.size() != 3) return Malformed("it has arguments");
  BytesSource source(command.body.Expose());
  const Result<Inspected> inspected = Inspect(source);
  if (!inspected.ok()) return Malformed(inspected.error().message);
  const auto* summary = std::get_if<MessageSummary>(&*inspected);
  if (summary == nullptr || summary->armored ||
      summary->plaintext_size != kWrappedKey.bytes().size() + kFileKeySize) {
    return Malformed("it does not hold a file key");
  }
  if (summary->recipients.size() + summary->hidden_recipients > 1) {
    return Malformed("it has several recipients");
  }
  return *summary;
}

// `key` is one for the authority, generation and period of `scope`.
Result<keyring::Unlocked> UnlockWith(const keyring::HeldKey& key, const MessageSummary& scope,
                                     const envelope::Header& header) {
  std::optional<keyring::Unlocked> unlocked;
  if (Fingerprint(header.scope.authority) == scope.authority &&
      header.scope.generation == scope.generation && header.scope.period == scope.period) {
    NOMEN_ASSIGN(unlocked, keyring::TryKey(header, key));
  }
  if (!unlocked.has_value()) return Error(Code::kNoKey, "it is for another key");
  return *std::move(unlocked);
}

class SecretSink final : public Sink {
 public:
  Status Write(ByteView bytes) override {
    written_.Fixed(bytes);
    return {};
  }
  ByteView view() const { return written_.view(); }

 private:
  Encoder written_;
};

// The stanzas of one file, and the search for its key.
class File {
 public:
  File(const Keyring& keyring, Connection& client, std::string number)
      : home_(keyring.home()), client_(client), number_(std::move(number)) {}

  // False if the stanza is malformed, which the client has then been told.
  Result<bool> Add(const Stanza& command) {
    const size_t index = count_++;
    if (command.words[2] != kStanzaType) return true;
    Result<MessageSummary> summary = Summarise(command);
    if (!summary.ok()) {
      NOMEN_TRY(client_.Fail({"stanza", number_, std::to_string(index)}, summary.error()));
      return false;
    }
    stanzas_.push_back({index, command.body.Expose(), *std::move(summary)});
    return true;
  }

  // A file that is for someone else is no error: age may have another identity for it.
  Status Answer() {
    if (stanzas_.empty()) return {};
    if (!TryAll({})) Fetch();
    if (key_.has_value()) {
      NOMEN_TRY(client_.Ask({"file-key", number_}, key_->Expose()));
      return {};
    }
    if (damage_.has_value()) {
      return client_.Fail({"stanza", number_, std::to_string(damage_->first)}, damage_->second);
    }
    return client_.Show(*why_not_);
  }

 private:
  // Whether the search is over.
  bool TryAll(const keyring::FetchKey& fetch) {
    for (const Wrapped& stanza : stanzas_) {
      const Status status = Try(stanza, fetch);
      if (status.ok()) return true;
      if (status.code() == Code::kDamaged) {
        damage_.emplace(stanza.index, status.error());
        return true;
      }
      if (!why_not_.has_value()) why_not_ = status.error();
    }
    return false;
  }

  Status Try(const Wrapped& stanza, const keyring::FetchKey& fetch) {
    BytesSource source(stanza.message);
    SecretSink plaintext;
    NOMEN_TRY(keyring::OpenMessage(home_, source, plaintext, {}, fetch));
    // Without the purpose, any short message could be passed off as a file key.
    Decoder in(plaintext.view());
    in.Literal(AsText(kWrappedKey.bytes()));
    const ByteView key = in.Fixed(kFileKeySize);
    if (!in.done()) return Malformed("it does not hold a file key");
    key_.emplace(key);
    return {};
  }

  void Fetch() {
    std::vector<const MessageSummary*> searched;
    for (const Wrapped& stanza : stanzas_) {
      const auto same = [&](const MessageSummary* other) {
        return SameKeys(*other, stanza.summary);
      };
      if (std::ranges::any_of(searched, same)) continue;
      const Result<Bundle> bundle = home_.GetBundle(stanza.summary.authority);
      if (!bundle.ok()) continue;
      searched.push_back(&stanza.summary);
      const Result<bool> over = Search(*bundle, stanza.summary);
      if (!over.ok()) why_not_ = over.error();
      if ((over.ok() && *over) || searched.size() == kMaxSearches) return;
    }
  }

  Result<bool> Search(const Bundle& bundle, const MessageSummary& scope) {
    const rpc::Agent agent(home_, cli::OnlineFromModule(), SystemRandom(), kDefaultTimeout);
    // The key is passed along, as a keyring that cannot be written has not kept it.
    const auto fits = [&](const keyring::HeldKey& key) -> Result<bool> {
      return TryAll([&](const Bundle&, const envelope::Header& header) {
        return UnlockWith(key, scope, header);
      });
    };
    return agent.FetchKeyThat(bundle, scope.generation, scope.period, NamesIn(scope), fits);
  }

  keyring::Names NamesIn(const MessageSummary& scope) const {
    std::vector<Identity> names;
    for (const Wrapped& stanza : stanzas_) {
      if (!SameKeys(stanza.summary, scope)) continue;
      if (stanza.summary.hidden_recipients > 0) return std::nullopt;
      names.insert(names.end(), stanza.summary.recipients.begin(), stanza.summary.recipients.end());
    }
    return names;
  }

  keyring::Home& home_;
  Connection& client_;
  const std::string number_;
  size_t count_ = 0;
  std::vector<Wrapped> stanzas_;

  std::optional<SecretBytes> key_;
  std::optional<std::pair<size_t, Error>> damage_;
  std::optional<Error> why_not_;
};

}  // namespace

Status CheckIdentity(const Stanza& command) {
  if (command.words.size() == 2 && command.words[1] == IdentityText()) return {};
  return Error(Code::kInvalidInput, "this is not Nomen's identity for age",
               "use `age -j nomen`, which takes the keys from your keyring");
}

Status Unwrap(const Keyring& keyring, std::span<const Stanza> commands, Connection& client) {
  size_t identities = 0;
  std::map<std::string, std::vector<const Stanza*>> files;
  for (const Stanza& command : commands) {
    if (command.command() == "add-identity") {
      const Status status = CheckIdentity(command);
      if (!status.ok())
        return client.Fail({"identity", std::to_string(identities)}, status.error());
      ++identities;
    } else if (command.command() == "recipient-stanza") {
      if (command.words.size() < 3) {
        return client.Fail({"internal"}, {Code::kInvalidInput, "a stanza has no type"});
      }
      files[command.words[1]].push_back(&command);
    }
  }
  if (identities == 0) return {};

  for (const auto& [number, stanzas] : files) {
    File file(keyring, client, number);
    bool sound = true;
    for (size_t i = 0; sound && i < stanzas.size(); ++i) {
      NOMEN_ASSIGN(sound, file.Add(*stanzas[i]));
    }
    if (sound) NOMEN_TRY(file.Answer());
  }
  return {};
}

}  // namespace nomen::age
