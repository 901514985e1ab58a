// Handles, the loads and stores of buffers, and what textures have in common with them.

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "dxil/intrinsics.h"
#include "dxil/resources.h"
#include "support/add_once.h"
#include "support/error.h"

namespace tilecheck::dxil {
namespace {

using program::Addressing;
using program::BufferAccess;
using program::Combiner;
using program::ResourceKind;

constexpr std::uint32_t kFourComponents = 0xF;

HandleType handle_type(const Declaration& declaration) {
  return {*declaration.kind, declaration.dimension,
          declaration.dimension && is_unsigned(declaration.element.value_or(ComponentType::F32))};
}

// Of the handle that is the call's first operand. None unless it is a texture's.
std::optional<TextureDimension> dimension_of(const Call& call) {
  const std::optional<HandleType>& type = call.operands[0].resource;
  return type ? type->dimension : std::nullopt;
}

Values handle_for(Call& call, std::size_t index, ValueId number) {
  const Declaration& declaration = call.shader.module.declarations[index];
  if (!declaration.range) refuse(describe(declaration));
  call.result_resource = handle_type(declaration);
  const ValueId handle = call.out.emit(Op::CreateHandle, kWord, {number}, *declaration.range);
  call.shader.declared_handles[handle] = index;
  return {handle};
}

Values create_handle(Call& call) {
  const auto found = call.shader.declaration_ids.find({call.literal(0), call.literal(1)});
  if (found == call.shader.declaration_ids.end()) call.fail_on(1);
  return handle_for(call, found->second, call[2]);
}

Values create_handle_from_binding(Call& call) {
  const std::uint64_t number = call.literal(0, 0);
  const std::uint64_t space = call.literal(0, 2);
  const std::uint64_t resource_class = call.literal(0, 3);
  for (const auto& [id, index] : call.shader.declaration_ids) {
    const program::Register& first = call.shader.module.declarations[index].first;
    if (id.first == resource_class && first.space == space && first.number == number) {
      return handle_for(call, index, call[1]);
    }
  }
  throw InputError(
      fmt::format("a handle is made for register {} of space {}, where no resource is declared",
                  number, space));
}

Values create_handle_from_heap(Call& call) {
  const Op op = call.literal(1) != 0 ? Op::CreateSamplerHeapHandle : Op::CreateHeapHandle;
  const ValueId handle = call.out.emit(op, kWord, {call[0]});
  call.shader.heap_handles[handle] = call[0];
  return {handle};
}

Values annotate_handle(Call& call) {
  constexpr std::uint64_t kGloballyCoherent = 1U << 14;
  Shader& shader = call.shader;
  const bool is_coherent = (call.literal(1, 0) & kGloballyCoherent) != 0;
  Declaration described = declaration_from_properties(call.literal(1, 0), call.literal(1, 1));
  if (const auto found = shader.heap_handles.find(call[0]); found != shader.heap_handles.end()) {
    const auto index = call.out.known(found->second);
    described.first.number = static_cast<std::uint32_t>(index.value_or(0));
    if (!index) described.count.reset();
    auto& heap = shader.module.heap;
    add_once(heap, described);
    shader.module.program.heap_is_coherent |= is_coherent;
  }
  if (const auto found = shader.declared_handles.find(call[0]);
      found != shader.declared_handles.end()) {
    Declaration& declared = shader.module.declarations[found->second];
    declared.channels = described.channels;
    shader.module.program.resources[index_of(*declared.range)].is_coherent |= is_coherent;
  }
  if (!described.kind) refuse(described.type);
  call.result_resource = handle_type(described);
  return {call[0]};
}

struct Address {
  ValueId handle{};
  ValueId index{};
  ValueId offset{};
  Addressing addressing = Addressing::Raw;
};

// The call's first operand is the handle, and two coordinates start at `first`.
Address address_of(Call& call, std::size_t first) {
  const std::optional<HandleType>& type = call.operands[0].resource;
  if (!type) refuse(fmt::format("dx.op.{} on a handle of unknown kind", call.name));
  const ValueId unused = call.out.word(0);
  switch (type->kind) {
    case ResourceKind::Texture:
    case ResourceKind::Sampler:
      throw InputError(fmt::format("dx.op.{} is given a handle that is not a buffer's", call.name));
    case ResourceKind::Structured:
      return {call[0], call[first], call[first + 1], Addressing::Structured};
    case ResourceKind::Typed: return {call[0], call[first], unused, Addressing::Typed};
    default: return {call[0], unused, call[first], Addressing::Raw};
  }
}

Address advance(Call& call, Address address, std::uint32_t bytes) {
  address.offset = call.out.apply(Op::Add, address.offset, bytes);
  return address;
}

// A typed view converts for itself; in any other, a minimum-precision number takes 32 bits.
Scalar stored_scalar(const Call& call, const Address& address, Scalar scalar) {
  if (call.shader.native_16_bit || address.addressing == Addressing::Typed) return scalar;
  if (scalar == Scalar::F16) return Scalar::F32;
  return scalar == Scalar::I16 ? Scalar::I32 : scalar;
}

ValueId load(Call& call, const Address& address, const Type& type) {
  const Scalar stored = stored_scalar(call, address, type.scalar);
  const ValueId value = call.out.emit(Op::BufferLoad, {stored, type.length},
                                      {address.handle, address.index, address.offset},
                                      BufferAccess{address.addressing});
  if (stored == type.scalar) return value;
  return call.out.convert(is_float(stored) ? Op::FloatConvert : Op::Truncate, type.scalar, value);
}

void store(Call& call, const Address& address, ValueId value) {
  const Scalar scalar = call.out.type_of(value).scalar;
  if (const Scalar stored = stored_scalar(call, address, scalar); stored != scalar) {
    value = call.out.convert(is_float(stored) ? Op::FloatConvert : Op::SignExtend, stored, value);
  }
  call.out.perform(Op::BufferStore, {address.handle, address.index, address.offset, value},
                   BufferAccess{address.addressing});
}

struct Run {
  std::uint32_t first = 0;
  std::uint32_t length = 0;
};

// The runs of set bits. A typed element has no offsets, so it is one run from its start.
std::vector<Run> runs_of(std::uint32_t mask, const Address& address) {
  if (address.addressing == Addressing::Typed) mask = (1U << std::bit_width(mask)) - 1;
  std::vector<Run> runs;
  while (mask != 0) {
    const std::uint32_t first = std::countr_zero(mask);
    const std::uint32_t length = std::countr_one(mask >> first);
    runs.push_back({first, length});
    mask &= ~0U << (first + length);
  }
  return runs;
}

// Loads only the components that the shader reads, since another may lie out of bounds.
Values load_components(Call& call, const Address& address, std::size_t count, std::uint64_t mask) {
  constexpr std::size_t kMostComponents = 8;
  const Scalar scalar = call.result().scalar;
  if (count > kMostComponents) refuse(fmt::format("dx.op.{} of {} components", call.name, count));
  const std::uint32_t size = size_of(stored_scalar(call, address, scalar));
  const auto wanted = static_cast<std::uint32_t>(mask & call.used & ((1U << count) - 1));

  Values components(count, call.out.splat({scalar}, 0));
  for (const auto [first, length] : runs_of(wanted, address)) {
    const ValueId run = load(call, advance(call, address, first * size), {scalar, length});
    const Values loaded = call.out.elements(run);
    std::copy(loaded.begin(), loaded.end(), components.begin() + first);
  }
  return components;
}

// No buffer is sparse, so every access is fully mapped.
ValueId mapped_status(Call& call) {
  return call.out.word(1);
}

Values check_access_fully_mapped(Call& call) {
  return {call.out.apply(Op::Ne, call[0], 0)};
}

Values load_four(Call& call, std::uint64_t mask) {
  Values results = load_components(call, address_of(call, 1), 4, mask);
  results.push_back(mapped_status(call));
  return results;
}

Values buffer_load(Call& call) {
  return load_four(call, kFourComponents);
}

Values raw_buffer_load(Call& call) {
  return load_four(call, call.literal(3));
}

Values vector_load(Call& call) {
  return {load(call, address_of(call, 1), call.result()), mapped_status(call)};
}

Values constant_load(Call& call) {
  return {load(call, {call[0], call.out.word(0), call[1]}, call.result())};
}

Values constant_row_load(Call& call) {
  constexpr std::uint32_t kRowBytes = 16;
  const Address row{call[0], call.out.word(0), call.out.apply(Op::Mul, call[1], kRowBytes)};
  return load_components(call, row, call.results.size(), call.used);
}

Values buffer_store(Call& call) {
  constexpr std::size_t kFirstValue = 3;
  const Address address = address_of(call, 1);
  const Scalar scalar = call.out.type_of(call[kFirstValue]).scalar;
  const std::uint32_t size = size_of(stored_scalar(call, address, scalar));
  const auto mask = static_cast<std::uint32_t>(call.literal(kFirstValue + 4) & kFourComponents);
  for (const auto [first, length] : runs_of(mask, address)) {
    const ValueId run = call.out.compose(call.range(kFirstValue + first, length));
    store(call, advance(call, address, first * size), run);
  }
  return {};
}

Values vector_store(Call& call) {
  store(call, address_of(call, 1), call[3]);
  return {};
}

// The call's coordinates start at `first`.
Values atomic(Call& call, std::size_t first, Combiner combiner, const Values& values) {
  if (const auto dimension = dimension_of(call)) {
    Values operands = texel_operands(call, first);
    operands.insert(operands.end(), values.begin(), values.end());
    return {call.out.emit(Op::TextureAtomic, call.result(), std::move(operands),
                          program::TextureAccess{*dimension, combiner})};
  }
  const Address address = address_of(call, first);
  Values operands = {address.handle, address.index, address.offset};
  operands.insert(operands.end(), values.begin(), values.end());
  return {call.out.emit(Op::BufferAtomic, call.result(), std::move(operands),
                        BufferAccess{address.addressing, combiner})};
}

Values atomic_update(Call& call) {
  using enum Combiner;
  const Combiner combiner = call.choose(1, {Add, And, Or, Xor, SMin, SMax, UMin, UMax, Exchange});
  return atomic(call, 2, combiner, {call[5]});
}

Values atomic_compare_exchange(Call& call) {
  return atomic(call, 1, Combiner::CompareExchange, {call[5], call[4]});
}

Values update_counter(Call& call) {
  const ValueId step = call.out.word(static_cast<std::int8_t>(call.literal(1)));
  return {call.out.emit(Op::UpdateCounter, kWord, {call[0], step})};
}

Values get_dimensions(Call& call) {
  if (const auto dimension = dimension_of(call)) {
    return call.out.elements(call.out.emit(Op::TextureSize, {Scalar::I32, 4},
                                           {call[0], call.or_zero(1)},
                                           program::TextureAccess{*dimension}));
  }
  const ValueId unused = call.out.word(0);
  return {call.out.emit(Op::BufferSize, kWord, {call[0]}), unused, unused, unused};
}

constexpr Intrinsic kIntrinsics[] = {
    {"createHandle", "ccnn", create_handle},
    {"createHandleFromBinding", "snn", create_handle_from_binding},
    {"createHandleFromHeap", "ncn", create_handle_from_heap},
    {"annotateHandle", "hs", annotate_handle},
    {"cbufferLoad", "hnn", constant_load},
    {"cbufferLoadLegacy", "hn", constant_row_load},
    {"bufferLoad", "hnn", buffer_load},
    {"rawBufferLoad", "hnncn", raw_buffer_load},
    {"rawBufferVectorLoad", "hnnn", vector_load},
    {"bufferStore", "hnnnnnnc", buffer_store},
    {"rawBufferStore", "hnnnnnncn", buffer_store},
    {"rawBufferVectorStore", "hnnnn", vector_store},
    {"checkAccessFullyMapped", "n", check_access_fully_mapped},
    {"atomicBinOp", "hcnnnn", atomic_update},
    {"atomicCompareExchange", "hnnnnn", atomic_compare_exchange},
    {"bufferUpdateCounter", "hc", update_counter},
    {"getDimensions", "hn", get_dimensions},
};

}  // namespace

std::span<const Intrinsic> resource_intrinsics() {
  return kIntrinsics;
}

}  // namespace tilecheck::dxil
