// An authority on a real SQLite file, with a clock that the test moves. Every call that returns no
// Result ends the test on failure.

#ifndef NOMEN_TESTS_SERVER_SITE_H_
#define NOMEN_TESTS_SERVER_SITE_H_

#include <gmock/gmock.h>

#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "core/trust/enrolment.h"
#include "core/trust/key_request.h"
#include "server/authority/authority.h"
#include "server/authority/create.h"
#include "server/authority/invite.h"
#include "server/authority/vault.h"
#include "tests/server/faults.h"
#include "tests/support/fakes.h"
#include "tests/support/files.h"
#include "tests/support/results.h"

namespace nomen::test {

// Noon on Wednesday of 2026-W52, and the start of the next week.
inline constexpr Time kNoon =
    std::chrono::sys_days(std::chrono::year(2026) / 12 / 23) + std::chrono::hours(12);
inline constexpr Time kWeek53 = std::chrono::sys_days(std::chrono::year(2026) / 12 / 28);

// EXPECT_TRUE(Fails(result, Code::kRefused, "part of the message")).
testing::AssertionResult Fails(const auto& result, Code code, std::string_view part) {
  if (result.ok()) return testing::AssertionFailure() << "it succeeded";
  if (result.code() == code && result.error().message.find(part) != std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << "code " << static_cast<int>(result.code()) << ": " << result.error().message;
}

// An ntru-1024 device key; the same for the same number.
const falcon::PrivateKey& Device(size_t number);

trust::KeyName Key(std::string_view identity, std::string_view period, uint32_t generation = 1);

std::vector<Identity> Names(std::initializer_list<std::string_view> typed);

// The bytes of the one key in a reply.
Bytes OnlyKey(const trust::KeyReply& reply);

class RecordedLog final : public authority::Log {
 public:
  void Write(Level level, std::string_view message, Fields fields) override;
  // Lines such as "error: alarm reason=...".
  std::string text() const;

 private:
  mutable std::mutex mutex_;
  std::string text_;
};

class Site {
 public:
  explicit Site(std::string_view seed = "site", Time now = kNoon,
                authority::Charter charter = {ParameterSet::kNtru1024, PeriodLength::kWeek});

  // Closes the authority and its store, and opens them again with `settings`.
  Status Restart();
  // Until the next Restart.
  void Close();
  // Another daemon's view of the same store.
  std::unique_ptr<authority::Authority> OpenReplica(uint64_t replica);

  authority::Authority& authority() { return *authority_; }
  authority::Context& context() { return authority_->context(); }
  InterruptedStore& store() { return *store_; }
  Bundle bundle() { return authority_->CurrentBundle(); }
  os::Path database() const { return directory / "authority.db"; }
  os::Path seal_key() const { return directory / "seal.key"; }

  SecretKey StorageKey();
  std::vector<std::string> Sql(const std::string& sql) const { return test::Sql(database(), sql); }
  std::string Count(const std::string& rows) const;

  // Changes a row as the authority itself would, with a right MAC.
  void EditHolder(std::string_view identity, const std::function<void(store::HolderRow&)>& edit);
  void EditDevice(const falcon::PrivateKey& key,
                  const std::function<void(store::DeviceRow&)>& edit);
  void EditInvite(uint64_t number, const std::function<void(store::InviteRow&)>& edit);

  Result<authority::Invitation> TryInvite(std::string_view identity,
                                          const authority::InviteTerms& terms = {});
  trust::Invite Invite(std::string_view identity, const authority::InviteTerms& terms = {});
  Result<trust::Standing> Enrol(const trust::Invite& invite, const falcon::PrivateKey& device);
  Result<trust::KeyReply> Fetch(const falcon::PrivateKey& device, const trust::Wanted& wanted);
  Result<trust::KeyReply> Fetch(const falcon::PrivateKey& device, std::string_view identity,
                                std::string_view period);

  ScratchDirectory directory;
  FakeClock clock;
  SeededRandom random;
  RecordedLog log;
  authority::Settings settings;

 private:
  std::unique_ptr<InterruptedStore> store_;
  std::vector<std::unique_ptr<store::Store>> replica_stores_;
  std::unique_ptr<authority::Authority> authority_;
};

}  // namespace nomen::test

#endif  // NOMEN_TESTS_SERVER_SITE_H_
