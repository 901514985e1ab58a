#include "devices/vulkan/glsl/staged.h"

#include "devices/vulkan/glsl/types.h"
#include "support/bytes.h"

namespace tilecheck::vulkan::glsl {

Shape lines_of(Shape shape, MatrixLayout layout) {
  return layout == MatrixLayout::RowMajor ? shape : shape.transposed();
}

std::string_view matrix_layout_name(MatrixLayout layout) {
  return layout == MatrixLayout::RowMajor ? "gl_CooperativeMatrixLayoutRowMajor"
                                          : "gl_CooperativeMatrixLayoutColumnMajor";
}

Staged::Staged(Source& source, const MatrixType& type, MatrixLayout layout, std::uint32_t skip)
    : source_(source),
      type_(type),
      layout_(layout),
      lines_(lines_of(type.shape, layout)),
      stride_(round_up(lines_.columns * size_of(type.component), kMatrixRowAlignment)),
      start_(fmt::format("({} + {}u)", source.reserve_scratch(type.scope, skip + bytes()), skip)) {}

void Staged::load(std::string_view matrix) const {
  transfer("coopMatLoad", matrix);
  synchronise();
}

void Staged::synchronise() const {
  const std::string_view scope = is_wave() ? "gl_ScopeSubgroup" : "gl_ScopeWorkgroup";
  const bool in_step = is_wave() && source_.target().lanes_in_step;
  source_.line(
      "{}{}, gl_StorageSemanticsBuffer | gl_StorageSemanticsShared, gl_SemanticsAcquireRelease);",
      in_step ? "memoryBarrier(" : fmt::format("controlBarrier({}, ", scope), scope);
}

std::string Staged::scratch(ComponentType element) const {
  std::string array = fmt::format("scratch_{}_", name(element));
  source_.declare_array({.kind = Descriptor::Kind::Scratch}, scalar_type(source_, element), array);
  return array;
}

std::string Staged::element(std::string_view at) const {
  return fmt::format("{}[({} + line_ * {}u) / {}u + {}]", scratch(type_.component), start_, stride_,
                     size_of(type_.component), at);
}

void Staged::for_each_element(std::uint32_t width, const Body& body) const {
  const std::uint32_t columns = round_up(lines_.columns, width);
  const std::uint32_t threads =
      is_wave() ? source_.choices().wave_size : source_.program().group_size();
  synchronise();
  source_.block(fmt::format("[[dont_unroll]] for (uint e_ = {} * {}u; e_ < {}u; e_ += {}u)",
                            is_wave() ? "gl_SubgroupInvocationID" : "gl_LocalInvocationIndex",
                            width, lines_.rows * columns, width * threads),
                [&] {
                  source_.line("const uint line_ = e_ / {0}u, at_ = e_ % {0}u;", columns);
                  body();
                });
  synchronise();
}

void Staged::transfer(std::string_view function, std::string_view matrix) const {
  source_.line("{}({}, {}, {} / 4u, {}u, {});", function, matrix, scratch(ComponentType::U32),
               start_, stride_ / 4, matrix_layout_name(layout_));
}

}  // namespace tilecheck::vulkan::glsl
