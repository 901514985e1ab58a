// A compiler's algebra, its handling of control flow, and its choice of registers.
#include <algorithm>
#include <map>

#include "devices/cpu/faults/catalogue.h"

namespace tilecheck::cpu {
namespace {

using namespace program;

bool is_matrix(const Rewrite& rewrite, ValueId value) {
  return rewrite.program.type_of(value).matrix.has_value();
}

bool transposes(const Instruction& cast) {
  return cast.get<MatrixCast>().transpose;
}

// An instruction gets the result of an earlier one of its block that seems alike.
void merge(Rewrite& rewrite, Op op,
           bool (*seem_alike)(const Rewrite&, const Instruction&, const Instruction&)) {
  const std::vector<Position> all = rewrite.find(op);
  for (auto second = all.begin(); second != all.end(); ++second) {
    const Instruction& later = rewrite.at(*second);
    const auto first = std::find_if(all.begin(), second, [&](Position where) {
      const Instruction& earlier = rewrite.at(where);
      return where.block == second->block && rewrite.same_type(*earlier.result, *later.result) &&
             seem_alike(rewrite, earlier, later);
    });
    if (first != second) rewrite.replace(*later.result, *rewrite.at(*first).result);
  }
}

bool share_two_operands(const Rewrite& /*rewrite*/, const Instruction& a, const Instruction& b) {
  return a.operands[0] == b.operands[0] && a.operands[1] == b.operands[1];
}

void each_cast_of_a_cast(
    Rewrite& rewrite,
    const std::function<void(Instruction& outer, const Instruction& inner)>& fold) {
  for (const Position where : rewrite.find(Op::MatrixCast)) {
    Instruction& outer = rewrite.at(where);
    if (const Instruction* inner = rewrite.definition(outer.operands[0], Op::MatrixCast))
      fold(outer, *inner);
  }
}

const MatrixType& type_of(const Rewrite& rewrite, ValueId matrix) {
  return *rewrite.program.type_of(matrix).matrix;
}

bool is_square(const MatrixType& type) {
  return type.shape.rows == type.shape.columns;
}

// The load itself is turned, so its other users get the transpose too.
void fuse_transposes(Rewrite& rewrite) {
  for (const Position where : rewrite.find(Op::MatrixCast)) {
    Instruction& cast = rewrite.at(where);
    Instruction* load = rewrite.definition(cast.operands[0], Op::MatrixLoad);
    if (load == nullptr || !transposes(cast) || !is_square(type_of(rewrite, *cast.result)))
      continue;
    if (const auto layout = rewrite.constant(load->operands[3])) {
      load->operands[3] = rewrite.word(*layout == 0 ? 1 : 0);
      cast.attribute = MatrixCast{false};
    }
  }
}

// The result takes the registers of this operand, which later instructions still read.
void update_in_place(Rewrite& rewrite, Op op, std::size_t operand) {
  for (const Position where : rewrite.find(op)) {
    const Instruction& one = rewrite.at(where);
    if (operand >= one.operands.size() || !rewrite.same_type(one.operands[operand], *one.result))
      continue;
    rewrite.replace_from({where.block, where.index + 1}, one.operands[operand], *one.result);
  }
}

// Visits each matrix that a loop carries: its place among the header's parameters.
void each_carried_matrix(Rewrite& rewrite,
                         const std::function<void(const NaturalLoop&, std::size_t)>& visit) {
  for (const NaturalLoop& loop : rewrite.loops()) {
    const std::vector<ValueId>& parameters = rewrite.program.blocks[loop.header].parameters;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      if (is_matrix(rewrite, parameters[i])) visit(loop, i);
    }
  }
}

ValueId first_value(const Rewrite& rewrite, const NaturalLoop& loop, std::size_t parameter) {
  const std::vector<Edge>& edges = rewrite.program.blocks[loop.preheader].terminator.edges;
  return std::ranges::find(edges, static_cast<BlockId>(loop.header), &Edge::target)
      ->arguments[parameter];
}

void carry_in_first_registers(Rewrite& rewrite) {
  each_carried_matrix(rewrite, [&](const NaturalLoop& loop, std::size_t i) {
    const ValueId first = first_value(rewrite, loop, i);
    for (std::size_t block = 0; block < rewrite.program.blocks.size(); ++block) {
      if (block == loop.header || !rewrite.dominates(loop.header, block)) continue;
      rewrite.replace_from({block}, first, rewrite.program.blocks[loop.header].parameters[i]);
    }
  });
}

void copy_in_sequence(Rewrite& rewrite) {
  each_carried_matrix(rewrite, [&](const NaturalLoop& loop, std::size_t i) {
    const ValueId parameter = rewrite.program.blocks[loop.header].parameters[i];
    for (Edge* edge : rewrite.edges_to(loop.header)) {
      const auto own = edge->arguments.begin() + static_cast<std::ptrdiff_t>(i);
      std::replace(own + 1, edge->arguments.end(), parameter, ValueId(*own));
    }
  });
}

// An edge that leaves a turn early passes on the matrices that the turn began with.
void lose_updates(Rewrite& rewrite, bool at_break) {
  each_carried_matrix(rewrite, [&](const NaturalLoop& loop, std::size_t i) {
    std::vector<Block>& blocks = rewrite.program.blocks;
    const ValueId stale = blocks[loop.header].parameters[i];
    for (std::size_t target = 0; target < blocks.size(); ++target) {
      const auto leads_to = [&](std::size_t from, std::size_t to) {
        return std::ranges::count(blocks[from].terminator.edges, static_cast<BlockId>(to),
                                  &Edge::target) != 0;
      };
      const bool is_inside = loop.blocks.contains(target);
      const bool is_meant = at_break ? !is_inside && leads_to(loop.header, target)
                                     : is_inside && leads_to(target, loop.header) &&
                                           blocks[target].instructions.size() <= 2;
      const std::vector<Edge*> edges = rewrite.edges_to(target);
      if (!is_meant || edges.size() < 2 || !rewrite.dominates(loop.header, target) ||
          i >= blocks[target].parameters.size() ||
          !rewrite.same_type(blocks[target].parameters[i], stale)) {
        continue;
      }
      for (std::size_t e = at_break ? 1 : 0; e < edges.size() - (at_break ? 0 : 1); ++e)
        edges[e]->arguments[i] = stale;
    }
  });
}

// A stride is worked out before the loop, where its condition is not known yet.
void fix_strides_in_loops(Rewrite& rewrite) {
  for (const NaturalLoop& loop : rewrite.loops()) {
    for (const Position where : rewrite.find(Op::MatrixLoad)) {
      if (!loop.blocks.contains(where.block)) continue;
      const Instruction* choice = rewrite.definition(rewrite.at(where).operands[2], Op::Select);
      if (choice != nullptr && !rewrite.is_known_at_end(*choice->result, loop.preheader)) {
        rewrite.at(where).operands[2] = choice->operands[2];
      }
    }
  }
}

// A short arm is run whether it is taken or not, as if this op had no effect.
void speculate(Rewrite& rewrite, Op op) {
  const std::vector<Block>& blocks = rewrite.program.blocks;
  for (std::size_t block = 0; block < blocks.size(); ++block) {
    const std::vector<Edge>& edges = blocks[block].terminator.edges;
    if (edges.size() != 2 || !blocks[block].parameters.empty()) continue;
    const std::size_t arm = index_of(edges[0].target);
    const std::vector<Position> effects =
        rewrite.find([](const Instruction& one) { return !one.result; });
    const auto first = std::ranges::find(effects, arm, &Position::block);
    if (std::ranges::count(effects, arm, &Position::block) == 1 && rewrite.at(*first).op == op &&
        rewrite.edges_to(arm).size() == 1) {
      rewrite.hoist(*first, block);
    }
  }
}

// A merge of matrices has room for two edges, and the others pass what the first does.
void merge_two_edges_only(Rewrite& rewrite) {
  for (std::size_t block = 0; block < rewrite.program.blocks.size(); ++block) {
    const std::vector<Edge*> edges = rewrite.edges_to(block);
    for (std::size_t e = 2; e < edges.size(); ++e) {
      for (std::size_t i = 0; i < edges[e]->arguments.size(); ++i) {
        const ValueId first = edges[0]->arguments[i];
        const bool is_own =
            std::ranges::count(rewrite.program.blocks[block].parameters, first) != 0;
        if (is_matrix(rewrite, first) && !is_own && rewrite.is_known_at_end(first, block))
          edges[e]->arguments[i] = first;
      }
    }
  }
}

// With more live matrices than registers, two of one type share a slot in memory.
void spill_to_one_slot(Rewrite& rewrite) {
  constexpr std::size_t kRegisters = 6;
  for (std::size_t block = 0; block < rewrite.program.blocks.size(); ++block) {
    const std::vector<Instruction>& code = rewrite.program.blocks[block].instructions;
    std::map<ValueId, std::size_t> last_use;
    for (std::size_t i = 0; i < code.size(); ++i) {
      for (const ValueId operand : code[i].operands) last_use[operand] = i;
    }
    std::vector<ValueId> live;
    for (std::size_t i = 0; i < code.size(); ++i) {
      if (!code[i].result || !is_matrix(rewrite, *code[i].result)) continue;
      std::erase_if(live, [&](ValueId one) { return last_use[one] <= i; });
      const auto twin = std::ranges::find_if(
          live, [&](ValueId one) { return rewrite.same_type(one, *code[i].result); });
      if (live.size() >= kRegisters && twin != live.end())
        rewrite.replace_from({block, i + 1}, *twin, *code[i].result);
      live.push_back(*code[i].result);
    }
  }
}

// The constant part of an offset goes into a field of the instruction, which has 10 bits.
void fold_offsets(Rewrite& rewrite) {
  for (const Position where : rewrite.find(
           [](const Instruction& one) { return kind(one.op) == OpKind::MatrixInBuffer; })) {
    Instruction* sum = rewrite.definition(rewrite.at(where).operands[1], Op::Add);
    for (std::size_t i = 0; sum != nullptr && i < 2; ++i) {
      if (const auto part = rewrite.constant(sum->operands[i])) {
        sum->operands[i] = rewrite.word(static_cast<std::uint32_t>(*part % 1024));
      }
    }
  }
}

// A group is made flat for the matrix unit, and its threads keep the places that they have there.
void flatten_groups(Rewrite& rewrite) {
  for (const Position where : rewrite.find(Op::GroupThreadId)) {
    if (rewrite.at(where).get<Axis>() == Axis::Z)
      rewrite.replace(*rewrite.at(where).result, rewrite.word(0));
  }
}

// A lane that is not a constant is taken for any lane.
void read_first_lane(Rewrite& rewrite) {
  for (const Position where : rewrite.find(Op::WaveReadLaneAt)) {
    Instruction& read = rewrite.at(where);
    if (!rewrite.constant(read.operands[1])) read.operands[1] = rewrite.word(0);
  }
}

// The product runs over whole words of the vector, so it reads past the end of each row.
void multiply_padding(Rewrite& rewrite) {
  for (const Position where : rewrite.find(Op::MatVec)) {
    const Instruction& product = rewrite.at(where);
    const Instruction* load = rewrite.definition(product.operands[0], Op::MatrixLoad);
    if (load == nullptr || rewrite.constant(load->operands[3]) != 0U ||
        !is_fp8(product.get<MatVec>().input))
      continue;
    std::uint32_t& k = rewrite.program.values[index_of(*load->result)].type.matrix->shape.columns;
    k = round_up(k, 4U);
  }
}

}  // namespace

std::vector<PlantedFault> value_rewrite_faults() {
  constexpr Sites kMatrices = kBufferSites | kSharedSites;
  return {
      {"casts-merged-despite-transpose",
       "Casts of one matrix to one type are merged, though only one transposes.", Site::Cast,
       [](Rewrite& r) {
         merge(r, Op::MatrixCast, [](const Rewrite&, const Instruction& a, const Instruction& b) {
           return a.operands == b.operands;
         });
       }},
      {"products-merged-despite-accumulator",
       "Products of the same A and B are merged, whatever they add to.", Site::Multiply,
       [](Rewrite& r) { merge(r, Op::MatrixMultiply, share_two_operands); }},
      {"matvecs-merged-despite-bias",
       "Products of the same matrix and vector are merged, whatever their bias.", Site::MatVec,
       [](Rewrite& r) { merge(r, Op::MatVec, share_two_operands); }},
      {"fp8-padding-enters-sum", "The lanes that pad a packed FP8 vector are multiplied too.",
       Site::MatVec, multiply_padding},
      {"run-time-splats-merged", "Splats of one type are merged if neither value is a constant.",
       Site::Splat,
       [](Rewrite& r) {
         merge(r, Op::MatrixFill,
               [](const Rewrite& in, const Instruction& a, const Instruction& b) {
                 return !in.constant(a.operands[0]) && !in.constant(b.operands[0]);
               });
       }},
      {"cast-chain-skips-narrowing",
       "A cast of a cast starts from the first matrix, so nothing is narrowed between.", Site::Cast,
       [](Rewrite& r) {
         each_cast_of_a_cast(r, [](Instruction& outer, const Instruction& inner) {
           outer.attribute = MatrixCast{transposes(outer) != transposes(inner)};
           outer.operands = inner.operands;
         });
       }},
      {"cast-chain-transposes-once", "Two casts that both transpose a square become one that does.",
       Site::Cast,
       [](Rewrite& r) {
         each_cast_of_a_cast(r, [&](Instruction& outer, const Instruction& inner) {
           if (transposes(outer) && transposes(inner) && is_square(type_of(r, *outer.result)))
             outer.operands = inner.operands;
         });
       }},
      {"cast-to-own-type-dropped",
       "A cast whose result has its operand's type is dropped, though it transposes.", Site::Cast,
       [](Rewrite& r) {
         for (const Position where : r.find(Op::MatrixCast)) {
           const Instruction& cast = r.at(where);
           if (r.same_type(*cast.result, cast.operands[0]))
             r.replace(*cast.result, cast.operands[0]);
         }
       }},
      {"transpose-fused-into-shared-operand",
       "A transpose is folded into a load that has other users too.", Site::Cast, fuse_transposes},
      {"splat-accumulator-taken-for-zero",
       "A product that adds to any Splat is taken for one that adds to nothing.", Site::Multiply,
       [](Rewrite& r) {
         for (const Position where : r.find(Op::MatrixMultiply)) {
           std::vector<ValueId>& operands = r.at(where).operands;
           if (operands.size() == 3 && r.definition(operands[2], Op::MatrixFill) != nullptr)
             operands.pop_back();
         }
       }},
      {"product-overwrites-live-accumulator",
       "A product is made in its accumulator's registers, though a copy of that is still needed.",
       Site::Multiply, [](Rewrite& r) { update_in_place(r, Op::MatrixMultiply, 2); }},
      {"matvec-overwrites-live-bias",
       "A MatVec's result is made in its bias's registers, though the bias is still needed.",
       Site::MatVec, [](Rewrite& r) { update_in_place(r, Op::MatVec, 2); }},
      {"loop-overwrites-first-value",
       "A matrix that a loop carries shares registers with its first value, which is still needed.",
       kMatrices, carry_in_first_registers},
      {"loop-copies-in-sequence",
       "The matrices that a loop carries are copied one after another, so a swap loses one.",
       kMatrices, copy_in_sequence},
      {"break-loses-matrix-update", "A break forgets what its turn did to a matrix.", kMatrices,
       [](Rewrite& r) { lose_updates(r, true); }},
      {"continue-loses-matrix-update", "A continue forgets what its turn did to a matrix.",
       kMatrices, [](Rewrite& r) { lose_updates(r, false); }},
      {"chosen-stride-fixed-in-loop",
       "In a loop, a stride that is chosen between two values is always the second.", Site::Load,
       fix_strides_in_loops},
      {"store-speculated",
       "A matrix store that is alone in a branch runs even if the branch is not taken.",
       Site::Store, [](Rewrite& r) { speculate(r, Op::MatrixStore); }},
      {"vector-accumulate-speculated",
       "A vector accumulation that is alone in a branch runs even if the branch is not taken.",
       Site::VectorAccumulate, [](Rewrite& r) { speculate(r, Op::VectorAccumulate); }},
      {"switch-merges-two-arms-only",
       "After a switch, the third and later arms give the matrix that the first does.", kMatrices,
       merge_two_edges_only},
      {"spills-share-a-slot",
       "With more than six live matrices, two of one type are spilled to one place.", kMatrices,
       spill_to_one_slot},
      {"constant-part-of-offset-wraps",
       "Of an offset that is a sum, the constant part is kept in 10 bits.", kBufferSites,
       fold_offsets},
      {"thread-z-lost", "In a shader with matrices, every thread's z in its group is 0.", kMatrices,
       flatten_groups},
      {"run-time-lane-read-as-first",
       "In a shader with matrices, WaveReadLaneAt reads lane 0 unless its lane is a constant.",
       kMatrices, read_first_lane},
  };
}

}  // namespace tilecheck::cpu
