// The steps of a closure that act on its reduction's result. Each holds those `earlier` than it, and provides:
//
//   result<T>                       What becomes of a result of type `T`.
//   operator()(group, value, own)   Does that. Several threads may hold one result, which is the `own` of just one.
//   touches(visit)                  As a view's.
//   room()                          For how many results it has room.
#pragma once

#include <sluice/core/config.hpp>

namespace SLUICE_NAMESPACE::detail {

struct no_last_steps {
  template <class T> using result = T;

  template <class T> SLUICE_DEVICE T operator()(index_t /*group*/, const T& value, bool /*own*/) const { return value; }
  template <class Visit> void touches(Visit&& /*visit*/) const {}
  static index_t room() { return INT64_MAX; }
};

} // namespace SLUICE_NAMESPACE::detail
