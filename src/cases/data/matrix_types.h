#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "cases/framework/case_builder.h"
#include "spec/matrix.h"

// The Wave and ThreadGroup matrices that the families about one matrix at a time choose from.
namespace tilecheck::cases {

enum class Extent : std::uint8_t { Smallest, Odd, Square, Oblong, Largest };

inline constexpr std::array kExtents = {Extent::Smallest, Extent::Odd, Extent::Square,
                                        Extent::Oblong, Extent::Largest};

// Small, yet it shows every mistake in an address. A sample's shape may be a single element, so the
// quick level also takes this one through each type, scope and layout.
inline constexpr Shape kTellingShape{7, 9};

// The other three arguments pick one of the extent's legal shapes, so that a family meets many.
MatrixType matrix_type(ComponentType component, MatrixUse use, MatrixScope scope, Extent extent);

// What stands for a matrix at the quick level. A software driver takes minutes to compile a large
// Wave matrix of whole tiles, so one of a common type loses four rows or columns, and is skipped
// there.
MatrixType for_quick_level(MatrixType type);

// What today's drivers construct. A generated sample may hold none of these.
std::vector<MatrixType> hardware_matrices();

struct SampledMatrix {
  MatrixType type;
  Level level = Level::Full;
};

// Every combination. The quick level has the hardware's matrices and each component type once at
// each scope; `turn` says with which use and extent, so that two families can differ.
std::vector<SampledMatrix> sampled_matrices(std::uint32_t turn);

// Too costly to run with every kind of data.
constexpr bool is_large(Shape shape) {
  return shape.elements() > 1024;
}

// Groups for ThreadGroup scope, beside the two waves that any_group() prefers.
enum class GroupForm : std::uint8_t { OneWave, ThreeWaves, PartialWave, Largest };

inline constexpr std::array kGroupForms = {GroupForm::OneWave, GroupForm::ThreeWaves,
                                           GroupForm::PartialWave, GroupForm::Largest};

std::string_view name(GroupForm form);
GroupSizes groups_of(GroupForm form);

// Adds the type, use, scope and shape.
CaseBuilder with_matrix(CaseBuilder builder, const MatrixType& type);

}  // namespace tilecheck::cases
