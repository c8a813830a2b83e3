#include "linalg/buffer.h"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace nonneg {

// Otherwise the page faults on a packed copy of the data take as long as several iterations.
char* allocate_bytes(std::size_t bytes) {
  char* const storage = static_cast<char*>(::operator new(bytes));
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kHugePage = std::size_t{1} << 21;
  if (bytes >= 2 * kHugePage) {
    const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(storage) % kHugePage;
    madvise(storage + skipped, (bytes - skipped) / kHugePage * kHugePage, MADV_HUGEPAGE);
  }
#endif
  return storage;
}

}  // namespace nonneg
