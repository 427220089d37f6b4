// Checks the audit log's chains: in archives, in the store, and against heads noted earlier.

#ifndef NOMEN_SERVER_AUDIT_VERIFY_H_
#define NOMEN_SERVER_AUDIT_VERIFY_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "server/audit/record.h"

namespace nomen::authority {
class Context;
}  // namespace nomen::authority

namespace nomen::audit {

struct Verdict {
  static constexpr size_t kMaxListed = 100;

  std::vector<Head> heads;  // Of each chain in the store.
  uint64_t records = 0;     // Checked in the store.
  uint64_t archived = 0;    // Moved out of it, by its checkpoints.
  uint64_t archived_checked = 0;

  uint64_t problem_count = 0;
  std::vector<std::string> problems;  // The first kMaxListed.
  // Earlier heads and ends of archives that lie among archived records which were not given. A cut
  // there would not show. The first kMaxListed.
  std::vector<Head> unconfirmed;
};

// Give it the earlier heads, then the entries of any archives, oldest first, and then Finish.
class Verifier {
 public:
  static constexpr size_t kMaxHeads = 100'000;

  explicit Verifier(authority::Context& context) : context_(context) {}

  // These fail with kInvalidInput if they come out of turn, or past kMaxHeads heads and runs.
  Status Expect(const Head& head);
  Status Add(const Entry& entry);

  // Goes through the store. A break there also raises the daemon's alarm.
  Result<Verdict> Finish(const Continue& go_on);

 private:
  using Place = std::pair<uint64_t, uint64_t>;  // Chain and sequence.

  Status Remember(const Head& head);
  void Confirm(const Head& reached);
  Status EndRun();
  Status CheckStored(uint64_t chain, const Continue& go_on);
  void Report(uint64_t chain, const std::string& what);

  authority::Context& context_;
  std::multimap<Place, Digest> expected_;
  std::optional<Head> run_;                // The place that the archives have reached.
  std::map<uint64_t, uint64_t> archived_;  // How far each stored chain has been.
  Verdict verdict_;
};

}  // namespace nomen::audit

#endif  // NOMEN_SERVER_AUDIT_VERIFY_H_
