// The leaf for iterators of other libraries, which only the fallback reads and writes.
#pragma once

#include <sluice/compat/range_from.hpp>
#include <sluice/detail/views/generate.hpp>

#include <thrust/detail/raw_reference_cast.h>

namespace SLUICE_NAMESPACE::detail {

/// Thrust's stand-ins for a reference, or for a tuple of them, which unwrap to real references.
template <class R>
concept thrust_reference = requires { typename R::wrapped_reference_hint; } ||
                           (!std::is_reference_v<R> && requires { cuda::std::tuple_size<R>::value; } && !is_tuple<R> &&
                            requires(R r) { requires !std::is_reference_v<decltype(thrust::raw_reference_cast(r))>; });

template <class R> struct unwrapped {
  using type = R;
};
template <thrust_reference R> struct unwrapped<R> {
  using type = decltype(thrust::raw_reference_cast(std::declval<R>()));
};

/// A zip iterator's value, with a const reference for each member that is in memory. Another may be there only for some
/// positions, as when one part of the zip starts an element early.
template <class Value, class Reference> struct peeked_members : std::type_identity<Value> {};
template <class... Values, template <class...> class Tuple, class... References>
  requires std::derived_from<Tuple<References...>, cuda::std::tuple<References...>> &&
           (sizeof...(Values) == sizeof...(References))
struct peeked_members<cuda::std::tuple<Values...>, Tuple<References...>> {
  using type = cuda::std::tuple<std::conditional_t<std::convertible_to<std::add_pointer_t<References>, const Values*> &&
                                                       std::is_lvalue_reference_v<References>,
                                                   const Values&, Values>...>;
};

template <class It> class [[nodiscard]] foreign_view : public view_base<foreign_view<It>, index_t> {
  using indexed = decltype(std::declval<It&>()[0]); // Some outputs offer nothing but this.

public:
  using value_type = typename std::iterator_traits<It>::value_type;
  using reference = typename unwrapped<indexed>::type;
  using peeked = typename peeked_members<value_type, reference>::type;
  static constexpr view_traits traits{.pack_size = 1, .writable = true, .blocked = obstacle::foreign_iterator};

  foreign_view(It first, index_t count) : foreign_view::view_base(count), first_(first) {}

  /// An iterator does not reveal its memory.
  template <class Visit> void touches(Visit&& /*visit*/) const {}

  [[nodiscard]] SLUICE_DEVICE reference element(index_t i) const {
    const auto offset = static_cast<typename std::iterator_traits<It>::difference_type>(i);
    if constexpr (thrust_reference<indexed>) {
      return thrust::raw_reference_cast(first_[offset]);
    } else {
      return first_[offset];
    }
  }

  template <int N> [[nodiscard]] SLUICE_DEVICE pack<index_t, N> fetch(index_t i, int /*count*/) const {
    return positions_from<N>(i);
  }
  [[nodiscard]] SLUICE_DEVICE value_type evaluate(index_t i) const { return element(i); }

  [[nodiscard]] SLUICE_DEVICE auto peek(index_t i) const { return peek(element(i), members_of<peeked>{}); }

private:
  template <class Tuple, std::size_t... Member>
  SLUICE_DEVICE static auto peek(const Tuple& members, std::index_sequence<Member...> /*each*/) {
    return peeked(cuda::std::get<Member>(members)...);
  }
  mutable It first_;
};

} // namespace SLUICE_NAMESPACE::detail
