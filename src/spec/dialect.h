#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "spec/matrix.h"

namespace tilecheck {

// The forms that LinAlg's DXIL and its header have had, oldest first. Each of DXC's main branch
// keeps the changes of those before it. docs/dxil.md has the table.
enum class Dialect : std::uint8_t {
  Preview,     // DXC 1.10.2605.24 and .37
  Main,        // The main branch of August 2026. A group-shared accumulation has a target type.
  Bitwise,     // It loses that type, and so converts nothing.
  Signed,      // Splat and OuterProduct say whether their input has a sign.
  Renumbered,  // The opcodes are no longer experimental.
};

inline constexpr std::array kDialects = {Dialect::Preview, Dialect::Main, Dialect::Bitwise,
                                         Dialect::Signed, Dialect::Renumbered};

// "preview", "main", "main-bitwise", "main-signed", "main-renumbered"
std::string_view name(Dialect dialect);
std::optional<Dialect> dialect_named(std::string_view text);

constexpr GroupSharedRules group_shared_rules_of(Dialect dialect) {
  return dialect == Dialect::Preview ? GroupSharedRules::Preview : GroupSharedRules::Current;
}

// Most operations are the same in several dialects, and so are most shaders.
class DialectSet {
 public:
  constexpr DialectSet(std::initializer_list<Dialect> dialects) {
    for (const Dialect dialect : dialects) bits_ |= bit(dialect);
  }

  static constexpr DialectSet from(Dialect first, Dialect last = kDialects.back()) {
    DialectSet set{};
    set.bits_ = 2 * bit(last) - bit(first);
    return set;
  }
  static constexpr DialectSet all() { return from(kDialects.front()); }

  constexpr bool empty() const { return bits_ == 0; }
  constexpr bool contains(Dialect dialect) const { return (bits_ & bit(dialect)) != 0; }
  // Of a set that is not empty.
  constexpr Dialect oldest() const { return static_cast<Dialect>(std::countr_zero(bits_)); }

  constexpr DialectSet operator&(DialectSet other) const {
    other.bits_ &= bits_;
    return other;
  }
  bool operator==(const DialectSet&) const = default;

 private:
  static constexpr unsigned bit(Dialect dialect) { return 1U << static_cast<unsigned>(dialect); }

  unsigned bits_ = 0;
};

}  // namespace tilecheck
