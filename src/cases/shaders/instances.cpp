#include "cases/shaders/instances.h"

namespace tilecheck::cases {

GroupSizes instance_groups(MatrixScope scope) {
  if (scope == MatrixScope::ThreadGroup) return any_group();
  return
      [](std::uint32_t wave_size) { return std::vector{4 * wave_size, 2 * wave_size, wave_size}; };
}

void for_each_instance(Plan& plan, MatrixScope scope, std::uint32_t count,
                       const std::function<void(const Expr& index)>& body) {
  plan.dispatch_instances(scope, count);
  kernel::Builder& shader = plan.shader();
  const Expr index = shader.declare("instance", instance_index(scope));
  if (scope == MatrixScope::ThreadGroup) return body(index);
  shader.when(less(index, plan.parameter("instances", count)), [&] { body(index); });
}

}  // namespace tilecheck::cases
