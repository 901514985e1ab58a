#pragma once

#include "oracle/case_error.h"

namespace tilecheck::random {

// Two accesses meet, and a barrier between them would order them.
class MissingBarrier : public oracle::CaseError {
 public:
  MissingBarrier() : CaseError("no barrier orders two accesses to one byte") {}
};

inline void demand(bool holds, const char* complaint) {
  if (!holds) throw oracle::CaseError(complaint);
}

}  // namespace tilecheck::random
