#include "devices/vulkan/conversion.h"

#include <fmt/core.h>

#include <algorithm>

#include "spec/limits.h"
#include "support/error.h"
#include "support/ids.h"
#include "worker/stage.h"

namespace tilecheck::vulkan {
namespace {

// In bytes (VUID-vkCmdConvertCooperativeVectorMatrixNV-pInfo-10084).
constexpr std::uint64_t kAlignment = 64;

VkCooperativeVectorMatrixLayoutNV vulkan_layout(MatrixLayout layout) {
  switch (layout) {
    case MatrixLayout::RowMajor: return VK_COOPERATIVE_VECTOR_MATRIX_LAYOUT_ROW_MAJOR_NV;
    case MatrixLayout::ColMajor: return VK_COOPERATIVE_VECTOR_MATRIX_LAYOUT_COLUMN_MAJOR_NV;
    case MatrixLayout::MulOptimal:
      return VK_COOPERATIVE_VECTOR_MATRIX_LAYOUT_INFERENCING_OPTIMAL_NV;
    default: return VK_COOPERATIVE_VECTOR_MATRIX_LAYOUT_TRAINING_OPTIMAL_NV;
  }
}

void check_expressible(const glsl::Target& target, const job::LayoutConversion& step) {
  if (target.vectors.empty())
    throw job::Declined("layout conversion needs VK_NV_cooperative_vector");
  const auto has_type = [&](const auto& entry) { return entry.matrix == step.component; };
  if (step.component != ComponentType::F32 && std::ranges::none_of(target.vectors, has_type)) {
    throw job::Declined(
        fmt::format("the driver converts the layout of no {} matrix", spec_name(step.component)));
  }
  if (is_fp8(step.component) && !is_optimal(step.destination.layout)) {
    throw job::Declined(
        "Vulkan converts an FP8 matrix to an optimal layout only "
        "(VUID-VkConvertCooperativeVectorMatrixInfoNV-dstComponentType-10082)");
  }
}

VkConvertCooperativeVectorMatrixInfoNV between(ComponentType component, Shape shape,
                                               const job::MatrixInBuffer& source,
                                               const job::MatrixInBuffer& destination) {
  return {.sType = VK_STRUCTURE_TYPE_CONVERT_COOPERATIVE_VECTOR_MATRIX_INFO_NV,
          .srcComponentType = to_vulkan(component),
          .dstComponentType = to_vulkan(component),
          .numRows = shape.rows,
          .numColumns = shape.columns,
          .srcLayout = vulkan_layout(source.layout),
          .srcStride = source.stride,
          .dstLayout = vulkan_layout(destination.layout),
          .dstStride = destination.stride};
}

// A stride must exceed a line (VUID-VkConvertCooperativeVectorMatrixInfoNV-srcLayout-10077).
std::uint32_t stride_for(std::uint64_t line_bytes) {
  return round_up(static_cast<std::uint32_t>(line_bytes) + 1, kStrideAlignment);
}

void copy_on_host(std::vector<job::Buffer>& buffers, const job::MatrixInBuffer& from,
                  const job::MatrixInBuffer& to, Lines lines) {
  for (std::uint64_t line = 0; line < lines.count; ++line) {
    std::copy_n(&buffers[index_of(from.buffer)].bytes[from.offset + line * from.stride],
                lines.bytes, &buffers[index_of(to.buffer)].bytes[to.offset + line * to.stride]);
  }
}

}  // namespace

std::uint64_t optimal_size(const Context& context, ComponentType component, Shape shape,
                           MatrixLayout layout) {
  // The size depends on the destination alone, but the source must be a valid one.
  auto query = between(component, shape, {.stride = stride_for(shape.columns * size_of(component))},
                       {.layout = layout});
  std::size_t size = 0;
  query.pDstSize = &size;
  check(context.api().ConvertCooperativeVectorMatrixNV(context.device(), &query),
        "vkConvertCooperativeVectorMatrixNV", Stage::Conversion);
  return size;
}

Conversion::Conversion(const Context& context, const glsl::Target& target,
                       const job::LayoutConversion& step, std::vector<job::Buffer>& buffers)
    : context_(context), step_(step) {
  check_expressible(target, step);
  source_ = side_of(step.source, buffers);
  destination_ = side_of(step.destination, buffers);
}

Conversion::Side Conversion::side_of(const job::MatrixInBuffer& matrix,
                                     std::vector<job::Buffer>& buffers) const {
  job::Buffer& buffer = buffers.at(index_of(matrix.buffer));
  Side side{matrix, matrix};
  bool is_usable = matrix.offset % kAlignment == 0;
  if (is_optimal(matrix.layout)) {
    side.size = optimal_size(context_, step_.component, step_.shape, matrix.layout);
    side.lines = {1, side.size};
    buffer.bytes.resize(std::max<std::size_t>(buffer.bytes.size(), matrix.offset + side.size));
  } else {
    const Shape shape =
        matrix.layout == MatrixLayout::RowMajor ? step_.shape : step_.shape.transposed();
    side.lines = {shape.rows, std::uint64_t{shape.columns} * size_of(step_.component)};
    const std::uint64_t last = matrix.offset + std::uint64_t{shape.rows - 1} * matrix.stride;
    if (last + side.lines.bytes > buffer.bytes.size()) {
      throw InputError(fmt::format("a matrix to convert reaches past the end of {}", buffer.name));
    }
    // The driver is told a size that includes the last line's padding.
    is_usable = is_usable && matrix.stride > side.lines.bytes &&
                matrix.stride % size_of(step_.component) == 0 &&
                last + matrix.stride <= buffer.bytes.size();
    if (!is_usable) side.converted.stride = stride_for(side.lines.bytes);
    side.size = std::size_t{shape.rows} * side.converted.stride;
  }
  if (!is_usable) {
    side.converted.buffer = append<job::BufferId>(buffers, job::Buffer{"copy", Bytes(side.size)});
    side.converted.offset = 0;
  }
  return side;
}

void Conversion::run(const Memory& memory) const {
  const job::MatrixInBuffer& from = source_.converted;
  const job::MatrixInBuffer& to = destination_.converted;
  std::size_t destination_size = destination_.size;
  auto info = between(step_.component, step_.shape, from, to);
  info.srcSize = source_.size;
  info.srcData.deviceAddress = memory.address(from.buffer, from.offset);
  info.pDstSize = &destination_size;
  info.dstData.deviceAddress = memory.address(to.buffer, to.offset);
  const InStage stage(Stage::Conversion);
  if (source_.is_copied()) memory.copy(source_.given, from, source_.lines);
  context_.submit([&](VkCommandBuffer commands) {
    context_.api().CmdConvertCooperativeVectorMatrixNV(commands, 1, &info);
  });
  if (destination_.is_copied()) memory.copy(to, destination_.given, destination_.lines);
}

void Conversion::run_on_host(std::vector<job::Buffer>& buffers) const {
  const job::MatrixInBuffer& from = source_.converted;
  const job::MatrixInBuffer& to = destination_.converted;
  std::size_t destination_size = destination_.size;
  auto info = between(step_.component, step_.shape, from, to);
  info.srcSize = source_.size;
  info.srcData.hostAddress = &buffers[index_of(from.buffer)].bytes[from.offset];
  info.pDstSize = &destination_size;
  info.dstData.hostAddress = &buffers[index_of(to.buffer)].bytes[to.offset];
  const InStage stage(Stage::Conversion);
  if (source_.is_copied()) copy_on_host(buffers, source_.given, from, source_.lines);
  check(context_.api().ConvertCooperativeVectorMatrixNV(context_.device(), &info),
        "vkConvertCooperativeVectorMatrixNV", Stage::Conversion);
  if (destination_.is_copied()) copy_on_host(buffers, to, destination_.given, destination_.lines);
}

}  // namespace tilecheck::vulkan
