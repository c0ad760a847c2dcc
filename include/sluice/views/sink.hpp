// A destination that is not memory.
#pragma once

#include <sluice/views/protocol.hpp>

namespace SLUICE_NAMESPACE::detail {

/// Writing a `T` to it calls `write(position, value)`.
template <class T, class Write, class Extent = index_t>
class sink_view : public view_base<sink_view<T, Write, Extent>, Extent> {
  using position = position_in<Extent>;

public:
  struct reference {
    const Write& write;
    position at;

    template <class From> SLUICE_DEVICE void operator=(const From& value) const { // NOLINT(*-assign-operator)
      write(at, convert<T>(value));
    }
  };
  using value_type = T;
  static constexpr view_traits traits{.writable = true};

  sink_view(Write write, Extent extent) : sink_view::view_base(extent), write_(std::move(write)) {}

  template <class Visit> void touches(Visit&& /*visit*/) const {}
  [[nodiscard]] SLUICE_DEVICE reference element(position at) const { return {write_, at}; }

  template <int N> SLUICE_DEVICE void store(position at, const pack<T, N>& values, int count) const {
    store_each(*this, values, count, [&](int k) { return at + k; });
  }

private:
  Write write_;
};

} // namespace SLUICE_NAMESPACE::detail
