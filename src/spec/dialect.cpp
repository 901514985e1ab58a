#include "spec/dialect.h"

#include "support/ids.h"

namespace tilecheck {

std::string_view name(Dialect dialect) {
  constexpr std::array<std::string_view, kDialects.size()> kNames = {
      "preview", "main", "main-bitwise", "main-signed", "main-renumbered"};
  return kNames[index_of(dialect)];
}

std::optional<Dialect> dialect_named(std::string_view text) {
  for (const Dialect dialect : kDialects) {
    if (name(dialect) == text) return dialect;
  }
  return std::nullopt;
}

}  // namespace tilecheck
