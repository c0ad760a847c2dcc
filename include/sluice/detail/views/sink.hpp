// A destination that is not memory.
#pragma once

#include <sluice/detail/views/protocol.hpp>

namespace SLUICE_NAMESPACE::detail {

/// Writing a `T` to it calls `write(position, value)`.
template <class T, class Write, int PackSize = 16, bool HidesLoads = false>
class sink_view : public view_base<sink_view<T, Write, PackSize, HidesLoads>, index_t> {

public:
  struct reference {
    const Write& write;
    index_t at;

    template <class From> SLUICE_DEVICE void operator=(const From& value) const { // NOLINT(*-assign-operator)
      write(at, convert<T>(value));
    }
  };
  using value_type = T;
  static constexpr view_traits traits{.pack_size = PackSize, .writable = true, .hides_loads = HidesLoads};

  sink_view(Write write, index_t extent) : sink_view::view_base(extent), write_(std::move(write)) {}

  template <class Visit> void touches(Visit&& /*visit*/) const {}
  [[nodiscard]] SLUICE_DEVICE reference element(index_t at) const { return {write_, at}; }

  template <int N> SLUICE_DEVICE void store(index_t at, const pack<T, N>& values, int count) const {
    store_each(*this, values, count, [&](int k) { return at + k; });
  }

private:
  Write write_;
};

template <class Out> struct assign_to {
  Out out;
  template <class T> SLUICE_DEVICE void operator()(index_t i, const T& value) const { assign(out.element(i), value); }
};

/// What `T`s are converted to on their way to `Out`.
template <class Out, class T> using written_as = std::conditional_t<Out::traits.takes_any, T, typename Out::value_type>;

/// A destination as kernels need it, whose `value_type` is that.
template <class T, class Out> decltype(auto) taking(const Out& out) {
  if constexpr (Out::traits.takes_any) {
    return sink_view<T, assign_to<Out>, 4, true>({out}, out.extent());
  } else {
    return out; // NOLINT(*-return-const-ref-*)
  }
}

} // namespace SLUICE_NAMESPACE::detail
