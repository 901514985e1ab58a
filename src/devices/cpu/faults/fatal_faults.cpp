// Faults that take the process with them.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "devices/cpu/faults/catalogue.h"

namespace tilecheck::cpu {
namespace {

using program::Instruction;
using program::Op;

// A driver's last words are what a report of a crash should show.
[[noreturn]] void crash(std::string_view place) {
  fmt::print(stderr, "planted fault: crashing in {}\n", place);
  std::abort();
}

[[noreturn]] void hang(std::string_view place) {
  fmt::print(stderr, "planted fault: hanging in {}\n", place);
  for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
}

bool has(const Pipeline& pipeline, Op op) {
  return pipeline.any_instruction([op](const Instruction& one) { return one.op == op; });
}

}  // namespace

std::vector<PlantedFault> fatal_faults() {
  return {
      {"crash-on-multiply", "A product of matrices crashes.", Site::Multiply,
       [](Product&) { crash("a matrix product"); }},
      {"crash-on-query", "Any operation query crashes, and so does the enumeration.", Site::Queries,
       [](caps::Configuration&) { crash("a capability query"); }},
      {"crash-on-second-enumeration", "The enumeration works only once.", Site::Queries,
       [](Enumeration& e) {
         if (e.earlier_calls > 0) crash("the enumeration");
       }},
      {"crash-on-matvec-bias", "An advertised MatVec crashes when it has a bias.", Site::MatVec,
       [](Product& p) { p.addend ? crash("a MatVec with a bias") : p.run(); }},
      {"crash-on-zero-splat", "The compiler crashes on a constant matrix of zeros.", Site::Splat,
       [](const Pipeline& pipeline) {
         const auto splats_zero = [&](const Instruction& one) {
           if (one.op != Op::MatrixFill) return false;
           const std::optional<Bytes>& value =
               pipeline.program.value(one.operands.front()).constant;
           return value && std::ranges::none_of(*value, std::identity{});
         };
         if (pipeline.any_instruction(splats_zero)) crash("the folding of a constant matrix");
       }},
      {"crash-on-wave-arithmetic",
       "The compiler crashes on a product and a wave sum in one shader.", Site::Multiply,
       [](const Pipeline& pipeline) {
         if (has(pipeline, Op::MatrixMultiply) && has(pipeline, Op::WaveReduce)) {
           crash("register allocation");
         }
       }},
      {"hang-on-multiply", "A product of matrices never ends.", Site::Multiply,
       [](Product&) { hang("a matrix product"); }},
      {"hang-on-second-wave", "A Wave product never ends in any wave of a group but the first.",
       Site::Multiply, [](Product& p) { p.caller.wave > 0 ? hang("a matrix product") : p.run(); }},
  };
}

}  // namespace tilecheck::cpu
