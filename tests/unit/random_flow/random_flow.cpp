#include "unit/random_flow/random_flow.h"

#include <algorithm>
#include <bitset>

#include "support/random.h"

namespace tilecheck::random_flow {
namespace {

using namespace program;

constexpr std::uint32_t kBlocks = 14;

class Generator {
 public:
  Generator(std::uint64_t seed, Trace trace) : random_(seed), trace_(trace) {}

  Program generate() && {
    program_.threads = {kGroupSize, 1, 1};
    program_.resources = {{.name = "out", .first = {ResourceClass::Uav}}};
    program_.blocks.resize(kBlocks);
    choose_loops();
    for (std::uint32_t block = 0; block < kBlocks; ++block) choose_edges(block);
    for (std::uint32_t block = 1; block < kBlocks; ++block) {
      // The first is the fuel, and the second the trace.
      for (std::uint64_t i = 2 + random_.below(4); i > 0; --i) {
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

  ValueId mix(ValueId hash, ValueId value) {
    return emit(Op::Add, {emit(Op::Mul, {hash, constant(31)}), value});
  }

  void fill_block() {
    const std::vector<ValueId>& parameters = program_.blocks[block_].parameters;
    std::vector<ValueId>& own = defined_[block_] = parameters;
    if (block_ == 0) {
      own = {emit(Op::DispatchThreadId, {}, Axis::X), emit(Op::GroupId, {}, Axis::X), constant(77)};
    }
    for (std::uint64_t i = random_.below(4); i > 0; --i) {
      constexpr std::array kOps = {Op::Add, Op::Sub, Op::Mul, Op::Xor, Op::LShr};
      const std::vector operands = {any_value(), any_value()};
      own.push_back(emit(kOps[random_.below(kOps.size())], operands));
    }
    ValueId hash = mix(block_ == 0 ? constant(1) : parameters[1], constant(block_));
    if (trace_ == Trace::Lanes) {
      const ValueId bit = emit(Op::Shl, {constant(1), emit(Op::LaneIndex, {})});
      hash = mix(hash, emit(Op::WaveReduce, {bit}, Combiner::Add));
    }
    if (block_ + 1 < kBlocks) return branch(block_ == 0 ? constant(40) : parameters[0], hash);

    for (int i = 0; i < 12; ++i) hash = mix(hash, any_value());
    const std::vector operands = {emit(Op::CreateHandle, {constant(0)}, RangeId{0}), constant(0),
                                  emit(Op::Mul, {defined_[0][0], constant(4)}), hash};
    program_.blocks[block_].instructions.push_back({Op::BufferStore, {}, operands, BufferAccess{}});
  }

  void branch(ValueId fuel, ValueId hash) {
    Terminator& terminator = program_.blocks[block_].terminator;
    const ValueId has_fuel = emit(Op::UMin, {fuel, constant(1)});
    const ValueId left = emit(Op::Sub, {fuel, has_fuel});
    for (Edge& edge : terminator.edges) {
      edge.arguments = {left, hash};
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
  Trace trace_;
  Program program_;
  std::uint32_t block_ = 0;
  std::array<std::uint32_t, kBlocks> loop_ends_{};
  std::array<std::bitset<kBlocks>, kBlocks> dominators_;
  std::array<std::vector<ValueId>, kBlocks> defined_;
};

}  // namespace

Program generate(std::uint64_t seed, Trace trace) {
  return Generator(seed, trace).generate();
}

Bytes run(job::Device& device, const Program& program) {
  const job::Dispatch dispatch{.shader = std::make_shared<job::Shader>(job::Shader{program}),
                               .bindings = {{.place = {ResourceClass::Uav}}},
                               .groups = {kGroups, 1, 1}};
  return device.run({{{"out", Bytes(4 * kGroups * kGroupSize)}}, {dispatch}}).buffers[0].bytes;
}

}  // namespace tilecheck::random_flow
