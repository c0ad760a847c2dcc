// The product of two matrices, as a view.
#pragma once

#include <sluice/detail/views/gaps.hpp>
#include <sluice/detail/views/generate.hpp>
#include <sluice/detail/views/products.hpp>
#include <sluice/matmul/algebra.hpp>
#include <sluice/matmul/factors.hpp>
#include <sluice/views/tee.hpp>

namespace SLUICE_NAMESPACE::detail {

/// The raw data of an element that a tiled kernel has computed already.
template <class Acc> struct known_sum {
  Acc value;
};

/// fusion.hpp computes it tile by tile, or stores it. Read before that, each element is an inner product.
template <class A, class B, class Algebra>
class [[nodiscard]] product_view : public view_base<product_view<A, B, Algebra>, shape> {
public:
  using value_type = typename Algebra::value_type;
  using reference = value_type;
  static constexpr view_traits traits{.pack_size = 1,
                                      .blocked = A::traits.blocked || B::traits.blocked || blocks_kernels<value_type>};

  product_view(A a, B b, Algebra algebra, shape extent)
      : product_view::view_base(extent), a_(std::move(a)), b_(std::move(b)), algebra_(std::move(algebra)) {}

  [[nodiscard]] const A& left() const { return a_; }
  [[nodiscard]] const B& right() const { return b_; }
  [[nodiscard]] const Algebra& algebra() const { return algebra_; }

  template <class Visit> void touches(Visit&& visit) const {
    const auto visit_operand = [&](const region& touched) { // Its own products are computed when it is stored.
      if (touched.product == nullptr) {
        visit(touched);
      }
    };
    touches_out_of_order(a_, visit_operand);
    touches_out_of_order(b_, visit_operand);
    if (stored_ == nullptr) {
      region itself;
      itself.product = this;
      itself.product_type = &product_tag<product_view>;
      visit(itself);
    }
  }

  void read_from(const value_type* stored) { stored_ = stored; }

  template <int N> [[nodiscard]] SLUICE_DEVICE pack<cell, N> fetch(cell at, int /*count*/) const {
    return positions_from<N>(at);
  }

  [[nodiscard]] SLUICE_DEVICE value_type evaluate(const known_sum<value_type>& sum) const { return sum.value; }
  [[nodiscard]] SLUICE_DEVICE value_type evaluate(cell at) const {
    if (stored_ != nullptr) {
      return stored_[(at.row * this->extent().cols) + at.col];
    }
    return inner_product(
        algebra_, a_.extent().cols, [&](index_t k) { return read(a_, cell{at.row, k}); },
        [&](index_t k) { return read(b_, cell{k, at.col}); });
  }

private:
  A a_;
  B b_;
  Algebra algebra_;
  const value_type* stored_ = nullptr;
};

template <class A, class B, class Algebra>
struct products_in<product_view<A, B, Algebra>> : std::type_identity<type_list<product_view<A, B, Algebra>>> {};

/// The way down from a view to a product that it is an element-wise function of. If `found`, it provides
/// `product(view)`, its `address(view)`, and `supply(raw, sum)`: the view's raw data, with the product's replaced by a
/// known sum.
template <class V> struct path_to_product {
  static constexpr bool found = false;
};

template <class V>
concept holds_product = path_to_product<V>::found;

template <class A, class B, class Algebra> struct path_to_product<product_view<A, B, Algebra>> {
  static constexpr bool found = true;

  static auto product(const product_view<A, B, Algebra>& view) { return view; }
  static const void* address(const product_view<A, B, Algebra>& view) { return &view; }
  template <class Acc> SLUICE_DEVICE static known_sum<Acc> supply(cell /*at*/, const Acc& sum) { return {sum}; }
};

template <class Base> struct path_through_base : path_to_product<Base> {
  template <class V> static auto product(const V& view) { return path_to_product<Base>::product(view.base()); }
  template <class V> static const void* address(const V& view) { return path_to_product<Base>::address(view.base()); }
};

template <class Base, class F> struct path_to_product<transform_view<Base, F>> : path_through_base<Base> {};
template <class Base, class Keep> struct path_to_product<filter_view<Base, Keep>> : path_through_base<Base> {};
template <class Base> struct path_to_product<gaps_view<Base>> : path_through_base<Base> {};

template <class Base, class Out> struct path_to_product<tee_view<Base, Out>> : path_through_base<Base> {
  template <class Teed, class Acc> SLUICE_DEVICE static auto supply(const Teed& teed, const Acc& sum) {
    return teed.with_raw(path_to_product<Base>::supply(teed.raw, sum));
  }
};

template <class Base> struct path_to_product<transposed_view<Base>> : path_through_base<Base> {
  static auto product(const transposed_view<Base>& view) {
    const auto below = path_to_product<Base>::product(view.base());
    return product_view(transposed(below.right()), transposed(below.left()), swapped(below.algebra()), view.extent());
  }
};

/// Of several products in a zip, the first is taken.
template <std::size_t... Part, class... Bases>
  requires(holds_product<Bases> || ...)
struct path_to_product<zip_view<shape, std::index_sequence<Part...>, Bases...>> {
  static constexpr bool found = true;
  static constexpr std::size_t taken = std::min({(holds_product<Bases> ? Part : sizeof...(Part))...});
  using next = path_to_product<std::tuple_element_t<taken, std::tuple<Bases...>>>;

  template <class V> static auto product(const V& view) {
    return view.with_bases([](const Bases&... bases) { return next::product(std::get<taken>(std::tie(bases...))); });
  }
  template <class V> static const void* address(const V& view) {
    return view.with_bases([](const Bases&... bases) { return next::address(std::get<taken>(std::tie(bases...))); });
  }
  template <class Raw, class Acc> SLUICE_DEVICE static auto supply(const Raw& raw, const Acc& sum) {
    return cuda::std::make_tuple(supply_member<Part>(cuda::std::get<Part>(raw), sum)...);
  }

private:
  template <std::size_t Member, class Raw, class Acc>
  SLUICE_DEVICE static auto supply_member(const Raw& raw, const Acc& sum) {
    if constexpr (Member == taken) {
      return next::supply(raw, sum);
    } else {
      return raw;
    }
  }
};

/// A view as a function of its product's elements.
template <holds_product V> struct element_given_sum {
  static constexpr bool fetches_packs = !V::traits.blocked;

  V view;

  template <class Acc> SLUICE_DEVICE auto operator()(index_t row, index_t col, const Acc& sum) const {
    return evaluate(view.template fetch<1>(cell{row, col}, 1)[0], sum);
  }
  template <class Raw, class Acc> [[nodiscard]] SLUICE_DEVICE auto evaluate(const Raw& raw, const Acc& sum) const {
    return view.evaluate(path_to_product<V>::supply(raw, sum));
  }
};

} // namespace SLUICE_NAMESPACE::detail
