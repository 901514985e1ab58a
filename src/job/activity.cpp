#include "job/activity.h"

#include <utility>

namespace tilecheck::job {
namespace {

std::function<void(Activity)> announce;

}  // namespace

void listen_to_activities(std::function<void(Activity)> listener) {
  announce = std::move(listener);
}

Busy::Busy(Activity activity) {
  if (announce) announce(activity);
}

Busy::~Busy() {
  if (announce) announce({});
}

}  // namespace tilecheck::job
