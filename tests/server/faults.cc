#include "tests/server/faults.h"

#include <sqlite3.h>

#include <csignal>
#include <stdexcept>

#include "core/base/check.h"

namespace nomen::test {

std::vector<std::string> Sql(const os::Path& database, const std::string& sql) {
  sqlite3* opened = nullptr;
  sqlite3_open_v2(database.c_str(), &opened, SQLITE_OPEN_READWRITE, nullptr);
  const std::unique_ptr<sqlite3, decltype(&sqlite3_close)> owner(opened, sqlite3_close);
  sqlite3_busy_timeout(opened, 60'000);
  std::vector<std::string> rows;
  const auto collect = [](void* out, int, char** columns, char**) {
    static_cast<std::vector<std::string>*>(out)->emplace_back(columns[0] ? columns[0] : "NULL");
    return 0;
  };
  if (sqlite3_exec(opened, sql.c_str(), collect, &rows, nullptr) != SQLITE_OK) {
    throw std::runtime_error(sql + ": " + sqlite3_errmsg(opened));
  }
  return rows;
}

FullDisk::FullDisk(pid_t process) : process_(process) {
  if (process == 0) static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  NOMEN_CHECK(prlimit(process_, RLIMIT_FSIZE, nullptr, &before_) == 0);
  const rlimit nothing{0, before_.rlim_max};
  NOMEN_CHECK(prlimit(process_, RLIMIT_FSIZE, &nothing, nullptr) == 0);
}

FullDisk::~FullDisk() { prlimit(process_, RLIMIT_FSIZE, &before_, nullptr); }

void InterruptedStore::BeforeNextWrite(std::function<void()> act) {
  const std::lock_guard lock(mutex_);
  act_ = std::move(act);
}

Status InterruptedStore::Read(const std::function<Status(store::Reader&)>& work) {
  return real_->Read(work);
}

Status InterruptedStore::Write(const std::function<Status(store::Transaction&)>& work) {
  std::unique_lock lock(mutex_);
  const std::function<void()> act = std::exchange(act_, nullptr);
  lock.unlock();
  if (act) act();
  return real_->Write(work);
}

}  // namespace nomen::test
