// The encoding and the rules of a bundle's fields between its root key and its signature.

#ifndef NOMEN_CORE_TRUST_BUNDLE_CODEC_H_
#define NOMEN_CORE_TRUST_BUNDLE_CODEC_H_

#include "core/base/codec.h"
#include "core/trust/bundle_contents.h"
#include "nomen/result.h"

namespace nomen::trust {

// Both check every rule, and fail with kInvalidInput.
Status WriteContents(const BundleContents& contents, Encoder& out);
Result<BundleContents> ReadContents(ByteView bytes);

}  // namespace nomen::trust

#endif  // NOMEN_CORE_TRUST_BUNDLE_CODEC_H_
