// Finds a list's separator, its header and the column of its names.

#ifndef NOMEN_CORE_LIST_LAYOUT_H_
#define NOMEN_CORE_LIST_LAYOUT_H_

#include <cstddef>
#include <optional>
#include <string_view>

#include "core/list/rows.h"
#include "nomen/result.h"

namespace nomen::list {

struct Layout {
  char separator = kOneColumn;
  size_t column = 0;
  std::optional<Row> header = {};
  size_t first_line = 1;  // The names start here, or later.
};

// `column` is that of ListOptions.
Result<Layout> FindLayout(std::string_view text, std::string_view column);

}  // namespace nomen::list

#endif  // NOMEN_CORE_LIST_LAYOUT_H_
