#include <sluice/memory/print.hpp>

#include <iomanip>
#include <sstream>

namespace SLUICE_NAMESPACE::detail {

void print_table::append(const std::ostream& format, const std::function<void(std::ostream&)>& print) {
  std::ostringstream text;
  text.copyfmt(format);
  text.width(0);
  print(text);
  width_ = std::max(width_, rows_.back().emplace_back(text.str()).size());
}

std::string print_table::text(bool as_matrix) const {
  const bool bracketed = as_matrix || rows_.empty();
  std::ostringstream out;
  out << (bracketed ? "[" : "");
  const char* before_row = "";
  for (const std::vector<std::string>& row : rows_) {
    out << std::exchange(before_row, ",\n ");
    if (row.empty()) {
      out << dots;
      continue;
    }
    const char* before_element = "[";
    for (const std::string& element : row) {
      const std::size_t width = as_matrix && element != dots ? width_ : 0;
      out << std::exchange(before_element, ", ") << std::setw(static_cast<int>(width)) << element;
    }
    out << ']';
  }
  out << (bracketed ? "]" : "");
  return out.str();
}

} // namespace SLUICE_NAMESPACE::detail
