// A new authority: its root key, its first generation, its TLS anchor and its first bundle.

#ifndef NOMEN_SERVER_AUTHORITY_CREATE_H_
#define NOMEN_SERVER_AUTHORITY_CREATE_H_

#include "nomen/bundle.h"
#include "seal/seal.h"
#include "server/authority/settings.h"

namespace nomen::authority {

// The choices that can never change.
struct Charter {
  ParameterSet parameter_set = ParameterSet::kNtru2048;
  PeriodLength period_length = PeriodLength::kWeek;
};

// Writes it in one transaction. Fails with kInvalidInput if the store holds an authority.
Result<Bundle> CreateAuthority(store::Store& store, const seal::Seal& seal, const Charter& charter,
                               const Settings& settings, Time now, Random& random);

}  // namespace nomen::authority

#endif  // NOMEN_SERVER_AUTHORITY_CREATE_H_
