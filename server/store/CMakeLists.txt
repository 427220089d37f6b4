find_package(SQLite3 3.37 REQUIRED)

nomen_library(nomen_store
  SOURCES sqlite_connection.cc sqlite_rows.cc sqlite_schema.cc sqlite_store.cc
  PUBLIC nomen_os
  PRIVATE SQLite::SQLite3 Threads::Threads)
