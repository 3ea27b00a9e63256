// Sends tine's log to a file, and shows that an exception which nobody can receive ends up there.

#include <fstream>
#include <iostream>
#include <stdexcept>
#include <string>

#include <spdlog/sinks/basic_file_sink.h>
#include <spdlog/spdlog.h>

#include <tine/logging.hpp>
#include <tine/tine.hpp>

int main() {
  tine::set_logger(spdlog::basic_logger_mt("tine", "tine.log", /*truncate=*/true));

  tine::post([] { throw std::runtime_error("the disk is full"); });
  tine::registry().shutdown();  // This also waits for the log to be written.

  std::string line;
  std::getline(std::ifstream("tine.log"), line);
  std::cout << line << '\n';
  return line.find("the disk is full") != std::string::npos ? 0 : 1;
}
