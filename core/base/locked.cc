#include "core/base/locked.h"

#include <sys/mman.h>

#include <atomic>

#include "core/base/secret.h"

namespace nomen {
namespace {

std::atomic<bool> every_page_was_locked = true;

}  // namespace

void* AllocateLockedPages(size_t size) {
  void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  madvise(pages, size, MADV_DONTDUMP);
  if (mlock(pages, size) != 0) every_page_was_locked = false;
  return pages;
}

void FreeLockedPages(void* pages, size_t size) {
  Wipe(pages, size);
  munmap(pages, size);
}

bool EveryPageWasLocked() { return every_page_was_locked; }

}  // namespace nomen
