#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "job/job.h"

// What a pipeline must give a shader. The GLSL states it in lines of `#pragma tilecheck`, so a file
// can be run on its own.
namespace tilecheck::vulkan::glsl {

// A view's descriptor starts at the multiple of this that is at or before the view. No driver's
// minStorageBufferOffsetAlignment is larger.
inline constexpr std::uint32_t kDescriptorAlignment = 256;

// As in Direct3D.
inline constexpr std::uint32_t kMaxUniformBytes = 65536;

// A storage buffer, unless is_uniform.
struct Descriptor {
  enum class Kind : std::uint8_t {
    View,
    Counter,  // That of a view.
    Scratch,
    Lengths,  // Word i is the bytes of the view at binding i.
    Status,   // One word, which starts as 0: the number of a trap that the shader ran into.
  };

  Kind kind = Kind::View;
  // These two say which view.
  program::Register place;
  bool in_heap = false;

  bool operator==(const Descriptor&) const = default;
};

// Drivers know that all threads read the same from a uniform buffer, and compile accordingly.
bool is_uniform(const Descriptor& descriptor);
Descriptor descriptor_of(const job::Binding& binding);
// "view t0 space1", "counter heap u3", "scratch"
std::string describe(const Descriptor& descriptor);

struct Signature {
  std::uint32_t group_size = 0;  // Every group is one row of threads.
  std::uint32_t wave_size = 0;   // 0 leaves it to the device.
  std::uint32_t scratch_bytes_per_group = 0;
  std::vector<Descriptor> descriptors;  // By binding.
};

std::string write_signature(const Signature& signature);

// Throws InputError, naming the line.
Signature read_signature(std::string_view glsl);
// A shader that only the Vulkan device can run. Throws as read_signature.
job::Shader shader_of_text(std::string glsl);

}  // namespace tilecheck::vulkan::glsl
