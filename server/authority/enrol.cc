// Enrolment: binding a device key to the identity that an invite, a certificate or a token proves.

#include <functional>
#include <optional>
#include <utility>
#include <variant>

#include "core/base/check.h"
#include "core/base/codec.h"
#include "core/base/hex.h"
#include "core/trust/enrolment.h"
#include "server/authority/admit.h"
#include "server/authority/authority.h"
#include "server/authority/proofs.h"
#include "server/authority/standing.h"

namespace nomen::authority {
namespace {

// Someone who holds a device key and a proof of a name.
struct Applicant {
  trust::EnrolmentRequest request;
  Subject subject;
  // Whose rate its requests count against. Not its device key's, since anyone can make more.
  Digest credential;
  std::function<Result<Account>(const Admission&)> admit;
  std::optional<uint64_t> invite = {};
};

Result<Applicant> WithInvite(Context& context, const trust::UnprovenEnrolment& unproven) {
  const uint64_t number = unproven.invite_number();
  std::optional<store::InviteRow> invite;
  NOMEN_TRY(context.Read([&](store::Reader& reader, const Moment&) -> Status {
    NOMEN_ASSIGN(invite, context.FindInvite(reader, number));
    return {};
  }));
  if (!invite) return trust::UnknownInvite();
  NOMEN_ASSIGN(const SecretBytes secret,
               context.vault().Open(InviteBox(number), invite->secret_box));
  NOMEN_ASSIGN(trust::EnrolmentRequest request,
               unproven.Prove(Decoder(secret.Expose()).SecretArray<SecretKey::kSize>()));
  // An invite admits one key alone, and whoever else finds it must not use up that key's rate.
  const Digest device = trust::DeviceIdOf(request.device_key()).bytes;
  return Applicant{std::move(request),
                   {.identity = invite->identity, .holder = invite->holder},
                   device,
                   [number](const Admission& at) { return AdmitByInvite(at, number); },
                   number};
}

Result<Applicant> WithCertificate(Context& context, const trust::UnprovenEnrolment& unproven,
                                  const trust::CertificateProof& proof) {
  const SharedSettings settings = context.settings();
  if (!settings->verifier) return NotAccepted("certificates");
  NOMEN_ASSIGN(const VerifiedCertificate verified,
               settings->verifier->VerifyCertificate(proof, unproven.challenge(), context.Now()));
  return Applicant{
      unproven.Accept(), {verified.identity.text()}, verified.key, [verified](const Admission& at) {
        return AdmitByCertificate(at, verified);
      }};
}

Result<Applicant> WithToken(Context& context, const trust::UnprovenEnrolment& unproven,
                            const trust::TokenProof& proof) {
  const SharedSettings settings = context.settings();
  if (!settings->verifier) return NotAccepted("tokens");
  NOMEN_ASSIGN(const VerifiedToken verified,
               settings->verifier->VerifyToken(proof.token.Expose(), context.Now()));
  return Applicant{unproven.Accept(),
                   {verified.identity.text()},
                   AccountHash(verified.identity.text(), verified.issuer, verified.subject),
                   [verified](const Admission& at) { return AdmitByToken(at, verified); }};
}

Result<Applicant> Authenticate(Context& context, trust::SignedRequest request) {
  NOMEN_ASSIGN(const trust::UnprovenEnrolment unproven,
               trust::UnprovenEnrolment::Verify(context.edition()->bundle, request));
  if (const auto* proof = std::get_if<trust::CertificateProof>(&unproven.proof())) {
    return WithCertificate(context, unproven, *proof);
  }
  if (const auto* proof = std::get_if<trust::TokenProof>(&unproven.proof())) {
    return WithToken(context, unproven, *proof);
  }
  return WithInvite(context, unproven);
}

// A certificate or a token names no holder, so its refusal is for the present one to read.
Error Refuse(Context& context, const Applicant& applicant, const Digest& device, Error error) {
  if (error.code == Code::kUnavailable) return error;
  Subject subject = applicant.subject;
  subject.device.assign(device.begin(), device.end());
  if (applicant.invite) return context.RefuseInvite(*applicant.invite, subject, std::move(error));

  const Status read = context.Read([&](store::Reader& reader, const Moment& moment) -> Status {
    NOMEN_ASSIGN(const auto holder, context.FindHolder(reader, moment, subject.identity));
    if (holder) subject.holder = holder->number;
    return {};
  });
  if (read.code() == Code::kUnavailable) return read.error();
  return context.RefuseApplicant(subject, std::move(error));
}

}  // namespace

Result<Bytes> Authority::Enrol(trust::SignedRequest request) {
  Context& context = *context_;
  const Result<Applicant> applicant = Authenticate(context, request);
  if (applicant.code() == Code::kOverloaded) return applicant.error();
  if (!applicant.ok()) return context.RefuseStranger(applicant.error());
  NOMEN_TRY(context.Throttle(applicant->credential));

  const falcon::PublicKey& key = applicant->request.device_key();
  const Digest device = trust::DeviceIdOf(key).bytes;
  Account account;
  Moment admitted;
  const Status status =
      context.Write([&](store::Transaction& transaction, const Moment& moment) -> Status {
        NOMEN_ASSIGN(account, applicant->admit({context, transaction, moment, key, device}));
        admitted = moment;
        return {};
      });
  if (!status.ok()) return Refuse(context, *applicant, device, status.error());
  ++context.counters().enrolments;
  context.log().Info("enrolled",
                     {{"identity", account.device.identity}, {"device", ToHex(device)}});

  NOMEN_ASSIGN(const trust::Standing standing,
               StandingOf(context, account, admitted, {.endorse = &key, .grants = true}));
  return applicant->request.SealReply(standing, context.random());
}

}  // namespace nomen::authority
