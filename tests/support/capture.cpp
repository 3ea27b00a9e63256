#include "support/capture.hpp"

#include <algorithm>
#include <exception>
#include <utility>

#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>

#include <tine/logging.hpp>

namespace tine::test {
namespace {

class list_sink final : public spdlog::sinks::base_sink<std::mutex> {
 public:
  explicit list_sink(std::shared_ptr<shared_list<std::string>> lines) : lines_(std::move(lines)) {}

 private:
  void sink_it_(const spdlog::details::log_msg& message) override {
    lines_->add({message.payload.begin(), message.payload.end()});
  }
  void flush_() override {}

  std::shared_ptr<shared_list<std::string>> lines_;
};

}  // namespace

lost_exceptions::lost_exceptions()
    : messages_(std::make_shared<shared_list<std::string>>()),
      previous_(set_exception_handler([messages = messages_](const std::exception_ptr& error) {
        messages->add(message_of<std::exception>([&] { std::rethrow_exception(error); }));
      })) {}

lost_exceptions::~lost_exceptions() { set_exception_handler(std::move(previous_)); }

captured_log::captured_log() : lines_(std::make_shared<shared_list<std::string>>()) {
  set_logger(std::make_shared<spdlog::logger>("test", std::make_shared<list_sink>(lines_)));
}

captured_log::~captured_log() { set_logger(nullptr); }

bool captured_log::contains(std::string_view text) const {
  return std::ranges::any_of(
      lines(), [&](const std::string& line) { return line.find(text) != std::string::npos; });
}

void silence_log() { set_logger(std::make_shared<spdlog::logger>("silent")); }

}  // namespace tine::test
