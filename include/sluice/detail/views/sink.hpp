// A destination that is not memory.
#pragma once

#include <sluice/detail/views/protocol.hpp>

namespace SLUICE_NAMESPACE::detail {

/// Writing a `T` to it calls `write(position, value)`.
template <class T, class Write, int PackSize = 16>
class sink_view : public view_base<sink_view<T, Write, PackSize>, index_t> {

public:
  struct reference {
    const Write& write;
    index_t at;

    template <class From> SLUICE_DEVICE void operator=(const From& value) const { // NOLINT(*-assign-operator)
      write(at, convert<T>(value));
    }
  };
  using value_type = T;
  static constexpr view_traits traits{.pack_size = PackSize, .writable = true};

  sink_view(Write write, index_t extent) : sink_view::view_base(extent), write_(std::move(write)) {}

  template <class Visit> void touches(Visit&& /*visit*/) const {}
  [[nodiscard]] SLUICE_DEVICE reference element(index_t at) const { return {write_, at}; }

  template <int N> SLUICE_DEVICE void store(index_t at, const pack<T, N>& values, int count) const {
    store_each(*this, values, count, [&](int k) { return at + k; });
  }

private:
  Write write_;
};

} // namespace SLUICE_NAMESPACE::detail
