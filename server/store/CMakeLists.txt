find_package(PostgreSQL 14 REQUIRED)
find_package(SQLite3 3.37 REQUIRED)

# Reader and Transaction, which link no database.
nomen_library(nomen_store_interface SOURCES reader.cc sql.cc transaction.cc PUBLIC nomen_os)

nomen_library(nomen_store
  SOURCES open.cc postgres_connection.cc postgres_pool.cc postgres_schema.cc postgres_store.cc
          postgres_upkeep.cc postgres_url.cc schema.cc sqlite_connection.cc sqlite_schema.cc
          sqlite_store.cc write_queue.cc
  PUBLIC nomen_store_interface
  PRIVATE PostgreSQL::PostgreSQL SQLite::SQLite3 Threads::Threads)
