#include "client/cli/report.h"

#include <nlohmann/json.hpp>

#include "core/base/printable.h"
#include "core/envelope/encrypt.h"
#include "core/trust/bundle_contents.h"

namespace nomen::cli {
namespace {

using envelope::AuthorityName;
using Json = nlohmann::ordered_json;

// A path need not be UTF-8.
std::string Dump(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string Line(const std::string& text) { return Printable(text) + "\n"; }

std::string Field(std::string label, const std::string& value) {
  label.resize(13, ' ');
  return Line("  " + label + value);
}

std::string Joined(std::span<const std::string> texts) {
  std::string joined;
  for (const std::string& text : texts) joined.append(joined.empty() ? "" : ", ").append(text);
  return joined;
}

std::vector<std::string> AddressesOf(const Bundle& bundle) {
  std::vector<std::string> texts;
  texts.reserve(bundle.contents().addresses.size());
  for (const trust::Address& address : bundle.contents().addresses) texts.push_back(address.text());
  return texts;
}

const char* NameOf(keyring::Trusted outcome) {
  if (outcome == keyring::Trusted::kAdded) return "added";
  return outcome == keyring::Trusted::kUpdated ? "updated" : "unchanged";
}

std::string KeyCounts(const rpc::Fetched& fetched) {
  std::string text =
      "fetched " + std::to_string(fetched.new_keys) + (fetched.new_keys == 1 ? " key" : " keys");
  if (fetched.held_keys > 0) text += ", " + std::to_string(fetched.held_keys) + " already at hand";
  return text;
}

std::string BundleFields(const Bundle& bundle) {
  return Field("fingerprint", bundle.fingerprint().text()) +
         Field("domains", bundle.domains().empty() ? "any" : Joined(bundle.domains())) +
         Field("parameters", std::string(ParameterSetName(bundle.parameter_set()))) +
         Field("period", std::string(PeriodLengthName(bundle.period_length()))) +
         Field("generation", std::to_string(bundle.contents().current().number)) +
         Field("refresh by", FormatDate(bundle.refresh_by()));
}

std::string TextOf(const EnrolmentStatus& enrolment) {
  return enrolment.identity.text() + " (device " + enrolment.device_id.substr(0, 16) +
         (enrolment.ends.has_value() ? ", until " + FormatTime(*enrolment.ends) : "") + ")";
}

std::string TextOf(const KeyRun& run) {
  return run.identity.text() + ", " + run.first.text() +
         (run.count > 1 ? " to " + run.last.text() : "") + " (generation " +
         std::to_string(run.generation) + ")";
}

Json JsonOf(const Bundle& bundle) {
  return {{"fingerprint", bundle.fingerprint().text()},
          {"addresses", AddressesOf(bundle)},
          {"domains", bundle.contents().domains},
          {"parameters", ParameterSetName(bundle.parameter_set())},
          {"period", PeriodLengthName(bundle.period_length())},
          {"generation", bundle.contents().current().number},
          {"serial", bundle.serial()},
          {"refresh_by", FormatTime(bundle.refresh_by())}};
}

Json JsonOf(const rpc::Refreshed& refreshed) {
  Json json = JsonOf(refreshed.bundle);
  json["result"] = NameOf(refreshed.outcome);
  return json;
}

Json JsonOf(const rpc::Fetched& fetched) {
  return {{"identity", fetched.name.text()},
          {"authority", fetched.bundle.fingerprint().text()},
          {"keys_fetched", fetched.new_keys},
          {"keys_at_hand", fetched.held_keys}};
}

Json JsonOf(const EnrolmentStatus& enrolment) {
  return {{"identity", enrolment.identity.text()},
          {"device", enrolment.device_id},
          {"endorsed", enrolment.endorsed.has_value() ? Json(enrolment.endorsed->text()) : Json()},
          {"ends", enrolment.ends.has_value() ? Json(FormatTime(*enrolment.ends)) : Json()}};
}

Json JsonOf(const KeyRun& run) {
  return {{"identity", run.identity.text()},
          {"generation", run.generation},
          {"first", run.first.text()},
          {"last", run.last.text()},
          {"count", run.count}};
}

Json ArrayOf(const auto& items) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(JsonOf(item));
  return array;
}

}  // namespace

std::string ReportTrust(std::span<const rpc::Refreshed> trusted, bool json) {
  if (json) return Dump({{"authorities", ArrayOf(trusted)}});
  std::string text;
  for (const auto& [bundle, outcome] : trusted) {
    text += Line("trusted " + Joined(AddressesOf(bundle)) + " (" + NameOf(outcome) + ")");
    text += BundleFields(bundle);
  }
  return text;
}

std::string ReportEnroll(const rpc::Fetched& fetched, bool json) {
  if (json) return Dump(JsonOf(fetched));
  return Line("enrolled as " + fetched.name.text() + " with " + AuthorityName(fetched.bundle) +
              ": " + KeyCounts(fetched));
}

std::string ReportFetch(std::span<const rpc::Refreshed> refreshed,
                        std::span<const rpc::Fetched> fetched, bool json) {
  if (json) return Dump({{"identities", ArrayOf(fetched)}, {"bundles", ArrayOf(refreshed)}});
  std::string text;
  for (const rpc::Fetched& each : fetched) {
    text += Line(each.name.text() + " at " + AuthorityName(each.bundle) + ": " + KeyCounts(each));
  }
  for (const auto& [bundle, outcome] : refreshed) {
    text += Line("bundle of " + AuthorityName(bundle) + ": " + NameOf(outcome));
  }
  return text;
}

std::string ReportStatus(const os::Path& home, std::span<const AuthorityStatus> authorities,
                         bool json) {
  if (json) {
    Json array = Json::array();
    for (const auto& [bundle, enrolments, keys] : authorities) {
      array.push_back(JsonOf(bundle));
      array.back()["enrolments"] = ArrayOf(enrolments);
      array.back()["keys"] = ArrayOf(keys);
    }
    return Dump({{"home", home.string()}, {"authorities", array}});
  }
  std::string text = Line("home " + home.string());
  if (authorities.empty()) text += "no authority is trusted; run `nomen trust` or `nomen enroll`\n";
  for (const auto& [bundle, enrolments, keys] : authorities) {
    text += Line("authority " + Joined(AddressesOf(bundle)));
    text += BundleFields(bundle);
    if (enrolments.empty()) text += Field("enrolled", "no");
    for (const EnrolmentStatus& each : enrolments) text += Field("enrolled", TextOf(each));
    for (const KeyRun& run : keys) text += Field("keys", TextOf(run));
  }
  return text;
}

}  // namespace nomen::cli
