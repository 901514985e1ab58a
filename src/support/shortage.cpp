#include "support/shortage.h"

#include <cerrno>
#include <new>

namespace tilecheck {
namespace {

bool is_failed_allocation(const std::exception& error) {
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
}

}  // namespace

bool is_shortage(const std::exception& error) {
  const auto* const system = dynamic_cast<const std::system_error*>(&error);
  return is_failed_allocation(error) || (system != nullptr && is_shortage(system->code()));
}

bool is_shortage(std::error_code cause) {
  using std::errc;
#ifdef EDQUOT
  if (cause == static_cast<errc>(EDQUOT)) return true;
#endif
  // The last is what starting a thread or a process gives.
  return cause == errc::not_enough_memory || cause == errc::no_space_on_device ||
         cause == errc::file_too_large || cause == errc::too_many_files_open ||
         cause == errc::too_many_files_open_in_system ||
         cause == errc::resource_unavailable_try_again;
}

std::string message_of(const std::exception& error) {
  return is_failed_allocation(error) ? "out of memory" : error.what();
}

}  // namespace tilecheck
