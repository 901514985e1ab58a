#include "cases/data/matrix_types.h"

#include <algorithm>

#include "cases/families/family.h"
#include "support/ids.h"

namespace tilecheck::cases {
namespace {

constexpr auto kOdd = std::to_array<Shape>({{5, 7}, {33, 17}, {9, 127}, {13, 11}, {65, 31}});
constexpr auto kSquare = std::to_array<Shape>({{4, 4}, {32, 32}, {8, 8}, {64, 64}, {12, 12}});
constexpr auto kOblong =
    std::to_array<Shape>({{8, 4}, {24, 40}, {128, 6}, {4, 8}, {16, 64}, {96, 48}, {32, 8}});

std::size_t position_of(ComponentType component) {
  return std::ranges::find(kComponentTypes, component) - kComponentTypes.begin();
}

Shape with_k(MatrixUse use, std::uint32_t k, std::uint32_t other) {
  return use == MatrixUse::A ? Shape{other, k} : Shape{k, other};
}

Shape shape_of(Extent extent, MatrixUse use, MatrixScope scope, std::size_t turn) {
  const bool has_k = use != MatrixUse::Accumulator;
  switch (extent) {
    case Extent::Smallest: return has_k ? with_k(use, min_k(scope), 1) : Shape{1, 1};
    case Extent::Odd: return kOdd[turn % kOdd.size()];
    case Extent::Square: return kSquare[turn % kSquare.size()];
    case Extent::Oblong: return kOblong[turn % kOblong.size()];
    default:
      return has_k && max_k(scope) > 128 && turn % 2 == 0 ? with_k(use, max_k(scope), 10)
                                                          : Shape{128, 128};
  }
}

}  // namespace

MatrixType matrix_type(ComponentType component, MatrixUse use, MatrixScope scope, Extent extent) {
  const std::size_t turn = position_of(component) + index_of(use) + 3 * index_of(scope);
  return {component, shape_of(extent, use, scope, turn), use, scope};
}

MatrixType for_quick_level(MatrixType type) {
  using enum ComponentType;
  constexpr std::array kCommon = {I8, U8, I32, U32, F16, F32};
  auto& [rows, columns] = type.shape;
  if (type.scope == MatrixScope::Wave && is_large(type.shape) && rows % 8 == 0 &&
      columns % 8 == 0 && std::ranges::count(kCommon, type.component) != 0) {
    (type.use == MatrixUse::A ? rows : columns) -= 4;
  }
  return type;
}

std::vector<MatrixType> hardware_matrices() {
  using enum ComponentType;
  using enum MatrixUse;
  using enum MatrixScope;
  return {{F16, {16, 16}, A, Wave},
          {F16, {8, 16}, A, Wave},
          {F16, {16, 8}, B, Wave},
          {F16, {16, 16}, Accumulator, Wave},
          {F32, {8, 8}, Accumulator, Wave},
          {F32, {16, 16}, Accumulator, Wave},
          {I8, {16, 32}, A, Wave},
          {U8, {32, 16}, B, Wave},
          {I32, {16, 16}, Accumulator, Wave},
          {F16, {16, 16}, B, ThreadGroup},
          {I8, {16, 32}, A, ThreadGroup},
          {F32, {32, 16}, Accumulator, ThreadGroup}};
}

std::vector<SampledMatrix> sampled_matrices(std::uint32_t turn) {
  std::vector<SampledMatrix> samples;
  for (const MatrixType& type : hardware_matrices()) samples.push_back({type, Level::Quick});
  for (const ComponentType component : kComponentTypes) {
    for (const MatrixScope scope : kUniformScopes) {
      const std::size_t pick = turn + position_of(component) + 2 * index_of(scope);
      for (const MatrixUse use : kUses) {
        for (const Extent extent : kExtents) {
          const MatrixType type = matrix_type(component, use, scope, extent);
          const bool picked =
              use == kUses[pick % kUses.size()] && extent == kExtents[pick % kExtents.size()];
          if (picked) samples.push_back({for_quick_level(type), Level::Quick});
          if (!picked || samples.back().type != type) samples.push_back({type, Level::Full});
        }
      }
    }
  }
  return samples;
}

std::string_view name(GroupForm form) {
  constexpr std::array kNames = {"one_wave", "three_waves", "partial_wave", "largest_group"};
  return kNames.at(index_of(form));
}

GroupSizes groups_of(GroupForm form) {
  return [form](std::uint32_t wave_size) -> std::vector<std::uint32_t> {
    switch (form) {
      case GroupForm::OneWave: return {wave_size};
      case GroupForm::ThreeWaves: return {3 * wave_size};
      case GroupForm::PartialWave: return {wave_size + wave_size / 2};
      default: return {kMaxGroupSize, 512, 256, 128};
    }
  };
}

CaseBuilder with_matrix(CaseBuilder builder, const MatrixType& type) {
  builder.with("type", type.component).with("use", type.use);
  builder.with("scope", type.scope).with("shape", type.shape);
  return builder;
}

}  // namespace tilecheck::cases
