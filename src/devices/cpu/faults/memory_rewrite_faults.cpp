// A compiler's passes over loads and stores, each of which overlooks one thing.
#include <algorithm>

#include "devices/cpu/faults/catalogue.h"

namespace tilecheck::cpu {
namespace {

using namespace program;

enum class Effect : std::uint8_t { Load, Store, Add };

enum class Overlooks : std::uint8_t {
  // In telling whether two accesses are to one place.
  Layout,
  Stride,
  Memory,
  // Among the accesses between the two.
  Stores,
  Accumulations,
  ScalarAccesses,
  MatrixAccesses,
  OtherOffsets,
  OtherBlocks,
};

struct Access {
  Position where;
  Effect effect = Effect::Load;
  bool is_matrix = false;
  std::optional<ArrayId> array;
  ValueId handle{};  // Unless it is to an array.
  ValueId offset{};
  ValueId stride{};
  ValueId layout{};
  ValueId value{};  // That is loaded or stored.
};

std::optional<Access> access_at(const Rewrite& rewrite, Position where) {
  const Instruction& one = rewrite.at(where);
  const std::vector<ValueId>& x = one.operands;
  Access access{where, one.result ? Effect::Load : Effect::Store};
  switch (one.op) {
    case Op::MatrixAccumulateStore:
    case Op::SharedMatrixAccumulate: access.effect = Effect::Add; [[fallthrough]];
    case Op::MatrixLoad:
    case Op::MatrixStore:
    case Op::SharedMatrixLoad:
    case Op::SharedMatrixStore:
      access = {where, access.effect, true, {}, x[0], x[1], x[2], x[3]};
      if (const auto* shared = std::get_if<SharedMatrixAccess>(&one.attribute)) {
        access.array = shared->array;
      }
      break;
    case Op::BufferLoad:
    case Op::BufferStore: access = {where, access.effect, false, {}, x[0], x[2]}; break;
    case Op::VectorAccumulate:
      access = {where, Effect::Add, true, {}, x[0], x[1], x[1], x[1]};
      break;
    case Op::ArrayLoad:
    case Op::ArrayStore:
      access = {where, access.effect, false, one.get<ArrayAccess>().array, {}, x[0]};
      break;
    default: return std::nullopt;
  }
  access.value = one.result ? *one.result : x.back();
  return access;
}

// The passes take what a wave reaches for its own, so a barrier is nothing to them.
class Pass {
 public:
  Pass(Rewrite& rewrite, Overlooks overlooked) : rewrite_(rewrite), overlooked_(overlooked) {
    for (const Position where : rewrite.find([](const Instruction&) { return true; })) {
      if (const auto access = access_at(rewrite, where)) accesses_.push_back(*access);
    }
  }

  // A load takes the value of an earlier load or store of the same place.
  void reuse(Effect earlier, bool of_matrices = true) {
    std::set<ValueId> replaced;
    pairs(earlier, Effect::Load, Effect::Load, of_matrices,
          [&](const Access& first, const Access& second) {
            if (replaced.insert(second.value).second) rewrite_.replace(second.value, first.value);
          });
  }

  // A store is dropped if a later access covers it.
  void drop_covered_stores(Effect later) {
    pairs(Effect::Store, later, Effect::Store, true,
          [&](const Access& first, const Access&) { rewrite_.remove(first.where); });
  }

  // So is one that puts back what was loaded.
  void drop_stores_of_loads() {
    pairs(Effect::Load, Effect::Store, Effect::Load, true,
          [&](const Access& load, const Access& store) {
            if (load.value == store.value) rewrite_.remove(store.where);
          });
  }

  void merge_accumulations() {
    pairs(Effect::Add, Effect::Add, Effect::Load, true,
          [&](const Access& first, const Access& second) {
            if (first.value == second.value) rewrite_.remove(second.where);
          });
  }

  void hoist_loads() {
    for (const NaturalLoop& loop : rewrite_.loops()) {
      for (Access& load : accesses_) {
        const auto is_inside = [&](const Access& one) {
          return loop.blocks.contains(one.where.block);
        };
        const auto interferes = [&](const Access& one) {
          return is_inside(one) && stands_in_the_way(one, load, Effect::Load);
        };
        if (load.effect != Effect::Load || !load.is_matrix || !is_inside(load) ||
            std::ranges::any_of(accesses_, interferes) ||
            !rewrite_.hoist(load.where, loop.preheader)) {
          continue;
        }
        load.where = {loop.preheader,
                      rewrite_.program.blocks[loop.preheader].instructions.size() - 1};
      }
    }
  }

 private:
  static bool same_memory(const Access& one, const Access& other) {
    return one.array == other.array && (one.array || one.handle == other.handle);
  }

  bool same_place(const Access& one, const Access& other) const {
    const auto agree = [&](Overlooks part, ValueId a, ValueId b) {
      return overlooked_ == part || !one.is_matrix || rewrite_.same(a, b);
    };
    return (same_memory(one, other) || (overlooked_ == Overlooks::Memory &&
                                        one.array.has_value() == other.array.has_value())) &&
           rewrite_.same_type(one.value, other.value) && rewrite_.same(one.offset, other.offset) &&
           agree(Overlooks::Stride, one.stride, other.stride) &&
           agree(Overlooks::Layout, one.layout, other.layout);
  }

  // Accesses that have the `harmless` effect never do.
  bool stands_in_the_way(const Access& one, const Access& of, Effect harmless) const {
    if (one.effect == harmless || !same_memory(one, of)) return false;
    switch (overlooked_) {
      case Overlooks::Stores: return one.effect != Effect::Store || !one.is_matrix;
      case Overlooks::Accumulations: return one.effect != Effect::Add;
      case Overlooks::ScalarAccesses: return one.is_matrix;
      case Overlooks::MatrixAccesses: return !one.is_matrix;
      case Overlooks::OtherOffsets: return !one.is_matrix || rewrite_.same(one.offset, of.offset);
      case Overlooks::OtherBlocks: return one.where.block == of.where.block;
      default: return true;
    }
  }

  // Each access with the `later` effect, and the nearest to the same place before it.
  void pairs(Effect earlier, Effect later, Effect harmless, bool of_matrices,
             const std::function<void(const Access&, const Access&)>& visit) const {
    for (auto second = accesses_.begin(); second != accesses_.end(); ++second) {
      if (second->effect != later || second->is_matrix != of_matrices) continue;
      for (auto first = std::reverse_iterator(second); first != accesses_.rend(); ++first) {
        const bool is_near = first->where.block == second->where.block;
        if (!is_near && overlooked_ != Overlooks::OtherBlocks) break;
        if (first->effect == earlier && first->is_matrix == of_matrices &&
            same_place(*first, *second) &&
            rewrite_.dominates(first->where.block, second->where.block)) {
          visit(*first, *second);
          break;
        }
        if (stands_in_the_way(*first, *second, harmless)) break;
      }
    }
  }

  Rewrite& rewrite_;
  Overlooks overlooked_;
  std::vector<Access> accesses_;
};

template <Overlooks kWhat>
void merge_loads(Rewrite& rewrite) {
  Pass(rewrite, kWhat).reuse(Effect::Load);
}

template <Overlooks kWhat>
void forward_stores(Rewrite& rewrite) {
  Pass(rewrite, kWhat).reuse(Effect::Store);
}

template <Overlooks kWhat>
void drop_dead_stores(Rewrite& rewrite) {
  Pass(rewrite, kWhat).drop_covered_stores(Effect::Store);
}

template <Overlooks kWhat>
void hoist_loads(Rewrite& rewrite) {
  Pass(rewrite, kWhat).hoist_loads();
}

// To save registers, each load goes down to its first user in the block.
void sink_loads(Rewrite& rewrite) {
  for (Block& block : rewrite.program.blocks) {
    std::vector<Instruction>& code = block.instructions;
    for (auto load = code.end(); load != code.begin();) {
      --load;
      if (load->op != Op::MatrixLoad && load->op != Op::SharedMatrixLoad) continue;
      const auto user = std::find_if(load, code.end(), [&](const Instruction& one) {
        return std::ranges::count(one.operands, *load->result) != 0;
      });
      std::rotate(load, load + 1, user);
    }
  }
}

// An array that only matrices reach seems unused, so it gets the memory of the one before it.
void overlay_arrays(Rewrite& rewrite) {
  std::set<ArrayId> used;
  for (const Position where :
       rewrite.find([](const Instruction& one) { return kind(one.op) == OpKind::ArrayAccess; })) {
    used.insert(rewrite.at(where).get<ArrayAccess>().array);
  }
  const std::vector<Array>& arrays = rewrite.program.arrays;
  for (const Position where :
       rewrite.find([](const Instruction& one) { return kind(one.op) == OpKind::MatrixInArray; })) {
    ArrayId& id = std::get<SharedMatrixAccess>(rewrite.at(where).attribute).array;
    const Array& own = arrays[index_of(id)];
    const auto first = std::ranges::find_if(arrays, [&](const Array& other) {
      return other.space == own.space && other.element.scalar == own.element.scalar &&
             other.size >= own.size;
    });
    if (!used.contains(id)) id = static_cast<ArrayId>(first - arrays.begin());
  }
}

}  // namespace

std::vector<PlantedFault> memory_rewrite_faults() {
  using enum Overlooks;
  constexpr Sites kLoads = Site::Load | Site::SharedLoad;
  constexpr Sites kStores = Site::Store | Site::SharedStore;
  return {
      {"loads-merged-across-store",
       "A second load of a place is dropped, though a store lies between.", kLoads,
       merge_loads<Stores>},
      {"loads-merged-across-accumulate",
       "A second load of a place is dropped, though an accumulation lies between.", kLoads,
       merge_loads<Accumulations>},
      {"loads-merged-across-scalar-store",
       "A second load of a place is dropped, though threads store to it between.", kLoads,
       merge_loads<ScalarAccesses>},
      {"loads-merged-across-overlap",
       "A store at another offset is thought not to change a matrix.", kLoads,
       merge_loads<OtherOffsets>},
      {"loads-merged-across-branch",
       "A second load of a place is dropped, though another block writes it.", kLoads,
       merge_loads<OtherBlocks>},
      {"loads-merged-despite-layout", "Loads that differ only in layout are merged.", kLoads,
       merge_loads<Layout>},
      {"loads-merged-despite-stride", "Loads that differ only in stride are merged.", kLoads,
       merge_loads<Stride>},
      {"loads-merged-despite-buffer", "Loads that differ only in their buffer or array are merged.",
       kLoads, merge_loads<Memory>},
      {"scalar-loads-merged-across-matrix",
       "A thread's second load of a place is dropped, though a LinAlg operation writes it between.",
       kStores | kAtomicSites,
       [](Rewrite& r) { Pass(r, MatrixAccesses).reuse(Effect::Load, false); }},
      {"scalar-store-forwarded-across-matrix",
       "A thread reads back what it stored, though a LinAlg operation has written there since.",
       kStores | kAtomicSites,
       [](Rewrite& r) { Pass(r, MatrixAccesses).reuse(Effect::Store, false); }},
      {"store-forwarded-despite-layout",
       "A load in the other layout gets the matrix that was stored.", kStores,
       forward_stores<Layout>},
      {"store-forwarded-despite-stride",
       "A load with another stride gets the matrix that was stored.", kStores,
       forward_stores<Stride>},
      {"store-forwarded-across-accumulate",
       "A load gets the matrix that was stored, without what was added since.", kStores,
       forward_stores<Accumulations>},
      {"store-forwarded-across-overlap",
       "A load gets the matrix that was stored, though a store at another offset has changed a "
       "part.",
       kStores, forward_stores<OtherOffsets>},
      {"dead-store-despite-stride",
       "A store is dropped if a later one with another stride starts there too.", kStores,
       drop_dead_stores<Stride>},
      {"dead-store-despite-overlapping-load",
       "A store that is later overwritten is dropped, though a load at another offset reads it.",
       kStores, drop_dead_stores<OtherOffsets>},
      {"dead-store-before-accumulate",
       "An accumulation is thought to overwrite the store before it.", kStores,
       [](Rewrite& r) { Pass(r, Accumulations).drop_covered_stores(Effect::Add); }},
      {"store-back-dropped-despite-layout",
       "A matrix is not stored to where it was loaded from, though the layout differs.", kStores,
       [](Rewrite& r) { Pass(r, Layout).drop_stores_of_loads(); }},
      {"accumulations-merged", "Two accumulations of one value to one place become one.",
       kAtomicSites, [](Rewrite& r) { Pass(r, Accumulations).merge_accumulations(); }},
      {"load-hoisted-despite-store", "A load is moved out of a loop that stores to its memory.",
       kLoads, hoist_loads<Stores>},
      {"load-hoisted-despite-accumulate",
       "A load is moved out of a loop that accumulates to its memory.", kLoads,
       hoist_loads<Accumulations>},
      {"load-sunk-past-store",
       "A load is put off until its matrix is used, whatever is stored meanwhile.", kLoads,
       sink_loads},
      {"matrix-only-arrays-overlaid",
       "A group-shared array that only matrices reach shares another's memory.", kSharedSites,
       overlay_arrays},
  };
}

}  // namespace tilecheck::cpu
