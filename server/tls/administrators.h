// Whose client certificates may administer the authority from another machine.

#ifndef NOMEN_SERVER_TLS_ADMINISTRATORS_H_
#define NOMEN_SERVER_TLS_ADMINISTRATORS_H_

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "nomen/period.h"
#include "nomen/result.h"

namespace nomen::tls {

// Immutable, and cheap to copy.
class Administrators {
 public:
  // `roots` is PEM. A name with a colon is a URI, else one with an @ is an email address, and any
  // other is a DNS name. There are no patterns. Fails with kInvalidInput.
  static Result<Administrators> Make(std::string_view roots, std::vector<std::string> names);

  const std::string& roots() const;

  // The listed name that is an alternative name, of the same kind, in `certificate`. The caller
  // has seen proof of its key. `chain` may hold intermediates; both are PEM. Fails with
  // kUnauthenticated unless it chains to a root at `now`, and then with kRefused.
  Result<std::string> Identify(std::string_view certificate, std::string_view chain,
                               Time now) const;

 private:
  struct State;
  explicit Administrators(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace nomen::tls

#endif  // NOMEN_SERVER_TLS_ADMINISTRATORS_H_
