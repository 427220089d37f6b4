// Enrolment: binding a device key to the identity that an invite was made for.

#include <optional>
#include <utility>

#include "core/base/check.h"
#include "core/base/codec.h"
#include "core/base/hex.h"
#include "core/trust/enrolment.h"
#include "core/trust/revocation_contents.h"
#include "server/authority/authority.h"
#include "server/authority/context.h"
#include "server/authority/standing.h"

namespace nomen::authority {
namespace {

// Someone who holds a device key and knows an invite's secret.
struct Applicant {
  trust::EnrolmentRequest request;
  Digest device;
  uint64_t invite;
  Subject subject;
};

Result<store::InviteRow> InviteNumbered(Context& context, store::Reader& reader, uint64_t number) {
  NOMEN_ASSIGN(auto row, context.FindInvite(reader, number));
  if (!row) return trust::UnknownInvite();
  return *std::move(row);
}

Result<Applicant> Authenticate(Context& context, trust::SignedRequest signed_request) {
  NOMEN_ASSIGN(const trust::UnprovenEnrolment unproven,
               trust::UnprovenEnrolment::Verify(context.edition()->bundle, signed_request));
  store::InviteRow invite;
  NOMEN_TRY(context.Read([&](store::Reader& reader, const Moment&) -> Status {
    NOMEN_ASSIGN(invite, InviteNumbered(context, reader, unproven.invite_number()));
    return {};
  }));
  NOMEN_ASSIGN(const SecretBytes secret,
               context.vault().Open(InviteBox(invite.number), invite.secret_box));
  NOMEN_ASSIGN(trust::EnrolmentRequest request,
               unproven.Prove(Decoder(secret.Expose()).SecretArray<SecretKey::kSize>()));
  const Digest device = trust::DeviceIdOf(request.device_key()).bytes;
  return Applicant{std::move(request),
                   device,
                   invite.number,
                   {invite.identity, {device.begin(), device.end()}, invite.holder}};
}

// Spends the invite. A key that is enrolled already keeps its row, and so cannot shed a revocation.
Result<Account> Admit(Context& context, store::Transaction& transaction, const Applicant& applicant,
                      const Moment& moment) {
  const Time now = moment.now;
  NOMEN_ASSIGN(store::InviteRow invite, InviteNumbered(context, transaction, applicant.invite));
  NOMEN_ASSIGN(const store::HolderRow holder,
               context.HolderOf(transaction, moment, invite.identity));
  NOMEN_TRY(CheckInvite(invite, holder, applicant.device, now));
  const bool repeated = !invite.device.empty();

  NOMEN_ASSIGN(std::optional<Account> account,
               context.FindAccount(transaction, moment, applicant.device));
  if (!account) {
    if (repeated) return Error(Code::kRefused, "this invite has been used");
    if (trust::ListsDevice(moment.revocations(), applicant.device)) {
      return Error(Code::kRefused, "this device key has been revoked",
                   "enrol with a new key; the invite is still good");
    }
    const ByteView key = applicant.request.device_key().bytes();
    account = Account{{.id = applicant.device,
                       .identity = holder.identity,
                       .holder = holder.number,
                       .public_key = {key.begin(), key.end()},
                       .proof_type = store::kInviteProof,
                       .proof_id = Encoder().U64(invite.number).ToBytes(),
                       .enrolled = now},
                      holder};
    NOMEN_TRY(transaction.Put(context.vault().WithMac(account->device)));
  } else if (account->device.identity != invite.identity) {
    return Error(Code::kRefused, "this device key belongs to another identity",
                 "enrol with a new key; the invite is still good");
  }
  NOMEN_TRY(CheckAccount(*account, now));

  if (!repeated) {
    invite.device = applicant.subject.device;
    NOMEN_TRY(transaction.Put(context.vault().WithMac(invite)));
  }
  AuditRecord record{Event::kEnrolled,
                     applicant.subject,
                     {{"proof", "invite"}, {"invite", std::to_string(invite.number)}}};
  if (repeated) record.details.push_back({"repeated", "yes"});
  NOMEN_TRY(context.Audit(transaction, now, record));
  return *std::move(account);
}

}  // namespace

Result<Bytes> Authority::Enrol(trust::SignedRequest request) {
  Context& context = *context_;
  const Result<Applicant> applicant = Authenticate(context, request);
  if (!applicant.ok()) return context.RefuseStranger(applicant.error());
  NOMEN_TRY(context.Throttle(applicant->device));

  Account account;
  Moment admitted;
  const Status status =
      context.Write([&](store::Transaction& transaction, const Moment& moment) -> Status {
        NOMEN_ASSIGN(account, Admit(context, transaction, *applicant, moment));
        admitted = moment;
        return {};
      });
  if (!status.ok())
    return context.RefuseInvite(applicant->invite, applicant->subject, status.error());
  ++context.counters().enrolments;
  context.log().Info("enrolled",
                     {{"identity", account.device.identity}, {"device", ToHex(account.device.id)}});

  NOMEN_ASSIGN(const trust::Standing standing,
               StandingOf(context, account, admitted,
                          {.endorse = &applicant->request.device_key(), .grants = true}));
  return applicant->request.SealReply(standing, context.random());
}

}  // namespace nomen::authority
