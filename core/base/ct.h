// Helpers for code whose branches and addresses must not depend on secrets.

#ifndef NOMEN_CORE_BASE_CT_H_
#define NOMEN_CORE_BASE_CT_H_

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include "nomen/bytes.h"

#ifdef NOMEN_MARK_SECRETS
#include <valgrind/memcheck.h>
#endif

namespace nomen::ct {

// With NOMEN_MARK_SECRETS, Valgrind reports each branch or address that depends on marked memory
// until it is declassified. Otherwise these do nothing. Give the reason at every Declassify.
template <typename T, size_t N>
void MarkSecret([[maybe_unused]] std::span<T, N> values) {
#ifdef NOMEN_MARK_SECRETS
  VALGRIND_MAKE_MEM_UNDEFINED(values.data(), values.size_bytes());
#endif
}

template <typename T, size_t N>
void Declassify([[maybe_unused]] std::span<T, N> values) {
#ifdef NOMEN_MARK_SECRETS
  VALGRIND_MAKE_MEM_DEFINED(values.data(), values.size_bytes());
#endif
}

template <std::integral T>
T Declassified(T value) {
  Declassify(std::span(&value, 1));
  return value;
}

// Hides a value from the optimiser, which could otherwise turn a mask back into a branch.
template <typename T>
  requires std::integral<T> || std::is_pointer_v<T>
T Opaque(T value) {
  asm("" : "+r"(value));
  return value;
}

// 0xff if the contents are equal, else 0. The sizes are public and must be equal.
uint8_t EqualMask(ByteView a, ByteView b);

// Reveals the sizes and whether the contents are equal, and nothing else.
bool Equal(ByteView a, ByteView b);

}  // namespace nomen::ct

#endif  // NOMEN_CORE_BASE_CT_H_
