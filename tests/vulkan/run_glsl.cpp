// Runs a reproducer from baselines/vulkan on the first Vulkan device, and prints what it wrote.
// The shader gets one group, and a buffer at binding 0 in which word i starts as i.
//
// Usage: run_glsl FILE GROUP_SIZE WORDS_TO_PRINT [e4m3]
//
// With `e4m3`, the 4x16 row-major E4M3 matrix at byte 256 is first given the inferencing-optimal
// layout twice: by the host at byte 4096, and by the command at byte 8192.

#include <fmt/core.h>

#include "devices/vulkan/conversion.h"
#include "devices/vulkan/dispatch.h"
#include "devices/vulkan/instance.h"
#include "devices/vulkan/offer.h"
#include "support/files.h"

namespace tilecheck::vulkan {
namespace {

constexpr std::size_t kBufferBytes = 1 << 20;

job::LayoutConversion e4m3_to(std::uint64_t offset) {
  return {.component = ComponentType::E4M3FN,
          .shape = {4, 16},
          .source = {.offset = 256, .stride = 32},
          .destination = {.offset = offset, .layout = MatrixLayout::MulOptimal}};
}

Bytes run(const std::string& glsl, std::uint32_t group_size, bool converts) {
  Instance instance(true);
  const Adapter adapter(instance.api(), instance.devices().front(), 0);
  const Offer offer = read_offer(instance.api(), adapter);
  const Context context(instance.api(), adapter);
  Memory memory(context);
  Pipelines pipelines(context, instance, offer.float_controls);

  const kernel::Kernel interface{.wave_size = offer.limits.min_wave_size,
                                 .group_size = group_size,
                                 .buffers = {{.writable = true}}};
  const job::Dispatch step{.shader = std::make_shared<job::Shader>(
                               job::Shader{.kernel = std::make_shared<kernel::Kernel>(interface)}),
                           .bindings = {{.place = {program::ResourceClass::Uav}}}};
  std::vector<job::Buffer> buffers = {{"words", Bytes(kBufferBytes)}};
  for (std::uint32_t i = 0; i < kBufferBytes / 4; ++i) write_unaligned(&buffers[0].bytes[4 * i], i);
  const Dispatch dispatch(context, offer, pipelines, step, {.text = glsl}, buffers);
  if (converts) Conversion(context, offer.target, e4m3_to(4096), buffers).run_on_host(buffers);
  memory.upload(buffers);
  if (converts) Conversion(context, offer.target, e4m3_to(8192), buffers).run(memory);
  dispatch.run(memory, buffers);
  memory.download(buffers);
  instance.check_messages();
  return buffers.front().bytes;
}

}  // namespace
}  // namespace tilecheck::vulkan

int main(int count, char** arguments) {
  using namespace tilecheck;
  try {
    const bool converts = count == 5 && std::string_view(arguments[4]) == "e4m3";
    if (count != 4 && !converts) {
      throw std::invalid_argument("usage: run_glsl FILE GROUP_SIZE WORDS_TO_PRINT [e4m3]");
    }
    const Bytes bytes = vulkan::run(read_text_file(arguments[1], vulkan::kBufferBytes),
                                    static_cast<std::uint32_t>(std::stoul(arguments[2])), converts);
    for (std::size_t i = 0; i < std::stoul(arguments[3]); ++i) {
      fmt::print("{}{:#x}", i == 0 ? "" : " ", read_unaligned<std::uint32_t>(&bytes.at(4 * i)));
    }
    fmt::print("\n");
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
