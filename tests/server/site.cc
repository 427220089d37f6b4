#include "tests/server/site.h"

#include <map>

#include "core/base/check.h"
#include "seal/key_file.h"
#include "server/store/sqlite_store.h"
#include "tests/support/authority_keys.h"

namespace nomen::test {
namespace {

template <typename Row>
void Edit(Site& site, const std::function<store::Found<Row>(store::Reader&)>& find,
          const std::function<void(Row&)>& edit) {
  const authority::Vault vault(site.StorageKey());
  Must(site.store().Write([&](store::Transaction& transaction) {
    Row row = Must(find(transaction)).value();
    edit(row);
    return transaction.Put(vault.WithMac(row));
  }));
}

}  // namespace

const falcon::PrivateKey& Device(size_t number) {
  static std::mutex mutex;
  static std::map<size_t, falcon::PrivateKey> keys;
  const std::lock_guard lock(mutex);
  if (!keys.contains(number)) keys.emplace(number, DeviceKey("device " + std::to_string(number)));
  return keys.at(number);
}

trust::KeyName Key(std::string_view identity, std::string_view period, uint32_t generation) {
  return {generation, Must(Period::Parse(period)), Must(Identity::Parse(identity))};
}

std::vector<Identity> Names(std::initializer_list<std::string_view> typed) {
  std::vector<Identity> names;
  for (const std::string_view each : typed) names.push_back(Must(Identity::Parse(each)));
  return names;
}

Bytes OnlyKey(const trust::KeyReply& reply) {
  if (reply.keys.size() != 1) throw std::runtime_error("the reply should hold one key");
  const ByteView key = reply.keys.front().secret.Expose();
  return {key.begin(), key.end()};
}

void RecordedLog::Write(Level level, std::string_view message, Fields fields) {
  const std::lock_guard lock(mutex_);
  text_.append(level == Level::kError ? "error: " : "").append(message);
  for (const Field& field : fields) {
    text_.append(" ").append(field.name).append("=").append(field.value);
  }
  text_.append("\n");
}

std::string RecordedLog::text() const {
  const std::lock_guard lock(mutex_);
  return text_;
}

Site::Site(std::string_view seed, Time now, authority::Charter charter)
    : clock(now),
      random(seed),
      settings{.addresses = {Must(trust::Address::Parse("localhost:7443"))}} {
  const seal::KeyFile seal = Must(seal::KeyFile::Create(seal_key(), random));
  Must(authority::CreateAuthority(*Must(store::CreateSqliteStore(database())), seal, charter,
                                  settings, now, random));
  Must(Restart());
}

void Site::Close() {
  authority_.reset();
  store_.reset();
}

Status Site::Restart() {
  Close();
  NOMEN_ASSIGN(auto real, store::OpenSqliteStore(database()));
  store_ = std::make_unique<InterruptedStore>(std::move(real));
  NOMEN_ASSIGN(authority_, authority::Authority::Open({*store_, clock, random, log},
                                                      seal::KeyFile(seal_key()), settings));
  return {};
}

std::unique_ptr<authority::Authority> Site::OpenReplica(uint64_t replica) {
  store::Store& store = *replica_stores_.emplace_back(
      std::make_unique<InterruptedStore>(Must(store::OpenSqliteStore(database())), replica));
  return Must(
      authority::Authority::Open({store, clock, random, log}, seal::KeyFile(seal_key()), settings));
}

SecretKey Site::StorageKey() {
  Bytes wrapped;
  Must(store_->Read([&](store::Reader& reader) {
    wrapped = Must(reader.FindAuthority()).value().wrapped_storage_key;
    return Status();
  }));
  return Must(seal::KeyFile(seal_key()).Unwrap(wrapped));
}

std::string Site::Count(const std::string& rows) const {
  return Sql("SELECT count(*) FROM " + rows).at(0);
}

void Site::EditHolder(std::string_view identity,
                      const std::function<void(store::HolderRow&)>& edit) {
  Edit<store::HolderRow>(
      *this, [&](store::Reader& reader) { return reader.FindHolder(identity); }, edit);
}

void Site::EditDevice(const falcon::PrivateKey& key,
                      const std::function<void(store::DeviceRow&)>& edit) {
  const Digest id = trust::DeviceIdOf(key.public_key()).bytes;
  Edit<store::DeviceRow>(
      *this, [&](store::Reader& reader) { return reader.FindDevice(id); }, edit);
}

void Site::EditInvite(uint64_t number, const std::function<void(store::InviteRow&)>& edit) {
  Edit<store::InviteRow>(
      *this, [&](store::Reader& reader) { return reader.FindInvite(number); }, edit);
}

Result<authority::Invitation> Site::TryInvite(std::string_view identity,
                                              const authority::InviteTerms& terms) {
  NOMEN_ASSIGN(const auto made, authority::Invite(context(), {}, Names({identity}), terms));
  return made.at(0);
}

trust::Invite Site::Invite(std::string_view identity, const authority::InviteTerms& terms) {
  return Must(TryInvite(identity, terms)).invite;
}

Result<trust::Standing> Site::Enrol(const trust::Invite& invite, const falcon::PrivateKey& device) {
  const auto pending = Must(trust::PendingEnrolment::ByInvite(bundle(), invite, device, random));
  NOMEN_ASSIGN(const Bytes reply, authority_->Enrol(pending.request()));
  return Must(pending.OpenReply(reply));
}

Result<trust::KeyReply> Site::Fetch(const falcon::PrivateKey& device, const trust::Wanted& wanted) {
  const auto pending = Must(trust::PendingKeyRequest::Sign(bundle(), wanted, device, random));
  NOMEN_ASSIGN(const Bytes reply, authority_->Issue(pending.request()));
  return Must(pending.OpenReply(reply));
}

Result<trust::KeyReply> Site::Fetch(const falcon::PrivateKey& device, std::string_view identity,
                                    std::string_view period) {
  return Fetch(device, {.keys = {Key(identity, period)}});
}

}  // namespace nomen::test
