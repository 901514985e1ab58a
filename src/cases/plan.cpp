#include "cases/plan.h"

#include <fmt/core.h>

#include <algorithm>

#include "kernel/rules.h"
#include "oracle/case_error.h"
#include "spec/limits.h"
#include "support/ids.h"

namespace tilecheck::cases {
namespace {

using oracle::CaseError;
using program::ResourceClass;

constexpr std::uint32_t kGuardBytes = 64;

Shape stored_shape(const Slot& slot) {
  return is_transposed(slot.layout) ? slot.shape.transposed() : slot.shape;
}

// As the host lays it out, with a row for each row or column.
Shape host_lines(const Slot& slot) {
  const Shape stored = stored_shape(slot);
  return slot.first.layout == MatrixLayout::ColMajor ? stored.transposed() : stored;
}

Expr advanced(const Expr& offset, const Expr& index, const Expr& step) {
  const bool stays = kernel::constant_value(index) == 0 || kernel::constant_value(step) == 0;
  return stays ? offset : offset + index * step;
}

// The bytes that fill the last word of each packed vector.
struct WordPadding {
  oracle::Placement placement;
  Shape bytes;
};

WordPadding word_padding(const Slot& slot) {
  const std::uint32_t used = slot.shape.columns * size_of(slot.type);
  const bool packed = slot.holds_vectors && !is_native(slot.type);
  return {{slot.first.offset + used, slot.first.stride},
          {slot.shape.rows, packed ? round_up(used, 4U) - used : 0}};
}

void require_fit(const Slot& slot, ComponentType type, Shape shape) {
  if (type == slot.type && shape == slot.shape) return;
  throw CaseError(fmt::format("{} holds {} {}, not {} {}", slot.name, name(slot.shape),
                              spec_name(slot.type), name(shape), spec_name(type)));
}

}  // namespace

oracle::Placement Slot::placement(std::uint32_t index) const {
  if (index >= count) throw CaseError(fmt::format("{} has no matrix {}", name, index));
  return {first.offset + std::uint64_t{index} * pitch, first.stride, first.layout};
}

kernel::Place Slot::place(const Expr& index) const {
  return {buffer.bound, advanced(offset_parameter, index, pitch_parameter), stride_parameter,
          layout};
}

Expr Slot::vector_offset(const Expr& index) const {
  return advanced(offset_parameter, index, stride_parameter);
}

Slot Slot::rows(std::uint32_t from, std::uint32_t number) const {
  Slot part = *this;
  part.first.offset += std::uint64_t{from} * first.stride;
  part.shape.rows = number;
  return part;
}

Data::Data(job::Job& job, oracle::Expectation& expectation, Rule rule, std::uint64_t seed,
           const oracle::Latitude& latitude)
    : job_(job), expectation_(expectation), rule_(rule), random_(seed), latitude_(latitude) {}

void Data::put(const Slot& slot, const oracle::Matrix& values, std::uint32_t index) {
  require_fit(slot, values.type, values.shape);
  Bytes& target = job_.buffers[index_of(slot.source)].bytes;
  const oracle::Placement placement = slot.placement(index);
  if (is_transposed(slot.layout)) return write_matrix(target, placement, transposed(values));
  if (!slot.holds_vectors) return write_matrix(target, placement, values);
  const auto [count, length] = slot.shape;
  for (std::uint32_t row = 0; row < count; ++row) {
    const Bytes packed =
        oracle::pack(slot.type, std::span(values.bits).subspan(row * length, length));
    std::ranges::copy(packed, &target.at(address(slot.type, placement, {row, 0})));
  }
}

oracle::Matrix Data::initial(const Slot& slot, std::uint32_t index) const {
  const oracle::Matrix stored = read_matrix(job_.buffers[index_of(slot.source)].bytes,
                                            slot.placement(index), slot.type, stored_shape(slot));
  return is_transposed(slot.layout) ? transposed(stored) : stored;
}

Bytes& Data::bytes(Buffer buffer) {
  return job_.buffers[index_of(buffer.id)].bytes;
}

void Data::expect(const Slot& slot, oracle::AcceptableMatrix result, const Check& check) {
  std::vector<oracle::AcceptableMatrix> alternatives;
  alternatives.push_back(std::move(result));
  expect_one_of(slot, std::move(alternatives), check);
}

void Data::expect_one_of(const Slot& slot, std::vector<oracle::AcceptableMatrix> alternatives,
                         const Check& check) {
  if (alternatives.empty()) throw CaseError(slot.name + " has no legal result");
  for (const auto& result : alternatives) require_fit(slot, result.type, result.shape);
  std::string label = slot.count > 1 ? fmt::format("{}[{}]", slot.name, check.index) : slot.name;
  if (!check.label.empty()) label += " (" + check.label + ")";
  expected(slot.readback)
      .results.push_back({std::move(label),
                          std::string(text_of(check.rule.value_or(rule_)).sentence),
                          slot.placement(check.index), std::move(alternatives)});

  // The specification fixes neither the rest of a packed vector's last word, nor what a layout
  // conversion leaves between rows.
  const WordPadding padding = word_padding(slot);
  leave_open(slot.readback, padding.placement, padding.bytes);
  if (is_optimal(slot.layout)) {
    const Shape lines = host_lines(slot);
    const std::uint32_t used = lines.columns * size_of(slot.type);
    leave_open(slot.readback, {slot.first.offset + used, slot.first.stride},
               {lines.rows, slot.first.stride - used});
  }
}

void Data::relate(Buffer buffer, Rule rule,
                  std::function<std::vector<oracle::Difference>(ByteSpan)> violations) {
  expected(buffer.id).relations.push_back(
      {std::string(text_of(rule).sentence), std::move(violations)});
}

oracle::ExpectedBuffer& Data::expected(job::BufferId buffer) {
  for (oracle::ExpectedBuffer& judged : expectation_.buffers) {
    if (judged.buffer == index_of(buffer)) return judged;
  }
  throw CaseError(job_.buffers[index_of(buffer)].name + " is read-only, so it holds no result");
}

void Data::leave_open(job::BufferId buffer, const oracle::Placement& placement, Shape bytes) {
  if (bytes.elements() == 0) return;
  const auto anything = oracle::Acceptable::anything(ComponentType::U8);
  expected(buffer).results.push_back(
      {"unspecified bytes", "", placement, {uniformly(ComponentType::U8, bytes, anything)}});
}

Plan::Plan(Launch launch) : launch_(launch), shader_(launch.wave_size, launch.group_size) {}

std::uint32_t Plan::wave_size() {
  return facts_read_.emplace_back(launch_.wave_size);
}

std::uint32_t Plan::group_size() {
  return facts_read_.emplace_back(launch_.group_size);
}

std::uint32_t Plan::waves() {
  return facts_read_.emplace_back(divide_up(launch_.group_size, launch_.wave_size));
}

void Plan::dispatch_instances(MatrixScope scope, std::uint32_t count) {
  std::uint32_t in_group = launch_.group_size;
  if (scope == MatrixScope::Wave) in_group = divide_up(launch_.group_size, launch_.wave_size);
  groups_ = scope == MatrixScope::ThreadGroup ? count : divide_up(count, in_group);
}

Expr Plan::parameter(std::string_view name, std::uint32_t value) {
  parameters_.push_back(value);
  return shader_.parameter(name);
}

Buffer Plan::buffer(std::string_view name, Access access, std::uint32_t size) {
  const bool writable = access == Access::Writable;
  const ResourceClass kind = writable ? ResourceClass::Uav : ResourceClass::Srv;
  const auto number = std::count_if(storage_.begin(), storage_.end(), [&](const Storage& other) {
    return other.binding && other.binding->place.resource_class == kind;
  });
  const auto id = static_cast<job::BufferId>(storage_.size());
  storage_.push_back({std::string(name), round_up(size, kStrideAlignment), writable,
                      job::Binding{{kind, 0, static_cast<std::uint32_t>(number)}, {id}}});
  const std::string in_shader = std::string(name) + "_buffer";
  return {id, writable ? shader_.writable_buffer(in_shader) : shader_.read_only_buffer(in_shader)};
}

std::uint32_t Plan::size_of(Buffer buffer) const {
  return storage_[index_of(buffer.id)].size;
}

void Plan::view(Buffer buffer, std::uint64_t offset, std::uint64_t length) {
  reserve(buffer.id, offset + length);
  job::View& bound = storage_[index_of(buffer.id)].binding->view;
  bound.offset = offset;
  bound.length = length;
}

void Plan::reserve(job::BufferId buffer, std::uint64_t end) {
  std::uint32_t& size = storage_[index_of(buffer)].size;
  size = std::max(size, round_up(static_cast<std::uint32_t>(end) + kGuardBytes, kStrideAlignment));
}

Slot Plan::matrices(Buffer buffer, std::string_view name, ComponentType type, Shape shape,
                    const Arrangement& arrangement) {
  Slot slot{.name = std::string(name),
            .type = type,
            .shape = shape,
            .buffer = buffer,
            .layout = arrangement.layout,
            .count = arrangement.count,
            .source = buffer.id,
            .readback = buffer.id};
  slot.first.layout = is_optimal(slot.layout) ? arrangement.host_layout : slot.layout;
  const Shape lines = host_lines(slot);
  const std::uint32_t stride =
      round_up(lines.columns * tilecheck::size_of(type), kStrideAlignment) + arrangement.padding;
  slot.first.offset = arrangement.offset;
  slot.first.stride = stride;
  slot.pitch = round_up(lines.rows * stride, kMatrixAlignment);
  slot.offset_parameter = parameter(slot.name + "_offset", arrangement.offset);
  if (is_optimal(slot.layout)) {
    convert_layout(slot, arrangement.offset);
    return slot;
  }
  slot.stride_parameter = parameter(slot.name + "_stride", stride);
  if (slot.count > 1) slot.pitch_parameter = parameter(slot.name + "_pitch", slot.pitch);
  reserve(buffer.id, slot.placement(slot.count - 1).offset + std::uint64_t{lines.rows} * stride);
  return slot;
}

void Plan::convert_layout(Slot& slot, std::uint32_t offset) {
  if (slot.count != 1 || size_of(slot.buffer) != 0) {
    throw CaseError(slot.name + " has a size that only the device knows, so it must be alone");
  }
  // The device extends the buffer from here.
  storage_[index_of(slot.buffer.id)].size = offset;
  const job::MatrixInBuffer optimal{slot.buffer.id, offset, stored_layout(slot.layout)};
  const auto host_copy = [&](const char* suffix, bool judged) {
    const auto id = append<job::BufferId>(storage_, Storage{slot.name + suffix, 0, judged});
    reserve(id, slot.first.offset + slot.pitch);
    return job::MatrixInBuffer{id, slot.first.offset, slot.first.layout, slot.first.stride};
  };
  before_.push_back({slot.type, stored_shape(slot), host_copy("_source", false), optimal});
  slot.source = before_.back().source.buffer;
  if (storage_[index_of(slot.buffer.id)].judged) {
    after_.push_back({slot.type, stored_shape(slot), optimal, host_copy("_readback", true)});
    slot.readback = after_.back().destination.buffer;
  }
}

Slot Plan::vectors(Buffer buffer, std::string_view name, VectorType type, std::uint32_t count,
                   std::uint32_t offset) {
  const std::uint32_t stride =
      round_up(type.length * tilecheck::size_of(type.component) + 4, kVectorAccumulateAlignment);
  Slot slot{.name = std::string(name),
            .type = type.component,
            .shape = {count, type.length},
            .buffer = buffer,
            .holds_vectors = true,
            .first = {offset, stride},
            .source = buffer.id,
            .readback = buffer.id};
  slot.offset_parameter = parameter(slot.name + "_offset", offset);
  slot.stride_parameter = stride;
  reserve(buffer.id, offset + std::uint64_t{count} * stride);
  return slot;
}

Slot Plan::input(std::string_view name, ComponentType type, Shape shape,
                 const Arrangement& arrangement) {
  return matrices(buffer(name, Access::ReadOnly), name, type, shape, arrangement);
}

Slot Plan::output(std::string_view name, ComponentType type, Shape shape,
                  const Arrangement& arrangement) {
  return matrices(buffer(name, Access::Writable), name, type, shape, arrangement);
}

Slot Plan::input_vectors(std::string_view name, VectorType type, std::uint32_t count) {
  return vectors(buffer(name, Access::ReadOnly), name, type, count);
}

Slot Plan::output_vectors(std::string_view name, VectorType type, std::uint32_t count) {
  return vectors(buffer(name, Access::Writable), name, type, count);
}

Expr Plan::load(const Slot& slot, MatrixUse use, MatrixScope scope, const Expr& index) {
  return shader_.load_matrix(slot.name, {slot.type, slot.shape, use, scope}, slot.place(index));
}

Expr Plan::load_vector(const Slot& slot, const Expr& index) {
  return shader_.load(slot.name, VectorType{slot.type, slot.shape.columns}, slot.buffer.bound,
                      slot.vector_offset(index));
}

void Plan::store(const Slot& slot, const Expr& value, const Expr& index) {
  if (slot.holds_vectors) {
    shader_.store(slot.buffer.bound, slot.vector_offset(index), value);
  } else {
    shader_.store_matrix(value, slot.place(index));
  }
}

void Plan::accumulate(const Slot& slot, const Expr& value, const Expr& index) {
  if (slot.holds_vectors) {
    shader_.interlocked_accumulate(slot.buffer.bound, slot.vector_offset(index), value);
  } else {
    shader_.interlocked_accumulate(value, slot.place(index));
  }
}

void Plan::realise(job::Job& job, oracle::Expectation& expectation, Rule rule, std::uint64_t seed,
                   const oracle::Latitude& latitude) const {
  job::Dispatch dispatch;
  for (const Storage& storage : storage_) {
    const std::size_t position = job.buffers.size();
    if (storage.judged) expectation.buffers.push_back({position, storage.name});
    if (storage.binding) dispatch.bindings.push_back(*storage.binding);
    job.buffers.push_back({storage.name, oracle::poison(storage.size, position)});
  }
  if (!parameters_.empty()) {
    Bytes words(round_up<std::size_t>(4 * parameters_.size(), 16));
    std::memcpy(words.data(), parameters_.data(), 4 * parameters_.size());
    const auto id = append<job::BufferId>(job.buffers, job::Buffer{"parameters", std::move(words)});
    dispatch.bindings.push_back(
        {{ResourceClass::Cbv}, {.buffer = id, .kind = program::ResourceKind::Constant}});
  }
  job.steps.assign(before_.begin(), before_.end());
  job.steps.emplace_back(std::move(dispatch));
  job.steps.insert(job.steps.end(), after_.begin(), after_.end());
  job.schedule_seed = seed;

  Data data(job, expectation, rule, seed, latitude);
  for (const auto& fill : fills_) fill(data);
  for (oracle::ExpectedBuffer& judged : expectation.buffers) {
    judged.initial = job.buffers[judged.buffer].bytes;
  }
}

Expr instance_index(MatrixScope scope) {
  using enum kernel::Builtin;
  if (scope == MatrixScope::Thread) return builtin(DispatchThreadId);
  if (scope == MatrixScope::ThreadGroup) return builtin(GroupId);
  return builtin(GroupId) * builtin(GroupWaveCount) + builtin(GroupWaveIndex);
}

}  // namespace tilecheck::cases
