// A real PostgreSQL on loopback, which postgres.py starts. Any failure ends the test.

#ifndef NOMEN_TESTS_SUPPORT_POSTGRES_H_
#define NOMEN_TESTS_SUPPORT_POSTGRES_H_

#include <string>
#include <vector>

#include "os/file.h"
#include "tests/support/process.h"

namespace nomen::test {

class Postgres {
 public:
  // One server for all the tests of a program. Ask for it first on the main thread.
  static Postgres& Shared();
  ~Postgres();

  // The name of a new, empty database that the ordinary role `nomen` owns.
  std::string NewDatabase();
  // Every role's password is password().
  std::string Url(const std::string& database, const std::string& role = "nomen") const;
  // Runs SQL as the superuser, in the schema `nomen`, and gives the first column of each row.
  std::vector<std::string> Sql(const std::string& database, const std::string& sql) const;

  const std::string& password() const { return password_; }
  const os::Path& data_directory() const { return data_directory_; }

 private:
  Postgres();

  Process keeper_;
  std::string port_;
  std::string password_;
  os::Path data_directory_;
  int databases_ = 0;
};

}  // namespace nomen::test

#endif  // NOMEN_TESTS_SUPPORT_POSTGRES_H_
