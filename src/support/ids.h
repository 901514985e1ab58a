#pragma once

#include <cstddef>
#include <type_traits>

namespace tilecheck {

// Ids are enums without enumerators, so that one table's id cannot index another.
template <typename Id>
  requires std::is_enum_v<Id>
constexpr std::size_t index_of(Id id) {
  return static_cast<std::size_t>(id);
}

// Appends `item` and returns its id.
template <typename Id, typename Table, typename Item>
Id append(Table& table, Item&& item) {
  table.push_back(static_cast<Item&&>(item));
  return static_cast<Id>(table.size() - 1);
}

}  // namespace tilecheck
