#include "client/keyring/open.h"

#include "core/base/check.h"

namespace nomen::keyring {

Result<Decrypted> OpenMessage(const Home& home, Source& message, Sink& plaintext,
                              const DecryptOptions& options, const FetchKey& fetch) {
  NOMEN_ASSIGN(const envelope::Header header, envelope::ReadHeader(message));
  NOMEN_ASSIGN(const Bundle bundle, BundleFor(home, header, options));
  Result<Unlocked> unlocked = Unlock(home, bundle, header, options);
  if (unlocked.code() == Code::kNoKey && fetch) unlocked = fetch(bundle, header);
  if (!unlocked.ok()) return unlocked.error();
  return ReadPayload(*unlocked, message, plaintext);
}

}  // namespace nomen::keyring
