#include "devices/vulkan/conversion.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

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

void check_expressible(const kernel::GlslTarget& target, const job::LayoutConversion& step) {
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
  if (step.source.offset % kAlignment != 0 || step.destination.offset % kAlignment != 0) {
    throw job::Declined("Vulkan converts matrices that start at a multiple of 64 bytes only");
  }
}

}  // namespace

Conversion::Conversion(const Context& context, const kernel::GlslTarget& target,
                       const job::LayoutConversion& step, std::vector<job::Buffer>& buffers)
    : context_(context), step_(step) {
  check_expressible(target, step);
  source_size_ = make_room(step.source, buffers);
  destination_size_ = make_room(step.destination, buffers);
}

VkConvertCooperativeVectorMatrixInfoNV Conversion::between(
    const job::MatrixInBuffer& source, const job::MatrixInBuffer& destination) const {
  return {.sType = VK_STRUCTURE_TYPE_CONVERT_COOPERATIVE_VECTOR_MATRIX_INFO_NV,
          .srcComponentType = to_vulkan(step_.component),
          .dstComponentType = to_vulkan(step_.component),
          .numRows = step_.shape.rows,
          .numColumns = step_.shape.columns,
          .srcLayout = vulkan_layout(source.layout),
          .srcStride = source.stride,
          .dstLayout = vulkan_layout(destination.layout),
          .dstStride = destination.stride};
}

// Returns the matrix's size in bytes.
std::size_t Conversion::make_room(const job::MatrixInBuffer& matrix,
                                  std::vector<job::Buffer>& buffers) const {
  job::Buffer& buffer = buffers.at(index_of(matrix.buffer));
  if (!is_optimal(matrix.layout)) {
    const Shape lines =
        matrix.layout == MatrixLayout::RowMajor ? step_.shape : step_.shape.transposed();
    const std::size_t size = std::size_t{lines.rows} * matrix.stride;
    const std::size_t last_padding = matrix.stride - lines.columns * size_of(step_.component);
    if (matrix.offset + size - last_padding > buffer.bytes.size()) {
      throw InputError(fmt::format("a matrix to convert reaches past the end of {}", buffer.name));
    }
    return size;
  }
  // The size depends on the destination alone, but the source must be a valid one.
  const std::uint32_t row_bytes = step_.shape.columns * size_of(step_.component);
  auto query = between({.stride = round_up(row_bytes + 1, kStrideAlignment)}, matrix);
  std::size_t size = 0;
  query.pDstSize = &size;
  check(context_.api().ConvertCooperativeVectorMatrixNV(context_.device(), &query),
        "vkConvertCooperativeVectorMatrixNV", Stage::Conversion);
  buffer.bytes.resize(std::max<std::size_t>(buffer.bytes.size(), matrix.offset + size));
  return size;
}

void Conversion::run(const Memory& memory) const {
  std::size_t destination_size = destination_size_;
  auto info = between(step_.source, step_.destination);
  info.srcSize = source_size_;
  info.srcData.deviceAddress = memory.address(step_.source.buffer, step_.source.offset);
  info.pDstSize = &destination_size;
  info.dstData.deviceAddress = memory.address(step_.destination.buffer, step_.destination.offset);
  const InStage stage(Stage::Conversion);
  context_.submit([&](VkCommandBuffer commands) {
    context_.api().CmdConvertCooperativeVectorMatrixNV(commands, 1, &info);
  });
}

void Conversion::run_on_host(std::vector<job::Buffer>& buffers) const {
  // The driver is given copies, as a buffer may lack the padding of a matrix's last line.
  const auto bytes_of = [&](const job::MatrixInBuffer& matrix, std::size_t size) {
    const std::span rest = std::span(buffers[index_of(matrix.buffer)].bytes).subspan(matrix.offset);
    return rest.first(std::min(size, rest.size()));
  };
  Bytes source(source_size_);
  Bytes destination(destination_size_);
  const std::span place = bytes_of(step_.destination, destination_size_);
  std::ranges::copy(bytes_of(step_.source, source_size_), source.begin());
  std::ranges::copy(place, destination.begin());

  std::size_t destination_size = destination_size_;
  auto info = between(step_.source, step_.destination);
  info.srcSize = source_size_;
  info.srcData.hostAddress = source.data();
  info.pDstSize = &destination_size;
  info.dstData.hostAddress = destination.data();
  const InStage stage(Stage::Conversion);
  check(context_.api().ConvertCooperativeVectorMatrixNV(context_.device(), &info),
        "vkConvertCooperativeVectorMatrixNV", Stage::Conversion);
  std::copy_n(destination.begin(), place.size(), place.begin());
}

}  // namespace tilecheck::vulkan
