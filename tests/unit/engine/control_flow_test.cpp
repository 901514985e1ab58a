// Random programs of any reducible shape, run by waves on the device and thread by thread here.

#include <gtest/gtest.h>

#include <bitset>

#include "devices/cpu/device.h"
#include "program/verify.h"
#include "support/random.h"

namespace tilecheck::cpu {
namespace {

using namespace program;

constexpr std::uint32_t kBlocks = 14;
constexpr std::uint32_t kGroupSize = 150;  // No wave size divides it.
constexpr std::uint32_t kGroups = 2;

class Generator {
 public:
  explicit Generator(std::uint64_t seed) : random_(seed) {}

  Program generate() && {
    program_.threads = {kGroupSize, 1, 1};
    program_.resources = {{.name = "out", .first = {ResourceClass::Uav}}};
    program_.blocks.resize(kBlocks);
    choose_loops();
    for (std::uint32_t block = 0; block < kBlocks; ++block) choose_edges(block);
    for (std::uint32_t block = 1; block < kBlocks; ++block) {
      for (std::uint64_t i = 1 + random_.below(4); i > 0; --i) {
        program_.blocks[block].parameters.push_back(append<ValueId>(program_.values, Value{}));
      }
    }
    for (block_ = 0; block_ < kBlocks; ++block_) fill_block();
    return std::move(program_);
  }

 private:
  // loop_ends_[b] is the last block of the loop that b heads. Loops nest.
  void choose_loops() {
    for (std::uint32_t block = 1; block + 1 < kBlocks; ++block) {
      std::uint32_t limit = kBlocks - 2;
      for (std::uint32_t header = 1; header < block; ++header) {
        if (loop_ends_[header] >= block) limit = std::min(limit, loop_ends_[header]);
      }
      if (random_.below(3) != 0) continue;
      loop_ends_[block] = static_cast<std::uint32_t>(random_.between(block, limit));
    }
  }

  bool may_jump(std::uint32_t from, std::uint32_t to) const {
    if (to <= from) return to != 0 && loop_ends_[to] >= from;
    for (std::uint32_t header = from + 1; header < to; ++header) {
      if (loop_ends_[header] >= to) return false;
    }
    return true;
  }

  // The first edge goes to the next block, and is the one that is taken when the fuel is spent.
  void choose_edges(std::uint32_t block) {
    dominators_[block].set(block);
    if (block + 1 == kBlocks) return;
    std::vector<Edge>& edges = program_.blocks[block].terminator.edges;
    edges.push_back({BlockId{block + 1}});
    for (int attempt = 0; attempt < 4; ++attempt) {
      const auto target = static_cast<std::uint32_t>(random_.below(kBlocks));
      if (may_jump(block, target)) edges.push_back({BlockId{target}});
    }
    for (const Edge& edge : edges) {
      if (index_of(edge.target) <= block) continue;
      auto& theirs = dominators_[index_of(edge.target)];
      theirs = theirs.none() ? dominators_[block] : theirs & dominators_[block];
    }
  }

  ValueId constant(std::uint32_t value) {
    Bytes bytes(4);
    write_unaligned(bytes.data(), value);
    return append<ValueId>(program_.values, Value{.constant = bytes});
  }

  ValueId emit(Op op, std::vector<ValueId> operands, Attribute attribute = {}) {
    const Scalar scalar = op == Op::Eq ? Scalar::Bool : Scalar::I32;
    const auto result = append<ValueId>(program_.values, Value{.type = {scalar}});
    program_.blocks[block_].instructions.push_back(
        {op, result, std::move(operands), std::move(attribute)});
    return result;
  }

  ValueId any_value() {
    while (true) {
      const std::uint64_t block = random_.below(block_ + 1);
      if (!dominators_[block_][block] || defined_[block].empty()) continue;
      return defined_[block][random_.below(defined_[block].size())];
    }
  }

  void fill_block() {
    const std::vector<ValueId>& parameters = program_.blocks[block_].parameters;
    std::vector<ValueId>& own = defined_[block_] = parameters;
    if (block_ == 0) {
      own = {emit(Op::DispatchThreadId, {}, Axis::X), emit(Op::GroupId, {}, Axis::X), constant(77)};
    }
    for (std::uint64_t i = random_.below(4); i > 0; --i) {
      constexpr std::array kOps = {Op::Add, Op::Sub, Op::Mul, Op::Xor, Op::LShr};
      own.push_back(emit(kOps[random_.below(kOps.size())], {any_value(), any_value()}));
    }
    if (block_ + 1 < kBlocks) return branch(block_ == 0 ? constant(40) : parameters[0]);

    ValueId hash = constant(1);
    for (int i = 0; i < 12; ++i) {
      hash = emit(Op::Add, {emit(Op::Mul, {hash, constant(31)}), any_value()});
    }
    const std::vector operands = {emit(Op::CreateHandle, {constant(0)}, RangeId{0}), constant(0),
                                  emit(Op::Mul, {defined_[0][0], constant(4)}), hash};
    program_.blocks[block_].instructions.push_back({Op::BufferStore, {}, operands, BufferAccess{}});
  }

  void branch(ValueId fuel) {
    Terminator& terminator = program_.blocks[block_].terminator;
    const ValueId has_fuel = emit(Op::UMin, {fuel, constant(1)});
    const ValueId left = emit(Op::Sub, {fuel, has_fuel});
    for (Edge& edge : terminator.edges) {
      edge.arguments = {left};
      while (edge.arguments.size() < program_.blocks[index_of(edge.target)].parameters.size()) {
        edge.arguments.push_back(any_value());
      }
    }
    const auto ways = static_cast<std::uint32_t>(terminator.edges.size());
    if (ways == 1) return;
    const ValueId way = emit(Op::Mul, {emit(Op::URem, {any_value(), constant(ways)}), has_fuel});
    if (ways == 2) {
      const auto first = static_cast<std::uint32_t>(random_.below(2));
      std::swap(terminator.edges[0], terminator.edges[first]);
      terminator.selector = emit(Op::Eq, {way, constant(first)});
      terminator.cases = {1};
      return;
    }
    terminator.selector = way;
    for (std::uint32_t i = 0; i + 1 < ways; ++i) terminator.cases.push_back(i);
  }

  Random random_;
  Program program_;
  std::uint32_t block_ = 0;
  std::array<std::uint32_t, kBlocks> loop_ends_{};
  std::array<std::bitset<kBlocks>, kBlocks> dominators_;
  std::array<std::vector<ValueId>, kBlocks> defined_;
};

std::uint32_t compute(Op op, std::uint32_t a, std::uint32_t b, std::uint32_t thread) {
  switch (op) {
    case Op::DispatchThreadId: return thread;
    case Op::GroupId: return thread / kGroupSize;
    case Op::Add: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return a * b;
    case Op::Xor: return a ^ b;
    case Op::LShr: return a >> b % 32;
    case Op::UMin: return std::min(a, b);
    case Op::URem: return a % b;
    default: return a == b ? 1 : 0;
  }
}

// What the thread stores.
std::uint32_t interpret(const Program& program, std::uint32_t thread) {
  std::vector<std::uint32_t> values;
  values.reserve(program.values.size());
  for (const Value& value : program.values) {
    values.push_back(value.constant ? read_unaligned<std::uint32_t>(value.constant->data()) : 0);
  }
  for (const Block* block = program.blocks.data();;) {
    for (const auto& [op, result, operands, attribute, location] : block->instructions) {
      if (op == Op::BufferStore) return values[index_of(operands[3])];
      values[index_of(*result)] =
          operands.size() == 2
              ? compute(op, values[index_of(operands[0])], values[index_of(operands[1])], thread)
              : compute(op, 0, 0, thread);
    }
    const auto& [selector, cases, edges] = block->terminator;
    std::size_t way = 0;
    while (way < cases.size() && cases[way] != values[index_of(*selector)]) ++way;
    block = &program.blocks[index_of(edges[way].target)];
    const std::vector<std::uint32_t> before = values;
    for (std::size_t i = 0; i < block->parameters.size(); ++i) {
      values[index_of(block->parameters[i])] = before[index_of(edges[way].arguments[i])];
    }
  }
}

Bytes run(job::Device& device, const Program& program) {
  const job::Dispatch dispatch{.shader = std::make_shared<job::Shader>(job::Shader{program}),
                               .bindings = {{.place = {ResourceClass::Uav}}},
                               .groups = {kGroups, 1, 1}};
  return device.run({{{"out", Bytes(4 * kGroups * kGroupSize)}}, {dispatch}}).buffers[0].bytes;
}

TEST(ControlFlow, WavesComputeWhatSingleThreadsDo) {
  const auto device = make_device(load_profile("reference"), {});
  for (std::uint32_t seed = 0; seed < 600; ++seed) {
    Program program = Generator(seed).generate();
    const std::uint32_t wave_size = 4U << seed % 6;
    program.wave_size = {wave_size, wave_size};
    verify(program);
    const Bytes out = run(*device, program);
    for (std::uint32_t thread = seed % 7; thread < kGroups * kGroupSize; thread += 7) {
      ASSERT_EQ(read_unaligned<std::uint32_t>(&out[4 * thread]), interpret(program, thread))
          << "seed " << seed << ", thread " << thread;
    }
  }
}

TEST(ControlFlow, ALoopWithTwoEntriesIsDeclined) {
  Program program{.values = {{.type = {Scalar::Bool}, .constant = Bytes{1}}}};
  program.blocks = {{.terminator = {ValueId{0}, {1}, {{BlockId{1}}, {BlockId{2}}}}},
                    {.terminator = {.edges = {{BlockId{2}}}}},
                    {.terminator = {.edges = {{BlockId{1}}}}}};
  EXPECT_THROW(run(*make_device(load_profile("reference"), {}), program), job::Declined);
}

}  // namespace
}  // namespace tilecheck::cpu
