// Has a header-only spdlog of its own, whose classes are laid out unlike those of tine's copy.

#include <future>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>

#include <spdlog/logger.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/base_sink.h>

#include <tine/logging.hpp>
#include <tine/post.hpp>

#include "require.hpp"

namespace {

class one_line_sink final : public spdlog::sinks::base_sink<std::mutex> {
 public:
  std::promise<std::string> line;

 private:
  void sink_it_(const spdlog::details::log_msg& message) override {
    spdlog::memory_buf_t formatted;
    formatter_->format(message, formatted);
    line.set_value({formatted.data(), formatted.size()});
  }
  void flush_() override {}
};

void lose_an_exception(const char* message) {
  tine::post([message] { throw std::runtime_error(message); });
  tine::registry().get(tine::compute).wait_idle();
}

}  // namespace

int main() {
  lose_an_exception("for standard error");

  const auto sink = std::make_shared<one_line_sink>();
  auto written = sink->line.get_future();
  tine::set_logger(std::make_shared<spdlog::logger>("mine", sink));
  lose_an_exception("for my logger");
  const std::string line = written.get();
  require(line.find("[mine] [error]") != std::string::npos, "the logger's name and level");
  require(line.find("for my logger") != std::string::npos, "the message");
}
