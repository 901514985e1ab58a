#pragma once

#include <string>
#include <string_view>

namespace tilecheck {

// Text from a driver or a user, made safe for a terminal, JSON and XML. Bytes that are not UTF-8,
// and control characters other than the tab and the line feed, become \xNN. CRLF becomes LF.
std::string printable(std::string_view text);

// Printable, and with all that could start another line as \xNN too. For a name, a label or a path
// inside a line of output.
std::string one_line(std::string_view text);

}  // namespace tilecheck
