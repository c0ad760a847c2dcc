// Lazy products within a view. Read like any other view, each of their elements would cost an inner product. So what
// cannot fuse with them has them stored first.
#pragma once

#include <sluice/detail/views/remap.hpp>
#include <sluice/memory/buffer.hpp>

#include <vector>

namespace SLUICE_NAMESPACE::detail {

template <class... Types> struct type_list {
  template <class... More> type_list<Types..., More...> operator+(type_list<More...> /*more*/) const { return {}; }
};

template <class List> inline constexpr bool is_single = false;
template <class One> inline constexpr bool is_single<type_list<One>> = true;

/// The types of those products. A view's bases are among its template's arguments, so no adaptor has to take part.
/// A product says where it is by an empty region, and matmul/fusion.hpp has `store_lazy_product` for it.
template <class V> struct products_in : std::type_identity<type_list<>> {};
template <template <class...> class Adaptor, class... Parts>
struct products_in<Adaptor<Parts...>>
    : std::type_identity<decltype((type_list<>{} + ... + typename products_in<Parts>::type{}))> {};
template <template <class, class, bool> class Adaptor, class First, class Second, bool Flag>
struct products_in<Adaptor<First, Second, Flag>> : products_in<type_list<First, Second>> {};
template <template <std::size_t, class> class Adaptor, std::size_t Number, class Base>
struct products_in<Adaptor<Number, Base>> : products_in<Base> {};

template <class V>
concept has_products = lazy_view<V> && !std::same_as<typename products_in<std::remove_cvref_t<V>>::type, type_list<>>;

template <class Product> inline constexpr char product_tag = 0;

/// A copy of a view, whose products have been stored.
template <class V> class with_products_stored {
public:
  V view;

  /// `fused(view)` is the address of one that is to be left as it is, or null.
  template <class Call, class Fused>
  with_products_stored(const Call& running, V given, Fused fused) : view(std::move(given)) {
    for (const region& part : regions::of(view).all) {
      if (part.product != nullptr && part.product != fused(view)) {
        store(running, part, typename products_in<V>::type{});
      }
    }
  }

private:
  template <class Call, class... Products>
  void store(const Call& running, const region& part, type_list<Products...> /*any*/) {
    const auto store_as = [&]<class Product>(const Product* product) {
      rooms_.push_back(
          store_lazy_product(running, *const_cast<Product*>(product), count_of(view.extent()))); // It is in `view`.
      return true;
    };
    std::ignore =
        ((part.product_type == &product_tag<Products> && store_as(static_cast<const Products*>(part.product))) || ...);
  }

  std::vector<buffer<std::byte>> rooms_;
};

/// Hides products that have been stored, so that nothing goes on to fuse them.
struct products_are_stored : identity_map {};

template <class V, class Extent>
struct products_in<remap_view<V, products_are_stored, Extent>> : std::type_identity<type_list<>> {};

template <class V> struct with_all_products_stored {
  with_products_stored<V> held;
  remap_view<V, products_are_stored, typename V::extent_type> view{held.view, {}, held.view.extent()};

  auto& get() { return view; }
};

template <class Arg> struct without_products {
  Arg& view;
  [[nodiscard]] Arg& get() const { return view; }
};

/// Something whose `view` has the same elements, and may be read in any way.
template <class Call, class Arg> auto readable([[maybe_unused]] const Call& running, Arg& given) {
  if constexpr (has_products<Arg>) {
    return with_all_products_stored<std::remove_const_t<Arg>>{
        {running, given, [](const auto& /*view*/) { return nullptr; }}};
  } else {
    return without_products<Arg>{given};
  }
}

} // namespace SLUICE_NAMESPACE::detail
