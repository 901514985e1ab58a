#pragma once

#include <string>
#include <string_view>

namespace tilecheck {

// Text from a driver or a user, made safe for a terminal, JSON and XML. Bytes that are not UTF-8,
// and control characters other than the tab and the line feed, become \xNN. CRLF becomes LF.
std::string printable(std::string_view text);

}  // namespace tilecheck
