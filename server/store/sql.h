// The statements for a Selection or a Table. Only names from tables.h reach their text.

#ifndef NOMEN_SERVER_STORE_SQL_H_
#define NOMEN_SERVER_STORE_SQL_H_

#include <string>
#include <vector>

#include "server/store/query.h"

namespace nomen::store {

// Its values are views into the Selection that it was made from.
struct Statement {
  std::string sql;
  std::vector<Value> values;
};

Statement SelectStatement(const Selection& selection);
Statement CountStatement(const Selection& selection);
Statement DeleteStatement(const Selection& selection);

// Each takes a whole row. The first fails on a key that is there, and the second replaces its row.
std::string InsertSql(const Table& table);
std::string PutSql(const Table& table);

// Whether a row passes the selection's conditions.
bool Matches(const Selection& selection, Values row);

}  // namespace nomen::store

#endif  // NOMEN_SERVER_STORE_SQL_H_
