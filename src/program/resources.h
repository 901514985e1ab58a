#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tilecheck::program {

// Registers t, u and b.
enum class ResourceClass : std::uint8_t { Srv, Uav, Cbv };
enum class ResourceKind : std::uint8_t { Raw, Structured, Typed, Constant };

struct Register {
  ResourceClass resource_class = ResourceClass::Srv;
  std::uint32_t space = 0;
  std::uint32_t number = 0;

  auto operator<=>(const Register&) const = default;
};

// One declared resource, or an array of them in consecutive registers.
struct ResourceRange {
  std::string name;
  Register first;
  std::optional<std::uint32_t> count = 1;  // None for an unbounded array.
  ResourceKind kind = ResourceKind::Raw;
  std::uint32_t size = 0;  // A structured buffer's stride, or a constant buffer's bytes.
  bool has_counter = false;
  bool is_coherent = false;  // globallycoherent
};

struct DescriptorRange {
  Register first;
  std::optional<std::uint32_t> count = 1;
  std::uint32_t table_offset = 0;
};

struct RootParameter {
  enum class Kind : std::uint8_t { Table, Constants, Descriptor };
  Kind kind = Kind::Table;
  Register place;                       // Of constants or a descriptor.
  std::uint32_t words = 0;              // Of constants.
  std::vector<DescriptorRange> ranges;  // Of a table.
};

}  // namespace tilecheck::program
