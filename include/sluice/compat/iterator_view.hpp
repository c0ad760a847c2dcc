// Any random-access iterator as a view.
#pragma once

#include <sluice/compat/sides.hpp>
#include <sluice/detail/views/all.hpp>
#include <sluice/detail/views/generate.hpp>

#include <thrust/detail/raw_reference_cast.h>
#include <thrust/iterator/transform_input_output_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>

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

template <class It, template <class...> class Template> inline constexpr bool is_instance = false;
template <template <class...> class Template, class... Args>
inline constexpr bool is_instance<Template<Args...>, Template> = true;

/// These hide their functions, but write each element to the same place in their base.
template <class It>
concept transforms_output =
    is_instance<It, thrust::transform_output_iterator> || is_instance<It, thrust::transform_input_output_iterator>;

template <iterator_like It> auto range_from(It first, index_t count);

/// The element of an output that names no type.
struct untyped {};

/// Reads and writes through the iterator. Where `Parts` is a view of the same elements, made of what the iterator is
/// made of, packs move through that instead, and its memory is known.
template <class It, class Parts = untyped>
class [[nodiscard]] iterator_view : public view_base<iterator_view<It, Parts>, index_t> {
  using indexed = decltype(std::declval<It&>()[0]); // Some outputs offer nothing but this.
  using declared = typename std::iterator_traits<It>::value_type;
  static constexpr bool has_parts = lazy_view<Parts>;
  static constexpr bool stores_parts = requires { requires Parts::traits.writable; };

public:
  using value_type = std::conditional_t<std::is_void_v<declared>, untyped, std::remove_cv_t<declared>>;
  using reference = typename unwrapped<indexed>::type;
  using peeked = typename peeked_members<value_type, reference>::type;

  static constexpr view_traits traits = [] {
    view_traits own{.pack_size = std::min(pack_size_of<value_type>, 4),
                    .generated = true,
                    .hides_loads = !anywhere_iterator<It>,
                    .blocked = blocks_kernels<value_type>};
    if constexpr (has_parts) {
      own = Parts::traits.passed_on();
    }
    if constexpr (!stores_parts) {
      own.writable = !std::is_scalar_v<reference>;
      own.takes_any = !std::is_lvalue_reference_v<reference>;
    }
    return own.with(&view_traits::peeks, !std::same_as<peeked, value_type>);
  }();

  iterator_view(It first, index_t count, Parts parts = {})
      : iterator_view::view_base(count), first_(std::move(first)), parts_(std::move(parts)) {}

  /// An iterator does not reveal its memory. So that work in place is still seen, all claim one place that is nowhere.
  template <class Visit> void touches(Visit&& visit) const {
    if constexpr (has_parts) {
      parts_.touches(visit);
    } else if constexpr (transforms_output<It>) {
      as_view(range_from(first_.base(), this->extent())).touches(visit);
    } else if constexpr (!anywhere_iterator<It>) {
      // NOLINTNEXTLINE(*-no-int-to-ptr)
      region unknown(reinterpret_cast<value_type*>(all_of_memory().second), 1, this->size(), 0);
      unknown.is_guessed = true;
      visit(unknown);
    }
  }

  [[nodiscard]] SLUICE_DEVICE reference element(index_t i) const {
    const auto offset = static_cast<typename std::iterator_traits<It>::difference_type>(i);
    if constexpr (thrust_reference<indexed>) {
      return thrust::raw_reference_cast(first_[offset]);
    } else {
      return first_[offset];
    }
  }

  template <int N> [[nodiscard]] SLUICE_DEVICE auto fetch(index_t i, [[maybe_unused]] int count) const {
    if constexpr (has_parts) {
      return parts_.template fetch<N>(i, count);
    } else if constexpr (traits.blocked) {
      return positions_from<N>(i);
    } else {
      pack<value_type, N> fetched;
      SLUICE_UNROLL
      for (int k = 0; k < N; ++k) {
        if (k < count) {
          fetched.set(k, element(i + k));
        }
      }
      return fetched;
    }
  }

  template <class Raw> [[nodiscard]] SLUICE_DEVICE value_type evaluate(const Raw& raw) const {
    if constexpr (has_parts) {
      return parts_.evaluate(raw);
    } else if constexpr (traits.blocked) {
      return element(raw);
    } else {
      return raw;
    }
  }

  template <int N> SLUICE_DEVICE void store(index_t i, const pack<value_type, N>& values, int count) const {
    if constexpr (stores_parts) {
      parts_.store(i, values, count);
    } else if constexpr (std::same_as<reference, value_type&> && !std::is_empty_v<value_type>) {
      value_type* places[N]{}; // Finding one may take a load, which would wait for the store before it.
      SLUICE_UNROLL
      for (int k = 0; k < N; ++k) {
        places[k] = k < count ? &element(i + k) : nullptr;
      }
      SLUICE_UNROLL
      for (int k = 0; k < N; ++k) {
        if (k < count) {
          *places[k] = values[k];
        }
      }
    } else {
      store_each(*this, values, count, [&](int k) { return i + k; });
    }
  }

  [[nodiscard]] SLUICE_DEVICE peeked peek(index_t i) const { return peek(element(i), members_of<peeked>{}); }

private:
  template <class Tuple, std::size_t... Member>
  SLUICE_DEVICE static peeked peek(const Tuple& members, std::index_sequence<Member...> /*each*/) {
    return peeked(cuda::std::get<Member>(members)...);
  }

  mutable It first_;
  Parts parts_;
};

} // namespace SLUICE_NAMESPACE::detail
