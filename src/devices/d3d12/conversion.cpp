#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "caps/rules.h"
#include "devices/d3d12/preview.h"
#include "devices/d3d12/steps.h"
#include "spec/limits.h"
#include "support/error.h"

namespace tilecheck::d3d12 {
namespace {

// No matrix comes near this, so a larger answer is the driver's mistake.
constexpr std::uint32_t kLargestMatrixBytes = 1U << 30;

// The rows of a row-major matrix, or the columns of a column-major one.
struct Lines {
  std::uint64_t count;
  std::uint64_t bytes;
};

Lines lines_of(const job::LayoutConversion& conversion, MatrixLayout layout) {
  const Shape shape =
      layout == MatrixLayout::RowMajor ? conversion.shape : conversion.shape.transposed();
  return {shape.rows, std::uint64_t{shape.columns} * size_of(conversion.component)};
}

job::Declined no_preview() {
  return job::Declined("this Direct3D 12 runtime cannot convert matrix layouts");
}

// With the size that the device wants for the matrix.
ConversionDestination as_destination(const Context& context,
                                     const job::LayoutConversion& conversion,
                                     const job::MatrixInBuffer& matrix) {
  ConversionDestination destination{.layout = api_layout(matrix.layout),
                                    .stride = round_up(matrix.stride, kStrideAlignment),
                                    .rows = conversion.shape.rows,
                                    .columns = conversion.shape.columns,
                                    .type = *data_type(conversion.component)};
  if (!call(context.opened().sdk->conversion_size, context.device(), &destination)) {
    throw no_preview();
  }
  if (destination.size == 0 || destination.size > kLargestMatrixBytes) {
    throw job::DeviceFailure(
        Stage::Dispatch, fmt::format("the device wants {} bytes for a {} {} matrix in {}",
                                     destination.size, name(conversion.shape),
                                     spec_name(conversion.component), spec_name(matrix.layout)));
  }
  return destination;
}

// All that the runtime may touch, which includes the padding of a last line.
std::uint64_t extent_of(const Context& context, const job::LayoutConversion& conversion,
                        const job::MatrixInBuffer& matrix) {
  if (is_optimal(matrix.layout)) return as_destination(context, conversion, matrix).size;
  return lines_of(conversion, matrix.layout).count * matrix.stride;
}

// A query that fails is the business of the cases about that query.
bool is_supported(const caps::Query& query, const caps::Capabilities& capabilities) try {
  return capabilities.ask(query).has(caps::SupportFlag::Supported);
} catch (const caps::QueryFailure&) {
  return false;
}

// Whether some supported product has a matrix of this type: as an operand, or as its accumulator.
bool is_multiplied(ComponentType type, const caps::Capabilities& capabilities) {
  for (const ComponentType vector : kComponentTypes) {
    for (const ComponentType result : kComponentTypes) {
      const caps::VectorMatrixQuery query{vector, type, std::nullopt, result};
      if (is_supported(query, capabilities)) return true;
    }
  }
  // A multiple of every tile whose sides are powers of two.
  constexpr ProductShape kShape{128, 128, 128};
  for (const std::uint32_t wave : caps::wave_sizes_of(capabilities.limits())) {
    const auto multiplies = [&](const caps::ProductTypes& types) {
      return is_supported(caps::WaveMultiplyQuery{types, kShape, wave}, capabilities) ||
             is_supported(caps::ThreadGroupMultiplyQuery{types, kShape, wave, wave}, capabilities);
    };
    for (const ComponentType x : kComponentTypes) {
      for (const ComponentType y : kComponentTypes) {
        if (multiplies({x, y, type}) || multiplies({type, x, y}) || multiplies({x, type, y})) {
          return true;
        }
      }
    }
  }
  return false;
}

}  // namespace

void require_convertible(const Context& context, const caps::Capabilities& capabilities,
                         ComponentType type) {
  if (context.opened().sdk == nullptr) {
    throw job::Declined(
        fmt::format("the method that converts layouts is not known for SDK version {}",
                    context.opened().info.details.at("sdk_version")));
  }
  if (!data_type(type) || !is_multiplied(type, capabilities)) {
    throw job::Declined(fmt::format(
        "Direct3D 12 converts only the layouts of matrices that it can multiply, and the device "
        "reports no product with {} matrices",
        spec_name(type)));
  }
}

void make_room(const Context& context, const job::LayoutConversion& conversion,
               std::vector<job::Buffer>& buffers, std::vector<std::uint64_t>& capacities) {
  for (const job::MatrixInBuffer& matrix : {conversion.source, conversion.destination}) {
    job::Buffer& buffer = buffers.at(index_of(matrix.buffer));
    const std::uint64_t end = matrix.offset + extent_of(context, conversion, matrix);
    if (is_optimal(matrix.layout)) {
      if (matrix.offset % kMatrixAlignment != 0) {
        throw job::Declined("Direct3D 12 needs an optimal layout to start at a multiple of 128");
      }
      buffer.bytes.resize(std::max<std::uint64_t>(buffer.bytes.size(), end));
    } else if (const Lines lines = lines_of(conversion, matrix.layout);
               matrix.stride < lines.bytes ||
               end - matrix.stride + lines.bytes > buffer.bytes.size()) {
      throw InputError(fmt::format("a {} matrix with a stride of {} does not fit buffer '{}'",
                                   name(conversion.shape), matrix.stride, buffer.name));
    }
    std::uint64_t& capacity = capacities.at(index_of(matrix.buffer));
    capacity = std::max(capacity, end);
  }
}

void record_conversion(Recording& recording, const job::LayoutConversion& conversion) {
  ID3D12GraphicsCommandList* const list = recording.list;
  Memory& memory = recording.memory;
  const job::MatrixInBuffer& from = conversion.source;
  const job::MatrixInBuffer& to = conversion.destination;

  // Nothing promises that the bytes between lines are kept, so lines go through a scratch buffer.
  const bool direct = is_optimal(to.layout);
  ConversionInfo info{.destination = as_destination(recording.context, conversion, to)};
  const Lines lines = lines_of(conversion, to.layout);
  Allocation& source =
      direct && from.buffer == to.buffer ? memory.snapshot(list, from.buffer) : memory[from.buffer];
  Allocation& target = direct ? memory[to.buffer]
                              : memory.scratch(std::max<std::uint64_t>(
                                    info.destination.size, lines.count * info.destination.stride));
  info.source = {static_cast<std::uint32_t>(extent_of(recording.context, conversion, from)),
                 info.destination.type, api_layout(from.layout), from.stride};
  info.source_address = source.resource->GetGPUVirtualAddress() + from.offset;
  info.destination_address = target.resource->GetGPUVirtualAddress() + (direct ? to.offset : 0);
  source.prepare(list, D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE);
  target.prepare(list, D3D12_RESOURCE_STATE_UNORDERED_ACCESS);
  if (!call(recording.context.opened().sdk->convert, list, &std::as_const(info), UINT{1})) {
    throw no_preview();
  }
  if (direct) return;

  Allocation& destination = memory[to.buffer];
  target.prepare(list, D3D12_RESOURCE_STATE_COPY_SOURCE);
  destination.prepare(list, D3D12_RESOURCE_STATE_COPY_DEST);
  for (std::uint64_t line = 0; line < lines.count; ++line) {
    list->CopyBufferRegion(destination.resource.Get(), to.offset + line * to.stride,
                           target.resource.Get(), line * info.destination.stride, lines.bytes);
  }
}

}  // namespace tilecheck::d3d12
