#include <array>

#include "server/store/schema.h"

namespace nomen::store {
namespace {

constexpr const char* kVersion1 = R"sql(
CREATE TABLE authority (
  id                  INTEGER PRIMARY KEY CHECK (id = 1),
  seal_kind           INTEGER NOT NULL,
  wrapped_storage_key BLOB NOT NULL,
  root_key_box        BLOB NOT NULL,
  tls_key_box         BLOB NOT NULL
) STRICT;

CREATE TABLE documents (
  kind   INTEGER PRIMARY KEY,
  serial INTEGER NOT NULL,
  body   BLOB NOT NULL
) STRICT;

CREATE TABLE generations (
  number              INTEGER PRIMARY KEY,
  master_key_box      BLOB NOT NULL,
  endorsement_key_box BLOB NOT NULL,
  current_until       INTEGER NOT NULL,
  mac                 BLOB NOT NULL
) STRICT;

CREATE TABLE holders (
  identity         TEXT NOT NULL,
  number           INTEGER NOT NULL,
  created          INTEGER NOT NULL,
  prefetch         INTEGER NOT NULL,
  floor_generation INTEGER NOT NULL,
  floor_time       INTEGER NOT NULL,
  proofs_after     INTEGER NOT NULL,
  issuer           TEXT NOT NULL,
  subject          TEXT NOT NULL,
  revoked          INTEGER NOT NULL,
  mac              BLOB NOT NULL,
  PRIMARY KEY (identity, number)
) STRICT, WITHOUT ROWID;

CREATE TABLE devices (
  id         BLOB NOT NULL PRIMARY KEY,
  identity   TEXT NOT NULL,
  holder     INTEGER NOT NULL,
  public_key BLOB NOT NULL,
  proof_type INTEGER NOT NULL,
  proof_id   BLOB NOT NULL,
  enrolled   INTEGER NOT NULL,
  expires    INTEGER NOT NULL,
  revoked    INTEGER NOT NULL,
  mac        BLOB NOT NULL
) STRICT;
CREATE INDEX devices_by_identity ON devices (identity, id);
CREATE INDEX devices_by_proof ON devices (proof_id, id);
CREATE INDEX devices_by_expiry ON devices (expires, id);

CREATE TABLE invites (
  number     INTEGER PRIMARY KEY,
  identity   TEXT NOT NULL,
  holder     INTEGER NOT NULL,
  secret_box BLOB NOT NULL,
  created    INTEGER NOT NULL,
  expires    INTEGER NOT NULL,
  cancelled  INTEGER NOT NULL,
  device     BLOB NOT NULL,
  mac        BLOB NOT NULL
) STRICT;
CREATE INDEX invites_by_identity ON invites (identity, number);

CREATE TABLE grants (
  name            TEXT NOT NULL,
  grantee         TEXT NOT NULL,
  name_holder     INTEGER NOT NULL,
  grantee_holder  INTEGER NOT NULL,
  from_generation INTEGER NOT NULL,
  from_time       INTEGER NOT NULL,
  created         INTEGER NOT NULL,
  ended           INTEGER NOT NULL,
  suspended       INTEGER NOT NULL,
  mac             BLOB NOT NULL,
  PRIMARY KEY (name, grantee)
) STRICT, WITHOUT ROWID;
CREATE INDEX grants_by_grantee ON grants (grantee, name);

CREATE TABLE tokens (
  hash    BLOB NOT NULL PRIMARY KEY,
  device  BLOB NOT NULL,
  expires INTEGER NOT NULL,
  mac     BLOB NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE marks (
  kind INTEGER PRIMARY KEY,
  time INTEGER NOT NULL,
  mac  BLOB NOT NULL
) STRICT;

CREATE TABLE ledger (
  identity     TEXT NOT NULL,
  generation   INTEGER NOT NULL,
  period_start INTEGER NOT NULL,
  digest       BLOB NOT NULL,
  PRIMARY KEY (identity, generation, period_start)
) STRICT, WITHOUT ROWID;

CREATE TABLE audit (
  replica  INTEGER NOT NULL,
  sequence INTEGER NOT NULL,
  time     INTEGER NOT NULL,
  event    INTEGER NOT NULL,
  identity TEXT NOT NULL,
  device   BLOB NOT NULL,
  detail   BLOB NOT NULL,
  mac      BLOB NOT NULL,
  PRIMARY KEY (replica, sequence)
) STRICT, WITHOUT ROWID;
CREATE INDEX audit_by_identity ON audit (identity, time, replica, sequence);

CREATE TABLE checkpoints (
  replica   INTEGER PRIMARY KEY,
  sequence  INTEGER NOT NULL,
  chain_mac BLOB NOT NULL,
  mac       BLOB NOT NULL
) STRICT;
)sql";

constexpr std::array kSteps = {kVersion1};

}  // namespace

Schema SqliteSchema() { return kSteps; }

}  // namespace nomen::store
