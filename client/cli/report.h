// What each command prints as its result, as text or as JSON.

#ifndef NOMEN_CLIENT_CLI_REPORT_H_
#define NOMEN_CLIENT_CLI_REPORT_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "client/keyring/vault.h"
#include "client/rpc/agent.h"
#include "os/file.h"

namespace nomen::cli {

struct EnrolmentStatus {
  keyring::Device device;
  std::optional<Period> endorsed = {};
  bool revoked = false;
};

// Keys for periods that follow one another.
struct KeyRun {
  Identity identity;
  uint32_t generation;
  Period first;
  Period last;
  size_t count;
};

struct AuthorityStatus {
  Bundle bundle;
  std::optional<RevocationList> revocations = {};
  std::vector<EnrolmentStatus> enrolments = {};
  std::vector<KeyRun> keys = {};
};

std::string ReportTrust(std::span<const rpc::Refreshed> trusted, bool json);
std::string ReportEnroll(const rpc::Fetched& fetched, bool json);
std::string ReportFetch(std::span<const rpc::Refreshed> refreshed,
                        std::span<const rpc::Fetched> fetched, bool json);
std::string ReportStatus(const os::Path& home, const std::optional<keyring::SealInfo>& seal,
                         std::span<const AuthorityStatus> authorities, bool json);
std::string ReportReseal(const os::Path& home, const std::optional<keyring::SealInfo>& seal,
                         bool json);
std::string ReportAudit(const Bundle& bundle, const keyring::Device& device,
                        std::span<const trust::HistoryEntry> entries, bool json);

}  // namespace nomen::cli

#endif  // NOMEN_CLIENT_CLI_REPORT_H_
