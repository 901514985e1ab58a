#include "cases/shared_mirror.h"

namespace tilecheck::cases {

SharedMirror::SharedMirror(Plan& plan, const Slot& slot, SharedForm form)
    : plan_(plan), slot_(slot) {
  const bool packed = form.packed || !is_native(slot.type);
  if (!packed) scalar_ = slot.type;
  scalars_ = plan.size_of(slot.buffer) / size_of(scalar_);
  kernel::Builder& shader = plan.shader();
  array_ = shader.shared_array({.name = slot.name + "_shared",
                                .scalar = packed ? std::nullopt : std::optional(scalar_),
                                .width = form.width,
                                .scalars = round_up(scalars_, form.width)});
  shader.loop(
      "i", builtin(kernel::Builtin::GroupIndex), scalars_, plan.threads(), [&](const Expr& i) {
        shader.store(array_, i,
                     shader.load("scalar", scalar_, slot.buffer.bound, i * size_of(scalar_)));
      });
  shader.barrier();
}

kernel::Place SharedMirror::place(const Expr& index) const {
  const kernel::Place bytes = slot_.place(index);
  return {array_, bytes.offset / size_of(slot_.type), bytes.stride / size_of(slot_.type),
          bytes.layout};
}

void SharedMirror::write_back() const {
  kernel::Builder& shader = plan_.shader();
  shader.barrier();
  shader.loop(
      "i", builtin(kernel::Builtin::GroupIndex), scalars_, plan_.threads(), [&](const Expr& i) {
        shader.store(slot_.buffer.bound, i * size_of(scalar_), shader.load("scalar", array_, i));
      });
}

}  // namespace tilecheck::cases
