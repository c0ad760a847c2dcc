#include <sluice/core/error.hpp>

#include <numeric>

namespace SLUICE_NAMESPACE::detail {

std::string to_text(std::string_view words) { return std::string(words); }

std::string to_decimal(std::uint64_t bits, bool is_signed) {
  return is_signed ? std::to_string(static_cast<std::int64_t>(bits)) : std::to_string(bits);
}

std::string join_message(const char* who, std::initializer_list<std::string> parts) {
  return std::accumulate(parts.begin(), parts.end(), std::string("sluice::") + who + ": ");
}

} // namespace SLUICE_NAMESPACE::detail
