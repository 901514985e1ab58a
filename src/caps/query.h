#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>

#include "spec/matrix.h"

// The six questions of D3D12's capability query, in their most exact form. There is no "any" wave
// size, and a yes for one shape says nothing about its multiples.
namespace tilecheck::caps {

struct ConstructionQuery {
  MatrixType matrix;
  std::uint32_t wave_size = 0;
  std::uint32_t group_size = 0;

  auto operator<=>(const ConstructionQuery&) const = default;
};

struct ProductTypes {
  ComponentType a = ComponentType::F16;
  ComponentType b = ComponentType::F16;
  ComponentType accumulator = ComponentType::F16;

  auto operator<=>(const ProductTypes&) const = default;
};

struct WaveMultiplyQuery {
  ProductTypes types;
  ProductShape shape;
  std::uint32_t wave_size = 0;

  auto operator<=>(const WaveMultiplyQuery&) const = default;
};

// The answer's group sizes say whether `group_size` will do.
struct ThreadGroupMultiplyQuery {
  ProductTypes types;
  ProductShape shape;
  std::uint32_t wave_size = 0;
  std::uint32_t group_size = 0;

  auto operator<=>(const ThreadGroupMultiplyQuery&) const = default;
};

struct VectorMatrixQuery {
  ComponentType vector = ComponentType::F16;
  ComponentType matrix = ComponentType::F16;
  std::optional<ComponentType> bias;
  ComponentType result = ComponentType::F16;

  auto operator<=>(const VectorMatrixQuery&) const = default;
};

struct OuterProductQuery {
  ComponentType input = ComponentType::F16;
  ComponentType result = ComponentType::F16;

  auto operator<=>(const OuterProductQuery&) const = default;
};

enum class Destination : std::uint8_t { Buffer, GroupShared };

struct AccumulateStoreQuery {
  ComponentType type = ComponentType::F32;
  Destination destination = Destination::Buffer;
  // D3D12 has one answer for all scopes; Vulkan does not. A vector has Thread scope.
  MatrixScope scope = MatrixScope::Wave;

  auto operator<=>(const AccumulateStoreQuery&) const = default;
};

using Query = std::variant<ConstructionQuery, WaveMultiplyQuery, ThreadGroupMultiplyQuery,
                           VectorMatrixQuery, OuterProductQuery, AccumulateStoreQuery>;

// The values are D3D12's.
enum class SupportFlag : std::uint32_t {
  Supported = 1,
  EmulatedInputs = 2,
  EmulatedOutputs = 4,
  Transpose = 8,
};

// The multiples of `min` up to `max`.
struct GroupSizes {
  std::uint32_t min = 0;
  std::uint32_t max = 0;
  std::uint32_t preferred = 0;  // 0 is no preference.

  bool allow(std::uint32_t size) const {
    return min != 0 && size >= min && size <= max && size % min == 0;
  }
  auto operator<=>(const GroupSizes&) const = default;
};

// As the device gave it, so it may be malformed. A BOOL answer is the flags 0 or 1.
struct Answer {
  std::uint32_t flags = 0;
  GroupSizes group_sizes;  // Of a ThreadGroup multiply.

  bool has(SupportFlag flag) const { return (flags & static_cast<std::uint32_t>(flag)) != 0; }
  auto operator<=>(const Answer&) const = default;
};

// "SUPPORTED | TRANSPOSE", or "not supported".
std::string describe_flags(std::uint32_t flags);
// "construction of Matrix<F16, 16, 8, A, Wave> at wave size 32, group size 64"
std::string describe(const Query& query);
// The query, a colon and the answer.
std::string describe(const Query& query, const Answer& answer);

}  // namespace tilecheck::caps
