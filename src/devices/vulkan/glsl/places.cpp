#include "devices/vulkan/glsl/places.h"

#include "devices/vulkan/glsl/staged.h"

namespace tilecheck::vulkan::glsl {

void for_layout(Source& source, std::string_view layout,
                const std::vector<MatrixLayout>& candidates,
                const std::function<std::string(MatrixLayout)>& obstacle,
                const std::function<void(MatrixLayout)>& body) {
  if (candidates.size() == 1) {
    if (const std::string why = obstacle(candidates[0]); !why.empty()) refuse("{}", why);
    return body(candidates[0]);
  }
  std::vector<Alternative> alternatives;
  alternatives.reserve(candidates.size() + 1);
  for (const MatrixLayout candidate : candidates) {
    alternatives.push_back({fmt::format("{} == {}u", layout, index_of(candidate)), [&, candidate] {
                              const std::string why = obstacle(candidate);
                              if (why.empty()) return body(candidate);
                              source.line("{}", source.trap({Trap::Kind::Inexpressible, why}));
                            }});
  }
  if (source.checks()) {
    alternatives.push_back(
        {"", [&] {
           source.line("{}", source.trap({Trap::Kind::Unsound,
                                          "the shader gives a number that is no matrix layout"}));
         }});
  }
  source.choose(alternatives);
}

std::string is_inside(Source& source, const Place& place, Shape shape) {
  if (!source.checks()) return {};
  source.emulate("bounds checks");
  if (is_optimal(place.layout)) {
    const std::uint64_t size = source.target().optimal_size(
        place.stored, is_transposed(place.layout) ? shape.transposed() : shape,
        stored_layout(place.layout));
    return place.memory.within(place.offset, fmt::format("{}ul", size));
  }
  const Shape lines = lines_of(shape, place.layout);
  return place.memory.within(place.offset,
                             fmt::format("{}ul * {} + {}ul", lines.rows - 1, place.stride,
                                         lines.columns * size_of(place.stored)));
}

std::string offset_in(const Memory::Array& array, std::string_view offset) {
  return array.start == 0 ? std::string(offset) : fmt::format("({}u + {})", array.start, offset);
}

}  // namespace tilecheck::vulkan::glsl
