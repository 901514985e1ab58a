#pragma once

#include <stdexcept>

namespace tilecheck::oracle {

// The case is wrong: a total overflows, or is inexact where it claims exactness. This is never a
// verdict on a device.
class CaseError : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

}  // namespace tilecheck::oracle
