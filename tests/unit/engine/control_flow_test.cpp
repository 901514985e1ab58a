// Random programs of any reducible shape, run by waves on the device and thread by thread here.

#include <gtest/gtest.h>

#include "devices/cpu/device.h"
#include "program/verify.h"
#include "unit/random_flow/random_flow.h"

namespace tilecheck::cpu {
namespace {

using namespace program;
using namespace random_flow;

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

TEST(ControlFlow, WavesComputeWhatSingleThreadsDo) {
  const auto device = make_device(load_profile("reference"), {});
  for (std::uint32_t seed = 0; seed < 600; ++seed) {
    Program program = generate(seed, Trace::Blocks);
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
