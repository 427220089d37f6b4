// Memory for secrets that live long.

#ifndef NOMEN_CORE_BASE_LOCKED_H_
#define NOMEN_CORE_BASE_LOCKED_H_

#include <cstddef>
#include <memory>
#include <new>
#include <utility>

namespace nomen {

// Zeroed pages that are left out of core dumps and, as far as RLIMIT_MEMLOCK allows, out of swap.
void* AllocateLockedPages(size_t size);

// Wipes the pages and returns them to the system.
void FreeLockedPages(void* pages, size_t size);

// False once the system has refused to lock any of those pages.
bool EveryPageWasLocked();

template <typename T>
struct LockedDeleter {
  void operator()(T* object) const {
    object->~T();
    FreeLockedPages(object, sizeof(T));
  }
};

// Owns a T in locked pages. That covers what T holds inline, not what it points to.
template <typename T>
using Locked = std::unique_ptr<T, LockedDeleter<T>>;

template <typename T, typename... Arguments>
Locked<T> MakeLocked(Arguments&&... arguments) {
  return Locked<T>(new (AllocateLockedPages(sizeof(T))) T(std::forward<Arguments>(arguments)...));
}

}  // namespace nomen

#endif  // NOMEN_CORE_BASE_LOCKED_H_
