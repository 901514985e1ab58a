#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>

#include "devices/vulkan/glsl/memory.h"

namespace tilecheck::vulkan::glsl {

enum class Access : std::uint8_t { Read, Write };

// A dispatch's views. A handle is the number of a binding, and an access branches between all that
// its handle may be, which is one in most shaders.
class Buffers {
 public:
  using Handles = std::set<std::uint32_t>;

  Buffers(Source& source, Values& values) : source_(source), values_(values) {}

  Handles candidates(ValueId handle) const;
  Memory& view(std::uint32_t handle);
  // `handle` is an expression. A write leaves out the views that are read-only.
  void for_handle(std::string_view handle, const Handles& candidates, Access access,
                  const std::function<void(std::uint32_t)>& body);
  void for_view(ValueId handle, Access access, const std::function<void(Memory&)>& body);
  // Null unless the handle is always that of one read-only view.
  Memory* constant_view(ValueId handle);

  // An instruction of the kind Handle or BufferAccess.
  void write(const Instruction& instruction);

 private:
  const job::Binding& binding(std::uint32_t handle) const;
  Handles made_by(const Instruction& creation) const;
  void create_handle(const Instruction& instruction);
  std::string offset_in(std::uint32_t handle, const Instruction& access);
  void access_typed(std::uint32_t handle, const Instruction& access);
  void measure(std::uint32_t handle, ValueId result);
  void update_counter(std::uint32_t handle, const Instruction& update);

  Source& source_;
  Values& values_;
  std::map<std::uint32_t, std::unique_ptr<Memory>> views_;
};

}  // namespace tilecheck::vulkan::glsl
