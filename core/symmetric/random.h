// The source of fresh randomness. Internal code takes one as an argument, so that a test can
// supply its own; the programs and the public interface only ever pass SystemRandom().

#ifndef NOMEN_CORE_SYMMETRIC_RANDOM_H_
#define NOMEN_CORE_SYMMETRIC_RANDOM_H_

#include "core/base/secret.h"
#include "nomen/bytes.h"
#include "nomen/result.h"

namespace nomen {

class Random {
 public:
  virtual ~Random() = default;

  virtual Status Fill(MutableBytes out) = 0;

  Result<SecretKey> NewKey();
};

// OpenSSL's generator. It is thread-safe and reseeds after a fork.
Random& SystemRandom();

}  // namespace nomen

#endif  // NOMEN_CORE_SYMMETRIC_RANDOM_H_
