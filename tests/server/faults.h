// Ways to make a store misbehave.

#ifndef NOMEN_TESTS_SERVER_FAULTS_H_
#define NOMEN_TESTS_SERVER_FAULTS_H_

#include <sys/resource.h>
#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "os/file.h"
#include "server/store/store.h"

namespace nomen::test {

// Runs SQL on a database file, as someone with the sqlite3 shell would, and gives the first column
// of each row. An error ends the test.
std::vector<std::string> Sql(const os::Path& database, const std::string& sql);

// While it lives, the kernel fails every write by a process to any file. 0 is this process.
class FullDisk {
 public:
  explicit FullDisk(pid_t process = 0);
  FullDisk(const FullDisk&) = delete;
  FullDisk& operator=(const FullDisk&) = delete;
  ~FullDisk();

 private:
  pid_t process_;
  rlimit before_{};
};

// A real store that lets a test act just before a write, and be any replica.
class InterruptedStore final : public store::Store {
 public:
  explicit InterruptedStore(std::unique_ptr<store::Store> real, uint64_t replica = 1)
      : real_(std::move(real)), replica_(replica) {}

  void BeforeNextWrite(std::function<void()> act);

  Status Read(const std::function<Status(store::Reader&)>& work) override;
  Status Write(const std::function<Status(store::Transaction&)>& work) override;
  uint64_t Replica() const override { return replica_; }
  Status Scrub() override { return real_->Scrub(); }

 private:
  const std::unique_ptr<store::Store> real_;
  const uint64_t replica_;
  std::mutex mutex_;
  std::function<void()> act_;
};

}  // namespace nomen::test

#endif  // NOMEN_TESTS_SERVER_FAULTS_H_
