// How rows lie in tables: the one list of each row's fields, from which the SQL of both stores and
// the row MACs are made.

#ifndef NOMEN_SERVER_STORE_TABLES_H_
#define NOMEN_SERVER_STORE_TABLES_H_

#include <array>
#include <concepts>
#include <cstddef>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "server/store/rows.h"
#include "server/store/value.h"

namespace nomen::store {

struct Table {
  std::string_view name;
  size_t key_size;           // The first so many columns are the primary key.
  std::string_view columns;  // In the order of the fields.
};

// kTable, and Fields(row), which gives a tuple of references. A row's `mac` comes last.
template <typename Row>
struct Layout;

template <>
struct Layout<GenerationRow> {
  static constexpr Table kTable{"generations", 1,
                                "number, master_key_box, endorsement_key_box, current_until, mac"};
  static auto Fields(auto& r) {
    return std::tie(r.number, r.master_key_box, r.endorsement_key_box, r.current_until, r.mac);
  }
};

template <>
struct Layout<HolderRow> {
  static constexpr Table kTable{"holders", 2,
                                "identity, number, created, prefetch, floor_generation, "
                                "floor_time, proofs_after, issuer, subject, revoked, mac"};
  static auto Fields(auto& r) {
    return std::tie(r.identity, r.number, r.created, r.prefetch, r.floor_generation, r.floor_time,
                    r.proofs_after, r.issuer, r.subject, r.revoked, r.mac);
  }
};

template <>
struct Layout<DeviceRow> {
  static constexpr Table kTable{
      "devices", 1,
      "id, identity, holder, public_key, proof_type, proof_id, enrolled, expires, revoked, mac"};
  static auto Fields(auto& r) {
    return std::tie(r.id, r.identity, r.holder, r.public_key, r.proof_type, r.proof_id, r.enrolled,
                    r.expires, r.revoked, r.mac);
  }
};

template <>
struct Layout<InviteRow> {
  static constexpr Table kTable{
      "invites", 1,
      "number, identity, holder, secret_box, created, expires, cancelled, device, mac"};
  static auto Fields(auto& r) {
    return std::tie(r.number, r.identity, r.holder, r.secret_box, r.created, r.expires, r.cancelled,
                    r.device, r.mac);
  }
};

template <>
struct Layout<GrantRow> {
  static constexpr Table kTable{"grants", 2,
                                "name, grantee, name_holder, grantee_holder, from_generation, "
                                "from_time, created, ended, suspended, mac"};
  static auto Fields(auto& r) {
    return std::tie(r.name, r.grantee, r.name_holder, r.grantee_holder, r.from_generation,
                    r.from_time, r.created, r.ended, r.suspended, r.mac);
  }
};

template <>
struct Layout<TokenRow> {
  static constexpr Table kTable{"tokens", 1, "hash, device, expires, mac"};
  static auto Fields(auto& r) { return std::tie(r.hash, r.device, r.expires, r.mac); }
};

template <>
struct Layout<MarkRow> {
  static constexpr Table kTable{"marks", 1, "kind, time, mac"};
  static auto Fields(auto& r) { return std::tie(r.kind, r.time, r.mac); }
};

template <>
struct Layout<LedgerRow> {
  static constexpr Table kTable{"ledger", 3, "identity, generation, period_start, digest"};
  static auto Fields(auto& r) {
    return std::tie(r.identity, r.generation, r.period_start, r.digest);
  }
};

template <>
struct Layout<AuditRow> {
  static constexpr Table kTable{"audit", 2,
                                "replica, sequence, time, event, identity, device, detail, mac"};
  static auto Fields(auto& r) {
    return std::tie(r.replica, r.sequence, r.time, r.event, r.identity, r.device, r.detail, r.mac);
  }
};

template <>
struct Layout<CheckpointRow> {
  static constexpr Table kTable{"checkpoints", 1, "replica, sequence, chain_mac, mac"};
  static auto Fields(auto& r) { return std::tie(r.replica, r.sequence, r.chain_mac, r.mac); }
};

// The rows that own their bytes and may be replaced: all but the ledger's and the audit log's.
template <typename Row>
concept Replaceable = requires { Layout<Row>::kTable; } && !std::same_as<Row, LedgerRow> &&
                      !std::same_as<Row, AuditRow>;

// Calls `visit` on each field of a row, in the order of the columns. A field is an unsigned
// integer, a Time, text (a string or a view) or bytes (a vector, an array or a view).
template <typename Row, typename Visit>
void ForEachField(Row& row, Visit visit) {
  std::apply([&](auto&... fields) { (visit(fields), ...); },
             Layout<std::remove_const_t<Row>>::Fields(row));
}

// An array of views of the row's fields.
template <typename Row>
auto ValuesOf(const Row& row) {
  return std::apply([](const auto&... fields) { return std::array{ToValue(fields)...}; },
                    Layout<Row>::Fields(row));
}

}  // namespace nomen::store

#endif  // NOMEN_SERVER_STORE_TABLES_H_
