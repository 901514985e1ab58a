// Accumulations to memory that lose, repeat or spill an update.
#include "devices/cpu/faults/catalogue.h"

namespace tilecheck::cpu {
namespace {

using enum ComponentType;

// Every other wave gets its turn before this happens.
void delay(Transfer transfer) {
  std::vector<std::function<void()>>& queue = *transfer.caller.delayed_writes;
  queue.emplace_back([transfer = std::move(transfer)]() mutable { transfer.run(); });
}

void read_add_and_write(Transfer& t) {
  delay(t.store_of(t.in_memory().plus(t.tile, t.arithmetic())));
}

// A group adds to what it saw in memory, as if in a cache of its own that it then writes back.
void add_within_the_group(Transfer& t) {
  t.caller.delayed_writes->emplace_back([t, seen = t.store_of(t.in_memory())]() mutable {
    std::optional<Caller>& last_writer = t.leftovers->caller;
    if (last_writer && last_writer->group != t.caller.group) seen.run();
    last_writer = t.caller;
    t.run();
  });
}

// The elements from the end of each line up to a multiple of 16 bytes.
Transfer rest_of_each_line(const Transfer& t) {
  const Shape lines = t.lines();
  const Shape rest{lines.rows,
                   round_up(lines.columns, 16 / size_of(t.place.stored)) - lines.columns};
  if (t.place.layout == MatrixLayout::RowMajor) return t.part({0, lines.columns}, rest);
  return t.part({lines.columns, 0}, rest.transposed());
}

bool repeats_the_last_place(const Transfer& t) {
  const Leftovers& last = *t.leftovers;
  return t.follows_its_own_wave() && last.place->memory.data == t.place.memory.data &&
         last.place->offset == t.place.offset;
}

}  // namespace

std::vector<PlantedFault> atomicity_faults() {
  return {
      {"accumulate-not-atomic", "Every accumulation to memory is a read, an addition and a write.",
       kAtomicSites, read_add_and_write},
      {"accumulate-atomic-within-group-only",
       "An accumulation to a buffer is atomic only among the threads of one group.",
       Site::AccumulateStore | Site::VectorAccumulate, add_within_the_group},
      {"vector-accumulate-not-atomic", "Only the accumulation of a vector is not atomic.",
       Site::VectorAccumulate, read_add_and_write},
      {"shared-accumulate-not-atomic", "Only accumulation to group-shared memory is not atomic.",
       Site::SharedAccumulate, read_add_and_write},
      {"accumulate-64-bit-not-atomic", "Only the accumulation of 64-bit elements is not atomic.",
       kAtomicSites,
       [](Transfer& t) { size_of(t.place.stored) == 8 ? read_add_and_write(t) : t.run(); }},
      {"accumulate-rewrites-neighbours",
       "A narrow accumulation writes back the rest of each line's 16 bytes, as it read them.",
       Site::AccumulateStore | Site::SharedAccumulate,
       [](Transfer& t) {
         if (!is_optimal(t.place.layout) && size_of(t.place.stored) < 4) {
           const Transfer rest = rest_of_each_line(t);
           if (rest.tile.count() != 0) delay(rest.store_of(rest.in_memory()));
         }
         t.run();
       }},
      {"accumulate-once-per-wave",
       "Of a wave's threads that accumulate to one address, only the first is counted.",
       Site::AccumulateStore | Site::VectorAccumulate,
       [](Transfer& t) {
         if (t.scope != MatrixScope::Thread || !repeats_the_last_place(t)) t.run();
         *t.leftovers = {t.caller, t.place};
       }},
      {"accumulate-repeated-by-each-wave",
       "Every wave accumulates the whole of a ThreadGroup matrix.",
       Site::AccumulateStore | Site::SharedAccumulate,
       [](Transfer& t) {
         for (std::uint32_t i = 0; i < t.caller.threads(t.scope); i += t.caller.wave_size) t.run();
       }},
      {"accumulate-lost-from-group-64", "An accumulation to a buffer is lost in all but 64 groups.",
       Site::AccumulateStore | Site::VectorAccumulate,
       [](Transfer& t) {
         if (t.caller.group < 64) t.run();
       }},
      {"accumulate-float-as-integer", "F32 elements are accumulated with an integer atomic.",
       kAtomicSites,
       [](Transfer& t) {
         if (t.place.stored == F32) {
           t.tile = t.tile.converted(F32).read_as(I32);
           t.place.stored = I32;
         }
         t.run();
       }},
      {"accumulate-loses-carry", "A 64-bit integer is accumulated as two words with no carry.",
       kAtomicSites,
       [](Transfer& t) {
         if (t.place.stored != I64 && t.place.stored != U64) return t.run();
         const Shape words{t.tile.rows(), 2 * t.tile.columns()};
         const Tile addend = t.tile.converted(t.place.stored).read_as(U32, words);
         const Tile total = t.in_memory().read_as(U32, words).plus(addend);
         t.store_of(total.read_as(t.place.stored, t.tile.shape())).run();
       }},
      {"vector-accumulate-drops-odd-half",
       "A vector of 16-bit elements is accumulated in pairs, and a last odd one is lost.",
       Site::VectorAccumulate,
       [](Transfer& t) {
         const std::uint32_t step = size_of(t.place.stored) == 2 ? 2 : 1;
         t.part({}, {1, t.tile.columns() / step * step}).run();
       }},
  };
}

}  // namespace tilecheck::cpu
