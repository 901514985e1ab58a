#pragma once

#include <string>
#include <vector>

#include "diagnosis/finished.h"

// What failures have in common, going by their parameters and by the cases that passed.
namespace tilecheck::diagnosis {

// Splits failures into few groups, each marked by parameters that few passing cases have. Failures
// of different stages never share a group.
std::vector<Group> group_by_parameters(const Group& failures, const Group& passes);

// "operation multiply, type i8 or u8; only at wave size 64". It leaves out what every passing case
// of the same operations has too.
std::string summarise(const Group& failures, const Group& passes);

}  // namespace tilecheck::diagnosis
