#include "trace/html.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <absl/strings/ascii.h>

#include "text/formatted.hpp"
#include "trace/chrome_trace.hpp"

namespace tine::detail::html {

std::string text(std::string_view raw) {
  std::string shown = as_valid_utf8(raw);
  std::replace_if(shown.begin(), shown.end(), absl::ascii_iscntrl, ' ');
  for (const auto& [character, entity] :
       {std::pair{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}}) {
    shown = replace_all(std::move(shown), character, entity);
  }
  return shown;
}

std::string duration(std::chrono::duration<double, std::nano> length) {
  double amount = length.count();
  for (const auto& [unit, next] :
       {std::pair{"ns", 1000}, {"µs", 1000}, {"ms", 1000}, {"s", 3600}}) {
    if (amount < 999.5) {
      return formatted("%.3g %s", amount, unit);
    }
    amount /= next;
  }
  return formatted("%.4g h", amount < 100 ? std::round(amount * 100) / 100 : amount);
}

std::string count(std::uint64_t number) {
  return number < 1000 ? std::to_string(number)
                       : formatted("%s,%03d", count(number / 1000), number % 1000);
}

double round_step(double least) {
  const double power = std::pow(10, std::floor(std::log10(std::max(least, 1.0))));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least) {
      return factor * power;
    }
  }
  return 10 * power;
}

}  // namespace tine::detail::html
