#include "server/audit/chain.h"

#include <utility>
#include <vector>

#include "core/base/check.h"
#include "core/base/ct.h"
#include "server/audit/pages.h"
#include "server/authority/context.h"

namespace nomen::audit {

std::optional<std::string> Follow(const authority::Vault& vault, Head& place,
                                  const Record& record) {
  const auto name = [&] { return "record " + std::to_string(record.sequence); };
  // A store orders the numbers from 2^63 before all others.
  if (record.chain != place.chain || record.sequence <= place.sequence ||
      record.sequence > INT64_MAX) {
    return name() + " is out of place: it was inserted, or put back after it was archived";
  }
  const Head previous = std::exchange(place, record.head());
  if (record.sequence != previous.sequence + 1) {
    const std::string first = std::to_string(previous.sequence + 1);
    if (record.sequence == previous.sequence + 2) return "record " + first + " is missing";
    return "records " + first + " to " + std::to_string(record.sequence - 1) + " are missing";
  }
  if (ct::Equal(record.mac, vault.MacOf(record.row(), previous.mac))) return std::nullopt;
  return name() + " does not match its MAC: it or the one before was changed, moved or forged";
}

Status Walk(authority::Context& context, uint64_t chain, const Walker& walker) {
  Pages pages(WholeChain(chain));
  Head place{.chain = chain};
  for (bool first = true; !pages.done(); first = false) {
    NOMEN_TRY(walker.go_on());
    std::optional<store::CheckpointRow> checkpoint;
    std::vector<Record> page;
    NOMEN_TRY(context.Read([&](store::Reader& reader, const authority::Moment&) -> Status {
      NOMEN_ASSIGN(checkpoint, reader.FindCheckpoint(chain));
      NOMEN_ASSIGN(page, pages.Next(reader));
      return {};
    }));

    const bool authentic = checkpoint && context.IsAuthentic(*checkpoint);
    if (first && checkpoint && !authentic) {
      NOMEN_TRY(walker.bad_checkpoint("the checkpoint does not match its MAC"));
    }
    const bool archived = authentic && checkpoint->sequence > place.sequence;
    if (archived) place = {chain, checkpoint->sequence, checkpoint->chain_mac};
    if (first || archived) NOMEN_TRY(walker.start(place));

    for (const Record& record : page) {
      NOMEN_ASSIGN(const bool more, walker.record(record, Follow(context.vault(), place, record)));
      if (!more) return {};
    }
  }
  return {};
}

}  // namespace nomen::audit
