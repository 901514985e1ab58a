#pragma once

#include <functional>

#include "kernel/kernel.h"

namespace tilecheck::kernel {

// Every statement in source order, those in nested blocks too.
inline void for_each_statement(const Block& block,
                               const std::function<void(const Statement&)>& visit) {
  for (const Statement& statement : block) {
    visit(statement);
    if (const auto* branch = std::get_if<If>(&statement.action)) {
      for_each_statement(branch->then, visit);
      for_each_statement(branch->otherwise, visit);
    } else if (const auto* loop = std::get_if<For>(&statement.action)) {
      for_each_statement(loop->body, visit);
    }
  }
}

}  // namespace tilecheck::kernel
