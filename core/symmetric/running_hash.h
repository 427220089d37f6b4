// SHA-512 of an input that arrives in pieces and is too long to keep.

#ifndef NOMEN_CORE_SYMMETRIC_RUNNING_HASH_H_
#define NOMEN_CORE_SYMMETRIC_RUNNING_HASH_H_

#include <memory>

#include "core/symmetric/hash.h"
#include "nomen/bytes.h"

namespace nomen {

// The input must start with its purpose, as for Sha512.
class RunningSha512 {
 public:
  RunningSha512();
  ~RunningSha512();

  void Add(ByteView bytes);
  Digest512 Finish() &&;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace nomen

#endif  // NOMEN_CORE_SYMMETRIC_RUNNING_HASH_H_
