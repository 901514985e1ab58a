#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <vector>

#include "check/site.h"

namespace tilecheck::check {

// One access, as the race check remembers it.
struct Stamp {
  static constexpr std::uint16_t kWholeGroup = UINT16_MAX;  // As the wave.

  std::uint32_t group = 0;  // Counted through the dispatch, X first.
  std::uint32_t time = 0;   // In its group, from 1. 0 means that there was no access.
  SiteId site{};
  std::uint16_t wave = 0;
  std::uint8_t lane = 0;
  bool by_several_lanes : 1 = false;
  bool is_coherent : 1 = false;      // Through a globallycoherent view.
  bool reads_own_write : 1 = false;  // Its wave wrote the bytes since the last barrier.
};

// The earlier accesses to a buffer or an array. Its size follows the bytes that were touched: a
// page and each of its planes are made on first use, and its cells are as wide as the accesses
// allow.
class Shadow {
 public:
  // Two readers that nothing orders are enough: no writer can be the same wave as both.
  // The other write is one that stored the same value as the last.
  enum Plane : std::uint8_t {
    kWrite,
    kOtherWrite,
    kRead,
    kOtherRead,
    kAtomic,
    kOtherAtomic,
    kPlanes
  };

  class Page {
   public:
    static constexpr std::uint32_t kShift = 10;
    static constexpr std::uint32_t kBytes = 1 << kShift;

    std::uint32_t cell_shift() const { return cell_shift_; }
    // Null if it was never used.
    const Stamp* find(Plane plane) const { return planes_[plane].get(); }

    Stamp* use(Plane plane) {
      if (!planes_[plane]) planes_[plane] = std::make_unique<Stamp[]>(kBytes >> cell_shift_);
      return planes_[plane].get();
    }

    // Makes cells no wider than 2^shift bytes.
    void split(std::uint32_t shift) {
      if (shift >= cell_shift_) return;
      for (auto& plane : planes_) {
        if (!plane) continue;
        auto finer = std::make_unique<Stamp[]>(kBytes >> shift);
        for (std::uint32_t i = 0; i < kBytes >> shift; ++i) {
          finer[i] = plane[i >> (cell_shift_ - shift)];
        }
        plane = std::move(finer);
      }
      cell_shift_ = shift;
    }

   private:
    std::uint32_t cell_shift_ = kShift;
    std::array<std::unique_ptr<Stamp[]>, kPlanes> planes_;
  };

  // Consecutive cells of one page.
  struct Cells {
    Page& page;
    std::uint64_t page_start = 0;
    std::uint32_t first = 0;
    std::uint32_t end = 0;

    std::uint64_t address(std::uint32_t cell) const {
      return page_start + (cell << page.cell_shift());
    }
  };

  // By effect, the last access to any of its bytes.
  std::array<Stamp, 3> latest{};

  // The stamp of the last write, if the bytes are just one cell and it has one. It spares a store
  // by each lane most of the work of for_each.
  Stamp* only_write(std::uint64_t begin, std::uint64_t bytes) {
    const std::uint64_t number = begin >> Page::kShift;
    Page* const page = number < pages_.size() ? pages_[number].get() : nullptr;
    if (page == nullptr || bytes != 1U << page->cell_shift() || (begin & (bytes - 1)) != 0 ||
        page->find(kOtherWrite) != nullptr) {
      return nullptr;
    }
    return page->use(kWrite) + ((begin & (Page::kBytes - 1)) >> page->cell_shift());
  }

  // Calls `visit` with the cells that cover just these bytes.
  template <typename Visit>
  void for_each(std::uint64_t begin, std::uint64_t end, const Visit& visit) {
    while (begin < end) {
      const std::uint64_t number = begin >> Page::kShift;
      if (number >= pages_.size()) pages_.resize(number + 1);
      if (!pages_[number]) pages_[number] = std::make_unique<Page>();
      Page& page = *pages_[number];
      const std::uint64_t start = number << Page::kShift;
      const auto from = static_cast<std::uint32_t>(begin - start);
      const auto to =
          static_cast<std::uint32_t>(std::min<std::uint64_t>(end - start, Page::kBytes));
      page.split(std::countr_zero(from | to));
      visit(Cells{page, start, from >> page.cell_shift(), to >> page.cell_shift()});
      begin = start + to;
    }
  }

 private:
  std::vector<std::unique_ptr<Page>> pages_;
};

}  // namespace tilecheck::check
