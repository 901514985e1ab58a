#include "kernel/glsl/memory.h"

#include "kernel/walk.h"
#include "support/bytes.h"
#include "support/ids.h"

namespace tilecheck::kernel::glsl {
namespace {

using enum ComponentType;

bool is_added_to(const Block& block, SharedId array) {
  bool found = false;
  for_each_statement(block, [&](const Statement& statement) {
    const auto* add = std::get_if<MatrixInterlockedAccumulate>(&statement.action);
    found |= add != nullptr && add->place.memory == std::variant<BufferId, SharedId>(array);
  });
  return found;
}

void check_shared_size(const Kernel& kernel, const GlslTarget& target, std::uint32_t bytes) {
  const bool has_group_matrix = std::ranges::any_of(kernel.variables, [](const Variable& variable) {
    const auto* matrix = std::get_if<MatrixType>(&variable.type);
    return matrix != nullptr && matrix->scope == MatrixScope::ThreadGroup;
  });
  const std::uint32_t limit =
      target.shared_bytes - (has_group_matrix ? target.shared_bytes_for_group_matrices : 0);
  if (bytes > limit) {
    refuse("the kernel has {} bytes of group-shared memory, and the driver leaves it {}", bytes,
           limit);
  }
}

}  // namespace

Memory::Memory(Source& source) : source_(source) {
  const Kernel& kernel = source.kernel();
  std::uint32_t bytes = 0;
  for (const SharedArray& array : kernel.shared_arrays) {
    const auto id = static_cast<SharedId>(widths_.size());
    const ComponentType type = scalar_type(id);
    // coopMatLoad takes vectors of 2 or 4, and counts the stride in them.
    const bool keeps_width = (array.width == 2 || array.width == 4) &&
                             array.width * size_of(type) <= kMatrixRowAlignment;
    std::uint32_t width = keeps_width ? array.width : 1;
    if (atomic_width(id, type) == 2 && is_added_to(kernel.body, id)) width = 2;
    widths_.push_back(width);

    const std::string scalar_name = source.scalar_type(type);
    const std::uint32_t count = divide_up(array.scalars, width);
    source.define(fmt::format("shared {} {}[{}];",
                              width == 1 ? scalar_name : fmt::format("{}vec{}", name(type), width),
                              array.name, count));
    bytes += round_up(count * element_bytes(id), kMatrixRowAlignment);
  }
  check_shared_size(kernel, source.target(), bytes);
}

ComponentType Memory::scalar_type(SharedId array) const {
  return source_.kernel().shared_arrays[index_of(array)].scalar.value_or(U32);
}

std::string Memory::load(BufferId buffer, ComponentType type, std::string_view offset,
                         std::string_view index) {
  std::string value =
      fmt::format("{}[{} / {}u + {}]", source_.view(buffer, type), offset, size_of(type), index);
  const std::string inside =
      source_.within(buffer, offset, fmt::format("({} + 1u) * {}u", index, size_of(type)));
  if (inside.empty()) return value;
  return fmt::format("({} ? {} : {}(0))", inside, value, source_.scalar_type(type));
}

std::string Memory::store(BufferId buffer, ComponentType type, std::string_view offset,
                          std::string_view index, std::string_view value) {
  std::string statement = fmt::format("{}[{} / {}u + {}] = {}", source_.view(buffer, type), offset,
                                      size_of(type), index, value);
  const std::string inside =
      source_.within(buffer, offset, fmt::format("({} + 1u) * {}u", index, size_of(type)));
  return inside.empty() ? statement : fmt::format("if ({}) {}", inside, statement);
}

std::string Memory::scalar(SharedId array, std::string_view index) const {
  const std::string& name = source_.kernel().shared_arrays[index_of(array)].name;
  const std::uint32_t width = widths_[index_of(array)];
  if (width == 1) return fmt::format("{}[{}]", name, index);
  return fmt::format("{0}[{1} / {2}u][{1} % {2}u]", name, index, width);
}

std::uint32_t Memory::element_bytes(SharedId array) const {
  return widths_[index_of(array)] * size_of(scalar_type(array));
}

std::uint32_t Memory::atomic_width(const std::variant<BufferId, SharedId>& memory,
                                   ComponentType type) const {
  const GlslTarget& target = source_.target();
  const auto* array = std::get_if<SharedId>(&memory);
  if (type != F16 || (array != nullptr && scalar_type(*array) != F16)) return 1;
  const bool single = among(array != nullptr ? target.shared_atomics : target.buffer_atomics, F16);
  return !single && target.f16_pair_atomics ? 2 : 1;
}

void Memory::atomic_add(const std::variant<BufferId, SharedId>& memory, ComponentType type,
                        std::string_view index, std::string_view value) {
  const auto* array = std::get_if<SharedId>(&memory);
  if (array != nullptr && scalar_type(*array) != type) {
    add_within_word(*array, type, index, value);
    return;
  }
  if (atomic_width(memory, type) == 2) {
    source_.require("GL_NV_shader_atomic_fp16_vector");
    source_.line("atomicAdd({}[{} / 2u], {});",
                 array != nullptr ? source_.kernel().shared_arrays[index_of(*array)].name
                                  : source_.view(std::get<BufferId>(memory), "f16vec2", "f16vec2"),
                 index, value);
    return;
  }
  const GlslTarget& target = source_.target();
  if (!among(array != nullptr ? target.shared_atomics : target.buffer_atomics, type)) {
    refuse("the driver has no atomic add for {} in {}", spec_name(type),
           array != nullptr ? "group-shared memory" : "a buffer");
  }
  if (is_float(type)) {
    source_.require(type == F16 ? "GL_EXT_shader_atomic_float2" : "GL_EXT_shader_atomic_float");
  } else if (size_of(type) == 8) {
    source_.require("GL_EXT_shader_atomic_int64");
  }
  source_.line("atomicAdd({}, {});",
               array != nullptr
                   ? scalar(*array, index)
                   : fmt::format("{}[{}]", source_.view(std::get<BufferId>(memory), type), index),
               value);
}

// An atomic operation has the array's own type, so a float in an integer array takes a loop.
void Memory::add_within_word(SharedId array, ComponentType type, std::string_view index,
                             std::string_view value) {
  const ComponentType word = scalar_type(array);
  if ((word != I32 && word != U32) || (size_of(type) != 4 && type != F16)) {
    refuse("Vulkan cannot add {} atomically in a group-shared array of {}", spec_name(type),
           spec_name(word));
  }
  const std::string word_type = source_.scalar_type(word);
  if (!is_float(type)) {
    source_.line("atomicAdd({}, {}({}));", scalar(array, index), word_type, value);
    return;
  }
  const std::string place = scalar(array, type == F16 ? fmt::format("({} / 2u)", index) : index);
  source_.block("for (uint seen_ = 0u;;)", [&] {
    if (type == F16) {
      source_.line("const int bit_ = int({} % 2u * 16u);", index);
      source_.line("const float16_t sum_ = uint16BitsToFloat16(uint16_t(seen_ >> bit_)) + {};",
                   value);
      source_.line(
          "const uint next_ = bitfieldInsert(seen_, uint(float16BitsToUint16(sum_)), bit_, 16);");
    } else {
      source_.line("const uint next_ = floatBitsToUint(uintBitsToFloat(seen_) + {});", value);
    }
    source_.line("const uint found_ = uint(atomicCompSwap({0}, {1}(seen_), {1}(next_)));", place,
                 word_type);
    source_.line("if (found_ == seen_) break;");
    source_.line("seen_ = found_;");
  });
}

}  // namespace tilecheck::kernel::glsl
