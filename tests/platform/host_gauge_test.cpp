#include "platform/host_gauge.hpp"

#include <chrono>
#include <filesystem>
#include <fstream>
#include <string>

#include <unistd.h>

#include <gtest/gtest.h>

namespace tine::test {
namespace {

TEST(host_gauge, gives_the_time_taken_per_time_run_since_the_last_telling_reading) {
  const std::string file = testing::TempDir() + "tine-stat-" + std::to_string(getpid());
  detail::platform::host_gauge gauge;
  std::chrono::steady_clock::time_point now;
  const auto read_after = [&](int milliseconds, const char* line) {
    std::ofstream(file) << line;
    now += std::chrono::milliseconds(milliseconds);
    return gauge.read(now, file.c_str());
  };
  EXPECT_EQ(read_after(0, "cpu  100 10 10 5000 7 8 9 900 0 0\n"), 0);
  EXPECT_EQ(read_after(500, "cpu  120 20 20 5900 7 8 9 910 0 0\n"), 0.25);
  EXPECT_EQ(read_after(1, "cpu  130 20 20 5900 7 8 9 910 0 0\n"), 0.25) << "too soon";
  EXPECT_EQ(read_after(500, "cpu  121 20 20 5900 7 8 9 914 0 0\n"), 0.25) << "too few ticks";
  EXPECT_EQ(read_after(500, "cpu  nonsense\n"), 0.25);
  EXPECT_EQ(read_after(500, "cpu  128 20 20 5900 7 8 9 914 0 0\n"), 0.5);
  EXPECT_EQ(read_after(500, "cpu  200 20 20 5900 7 8 9 3 0 0\n"), 0) << "a count that fell";
  std::filesystem::remove(file);
}

}  // namespace
}  // namespace tine::test
