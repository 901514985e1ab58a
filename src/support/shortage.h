#pragma once

#include <exception>
#include <string>
#include <system_error>

namespace tilecheck {

// Whether the machine ran out of memory, disk, threads or open files. That is exit code 3: it is
// never the fault of the input, the compiler or the device. So code that turns an exception into a
// verdict or into InputError must let these through.
bool is_shortage(const std::exception& error);
bool is_shortage(std::error_code cause);

// what(), except that a failed allocation says "out of memory".
std::string message_of(const std::exception& error);

}  // namespace tilecheck
