// Spreads a batch over the processor's cores.

#ifndef NOMEN_CORE_BASE_PARALLEL_H_
#define NOMEN_CORE_BASE_PARALLEL_H_

#include <cstddef>
#include <functional>

#include "nomen/result.h"

namespace nomen {

// A server that has threads of its own wants kOne.
enum class Cores { kOne, kAll };

// Calls work(first, size) for consecutive ranges of `grain` items, the last perhaps shorter, in no
// fixed order. After a failure no further range is begun, and one of the errors is returned.
Status ForEachRange(size_t count, size_t grain, Cores cores,
                    const std::function<Status(size_t first, size_t size)>& work);

}  // namespace nomen

#endif  // NOMEN_CORE_BASE_PARALLEL_H_
