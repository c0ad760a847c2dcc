// The iterator form of `shuffle`.
#pragma once

#include <sluice/compat/forms.hpp>
#include <sluice/fallback.hpp>
#include <sluice/fallback/shuffle.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

SLUICE_OWN_FORM(shuffle, left_to_thrust) {
  template <class Policy, iterator_like It, class Engine>
  static void twin(const Policy& policy, It first, It last, Engine& engine) {
    thrust_shuffle(policy, first, last, engine);
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE
