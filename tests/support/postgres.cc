#include "tests/support/postgres.h"

#include <libpq-fe.h>

#include <memory>
#include <sstream>
#include <stdexcept>

#include "tests/support/files.h"

namespace nomen::test {

Postgres& Postgres::Shared() {
  static Postgres server;
  return server;
}

Postgres::Postgres()
    : keeper_({.arguments = {NOMEN_PYTHON, "-B", "-m", "tests.support.postgres"},
               .directory = SourcePath(".")}) {
  if (!keeper_.AwaitError("serving\n")) throw std::runtime_error(keeper_.err());
  std::istringstream line(keeper_.out());
  std::string directory;
  std::getline(line >> port_ >> password_ >> std::ws, directory);
  data_directory_ = directory;
}

Postgres::~Postgres() { keeper_.Stop(); }

std::string Postgres::NewDatabase() {
  std::string name = "nomen" + std::to_string(++databases_);
  Sql("postgres", "CREATE DATABASE " + name + " OWNER nomen");
  return name;
}

std::string Postgres::Url(const std::string& database, const std::string& role) const {
  return "postgresql://" + role + ":" + password_ + "@127.0.0.1:" + port_ + "/" + database;
}

std::vector<std::string> Postgres::Sql(const std::string& database, const std::string& sql) const {
  const std::string url = Url(database, "postgres") +
                          "?options=-csearch_path%3Dnomen%20-cdefault_transaction_read_only%3Doff";
  const std::unique_ptr<PGconn, decltype(&PQfinish)> server(PQconnectdb(url.c_str()), PQfinish);
  const std::unique_ptr<PGresult, decltype(&PQclear)> result(PQexec(server.get(), sql.c_str()),
                                                             PQclear);
  const ExecStatusType status = PQresultStatus(result.get());
  if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK) {
    throw std::runtime_error(sql + ": " + PQerrorMessage(server.get()));
  }
  std::vector<std::string> rows(static_cast<size_t>(PQntuples(result.get())));
  int next = 0;
  for (std::string& row : rows) row = PQgetvalue(result.get(), next++, 0);
  return rows;
}

}  // namespace nomen::test
