#include "cases/shaders/shared_mirror.h"

namespace tilecheck::cases {

SharedMirror::SharedMirror(Plan& plan, const Region& region)
    : SharedMirror(plan, region, is_native(region.type) ? std::optional(region.type) : std::nullopt,
                   1) {}

SharedMirror::SharedMirror(Plan& plan, const Region& region, std::optional<ComponentType> scalar,
                           std::uint32_t width)
    : plan_(plan),
      region_(region),
      scalar_(scalar.value_or(ComponentType::U32)),
      scalars_(plan.size_of(region.buffer) / size_of(scalar_)) {
  kernel::Builder& shader = plan.shader();
  array_ = shader.shared_array({.name = region.name + "_shared",
                                .scalar = scalar,
                                .width = width,
                                .scalars = round_up(scalars_, width)});
  shader.loop(
      "i", builtin(kernel::Builtin::GroupIndex), scalars_, plan.threads(), [&](const Expr& i) {
        shader.store(array_, i,
                     shader.load("scalar", scalar_, region.buffer.bound, i * size_of(scalar_)));
      });
  shader.barrier();
}

kernel::Place SharedMirror::place(const Expr& index) const {
  const kernel::Place bytes = region_.place(index);
  return {array_, bytes.offset / size_of(region_.type), bytes.stride / size_of(region_.type),
          bytes.layout};
}

void SharedMirror::write_back() const {
  kernel::Builder& shader = plan_.shader();
  shader.barrier();
  shader.loop(
      "i", builtin(kernel::Builtin::GroupIndex), scalars_, plan_.threads(), [&](const Expr& i) {
        shader.store(region_.buffer.bound, i * size_of(scalar_), shader.load("scalar", array_, i));
      });
}

}  // namespace tilecheck::cases
