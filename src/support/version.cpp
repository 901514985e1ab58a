#include "support/version.h"

namespace tilecheck {

std::string_view tool_version() {
  return TILECHECK_VERSION;
}

}  // namespace tilecheck
