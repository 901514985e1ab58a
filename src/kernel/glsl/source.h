#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kernel/glsl.h"

namespace tilecheck::kernel::glsl {

// What Vulkan asks of a cooperative matrix's start and stride, in bytes.
inline constexpr std::uint32_t kMatrixRowAlignment = 16;

inline bool among(const std::vector<ComponentType>& types, ComponentType type) {
  return std::find(types.begin(), types.end(), type) != types.end();
}

template <typename... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw Inexpressible(fmt::format(format, std::forward<Args>(args)...));
}

// A shader under construction: the lines of main(), and whatever they need declared before it.
// Names that it makes up for main() end in an underscore, which keeps them apart from the kernel's.
class Source {
 public:
  Source(const Kernel& kernel, const GlslTarget& target) : kernel_(kernel), target_(target) {}

  const Kernel& kernel() const { return kernel_; }
  const GlslTarget& target() const { return target_; }
  const Variable& variable(VariableId id) const;
  const std::string& name_of(VariableId id) const { return variable(id).name; }
  const MatrixType& matrix(VariableId id) const { return std::get<MatrixType>(variable(id).type); }

  template <typename... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    add_line(fmt::format(format, std::forward<Args>(args)...));
  }
  // `head` may be empty.
  void block(std::string_view head, const std::function<void()>& body);
  // An empty condition is true.
  void when(std::string_view condition, const std::function<void()>& then,
            const std::function<void()>& otherwise = {});
  // Runs `statement` for each i_ below `count`.
  void for_each(std::uint32_t count, std::string_view statement);
  // The same, for one that reaches into a cooperative vector: a driver keeps those in registers.
  void for_each_unrolled(std::uint32_t count, std::string_view statement);

  void require(std::string_view extension);
  // Each text appears once: outside main(), or at its start, where all threads are active.
  void define(std::string text);
  void at_start(std::string statement);
  void emulate(std::string operation) { emulated_.insert(std::move(operation)); }
  void align_views(std::uint32_t bytes) { view_alignment_ = std::max(view_alignment_, bytes); }

  // What holds one value. BFloat16 and FP8 are held as their bits.
  std::string scalar_type(ComponentType type);
  // The driver's own type, which it may lack.
  std::string driver_type(ComponentType type);
  std::string matrix_type(const MatrixType& type);

  // A buffer as an array of `element`, which has the GLSL type `type`.
  std::string view(BufferId buffer, std::string_view element, std::string_view type);
  std::string view(BufferId buffer, ComponentType element);
  // The condition that `bytes` bytes from `offset` lie in the view; empty if they always do.
  std::string within(BufferId buffer, std::string_view offset, std::string_view bytes);

  // Memory that the threads of one wave or group have to themselves: its start, in bytes.
  std::string reserve_scratch(MatrixScope scope, std::uint32_t bytes);
  std::string scratch_view(ComponentType element);

  GlslShader finish();

 private:
  void add_line(std::string_view text);
  void declare_view(std::size_t binding, bool writable, std::string_view array,
                    std::string_view type);
  std::string push_constants() const;
  std::uint32_t lay_out_scratch();

  const Kernel& kernel_;
  const GlslTarget& target_;
  std::set<std::string> extensions_;
  std::map<std::pair<std::size_t, std::string>, std::string> views_;
  std::vector<std::string> definitions_;
  std::vector<std::string> start_;
  std::string body_;
  std::size_t depth_ = 1;
  std::set<std::string> emulated_;
  std::map<MatrixScope, std::uint32_t> scratch_bytes_;
  std::uint32_t view_alignment_ = kMatrixRowAlignment;
};

}  // namespace tilecheck::kernel::glsl
