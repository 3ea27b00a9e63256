#include "text/formatted.hpp"

#include <nlohmann/json.hpp>
#include <utility>

namespace tine::detail {

std::string in_quotes(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string with_unit(std::chrono::nanoseconds duration) {
  const auto count = static_cast<double>(duration.count());
  for (const auto& [unit, length] : {std::pair{"s", 1e9}, {"ms", 1e6}, {"us", 1e3}, {"ns", 1.0}}) {
    if (count >= length || count <= -length) {
      return formatted("%.12g%s", count / length, unit);
    }
  }
  return "0";
}

std::string replace_all(std::string text, std::string_view pattern, std::string_view replacement) {
  for (std::size_t at = text.find(pattern); at != std::string::npos;
       at = text.find(pattern, at + replacement.size())) {
    text.replace(at, pattern.size(), replacement);
  }
  return text;
}

}  // namespace tine::detail
