#include <array>

#include "server/store/schema.h"

namespace nomen::store {
namespace {

// Text is bytea too. It then sorts as it does in SQLite, whatever the database's encoding and
// locale, and no string from outside can fail a transaction that others share.
//
// ANALYZE must not copy a box into pg_statistic, where Scrub would not find it.
constexpr const char* kVersion1 = R"sql(
CREATE TABLE authority (
  id                  bigint PRIMARY KEY CHECK (id = 1),
  seal_kind           bigint NOT NULL,
  wrapped_storage_key bytea NOT NULL,
  root_key_box        bytea NOT NULL,
  tls_key_box         bytea NOT NULL
);
ALTER TABLE authority ALTER wrapped_storage_key SET STATISTICS 0,
  ALTER root_key_box SET STATISTICS 0, ALTER tls_key_box SET STATISTICS 0;

CREATE TABLE documents (
  kind   bigint PRIMARY KEY,
  serial bigint NOT NULL,
  body   bytea NOT NULL
);
ALTER TABLE documents ALTER body SET STORAGE EXTERNAL;

CREATE TABLE generations (
  number              bigint PRIMARY KEY,
  master_key_box      bytea NOT NULL,
  endorsement_key_box bytea NOT NULL,
  current_until       bigint NOT NULL,
  mac                 bytea NOT NULL
);
ALTER TABLE generations ALTER master_key_box SET STATISTICS 0,
  ALTER endorsement_key_box SET STATISTICS 0;

CREATE TABLE holders (
  identity         bytea NOT NULL,
  number           bigint NOT NULL,
  created          bigint NOT NULL,
  prefetch         bigint NOT NULL,
  floor_generation bigint NOT NULL,
  floor_time       bigint NOT NULL,
  proofs_after     bigint NOT NULL,
  issuer           bytea NOT NULL,
  subject          bytea NOT NULL,
  revoked          bigint NOT NULL,
  mac              bytea NOT NULL,
  PRIMARY KEY (identity, number)
);

CREATE TABLE devices (
  id         bytea PRIMARY KEY,
  identity   bytea NOT NULL,
  holder     bigint NOT NULL,
  public_key bytea NOT NULL,
  proof_type bigint NOT NULL,
  proof_id   bytea NOT NULL,
  enrolled   bigint NOT NULL,
  expires    bigint NOT NULL,
  revoked    bigint NOT NULL,
  mac        bytea NOT NULL
);
CREATE INDEX devices_by_identity ON devices (identity, id);
CREATE INDEX devices_by_proof ON devices (proof_id, id);
CREATE INDEX devices_by_expiry ON devices (expires, id);

CREATE TABLE invites (
  number     bigint PRIMARY KEY,
  identity   bytea NOT NULL,
  holder     bigint NOT NULL,
  secret_box bytea NOT NULL,
  created    bigint NOT NULL,
  expires    bigint NOT NULL,
  cancelled  bigint NOT NULL,
  device     bytea NOT NULL,
  mac        bytea NOT NULL
);
CREATE INDEX invites_by_identity ON invites (identity, number);

CREATE TABLE grants (
  name            bytea NOT NULL,
  grantee         bytea NOT NULL,
  name_holder     bigint NOT NULL,
  grantee_holder  bigint NOT NULL,
  from_generation bigint NOT NULL,
  from_time       bigint NOT NULL,
  created         bigint NOT NULL,
  ended           bigint NOT NULL,
  suspended       bigint NOT NULL,
  mac             bytea NOT NULL,
  PRIMARY KEY (name, grantee)
);
CREATE INDEX grants_by_grantee ON grants (grantee, name);

CREATE TABLE tokens (
  hash    bytea PRIMARY KEY,
  device  bytea NOT NULL,
  expires bigint NOT NULL,
  mac     bytea NOT NULL
);

CREATE TABLE marks (
  kind bigint PRIMARY KEY,
  time bigint NOT NULL,
  mac  bytea NOT NULL
);

CREATE TABLE ledger (
  identity     bytea NOT NULL,
  generation   bigint NOT NULL,
  period_start bigint NOT NULL,
  digest       bytea NOT NULL,
  PRIMARY KEY (identity, generation, period_start)
);

CREATE TABLE audit (
  replica  bigint NOT NULL,
  sequence bigint NOT NULL,
  time     bigint NOT NULL,
  event    bigint NOT NULL,
  identity bytea NOT NULL,
  device   bytea NOT NULL,
  detail   bytea NOT NULL,
  mac      bytea NOT NULL,
  PRIMARY KEY (replica, sequence)
);
CREATE INDEX audit_by_identity ON audit (identity, time, replica, sequence);

CREATE TABLE checkpoints (
  replica   bigint PRIMARY KEY,
  sequence  bigint NOT NULL,
  chain_mac bytea NOT NULL,
  mac       bytea NOT NULL
);
)sql";

constexpr std::array kSteps = {kVersion1};

}  // namespace

Schema PostgresSchema() { return kSteps; }

}  // namespace nomen::store
