#include "platform/cpu_quota.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <limits>
#include <optional>
#include <string>

#include <gtest/gtest.h>

namespace {

namespace fs = std::filesystem;

/// Builds a made-up /proc and cgroup tree in a temporary folder.
class cpu_quota : public testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = fs::temp_directory_path() / "tine-cgroups-XXXXXX";
    ASSERT_NE(::mkdtemp(pattern.data()), nullptr);
    root_ = pattern;
    append("proc/self/mountinfo", "21 1 8:1 / / rw,relatime shared:1 - ext4 /dev/sda1 rw");
  }

  void TearDown() override { fs::remove_all(root_); }

  void append(const fs::path& file, const std::string& line) const {
    fs::create_directories((root_ / file).parent_path());
    std::ofstream{root_ / file, std::ios::app} << line << '\n';
  }

  void belong_to(const std::string& line) const { append("proc/self/cgroup", line); }

  void mount(const std::string& top, const std::string& at, const std::string& filesystem) const {
    append("proc/self/mountinfo", "30 21 0:26 " + top + " /" + at + " rw,nosuid " + filesystem);
  }

  void mount_v1(const std::string& top, const std::string& at, const std::string& names) const {
    mount(top, at, "- cgroup cgroup rw," + names);
  }

  void mount_v2(const std::string& top, const std::string& at) const {
    mount(top, at, "shared:9 master:2 - cgroup2 cgroup2 rw,nsdelegate");
  }

  void limit_v1(const fs::path& folder, const std::string& quota) const {
    append(folder / "cpu.cfs_quota_us", quota);
    append(folder / "cpu.cfs_period_us", "100000");
  }

  void limit_v2(const fs::path& folder, const std::string& limit) const {
    append(folder / "cpu.max", limit);
  }

  /// The quota of a container whose cpu.max holds `limit`.
  std::optional<int> quota_for(const std::string& limit) const {
    fs::remove_all(root_);
    belong_to("0::/");
    mount_v2("/", "cg");
    limit_v2("cg", limit);
    return quota();
  }

  std::optional<int> quota() const { return tine::detail::platform::read_cpu_quota(root_).cpus; }

 private:
  fs::path root_;
};

TEST_F(cpu_quota, is_the_quota_over_the_period_rounded_up) {
  EXPECT_EQ(quota_for("400000 100000"), 4);
  EXPECT_EQ(quota_for("400001 100000"), 5);
  EXPECT_EQ(quota_for("75000 50000"), 2);
  EXPECT_EQ(quota_for("1000 1000000"), 1);
  EXPECT_EQ(quota_for("9223372036854775807 1000"), std::numeric_limits<int>::max());
}

TEST_F(cpu_quota, is_absent_when_unlimited_or_malformed) {
  for (const char* limit : {"max 100000", "", "100000", "lots 100000", "100000 0", "0 100000"}) {
    EXPECT_EQ(quota_for(limit), std::nullopt) << limit;
  }
}

TEST_F(cpu_quota, is_absent_until_membership_mount_and_limit_can_all_be_read) {
  EXPECT_EQ(quota(), std::nullopt);
  belong_to("nonsense");
  belong_to("0::/app");
  append("proc/self/mountinfo", "too short - cgroup2");
  EXPECT_EQ(quota(), std::nullopt);
  mount_v2("/", "cg");
  EXPECT_EQ(quota(), std::nullopt);
  limit_v2("cg/app", "300000 100000");
  EXPECT_EQ(quota(), 3);
}

TEST_F(cpu_quota, is_the_tightest_among_ancestors_and_ignores_other_cgroups) {
  belong_to("0::/a/b/c/d");
  mount_v2("/", "cg");
  limit_v2("cg/a", "800000 100000");
  limit_v2("cg/a/b", "300000 100000");
  limit_v2("cg/a/b/c", "max 100000");
  limit_v2("cg/a/b/c/d", "600000 100000");
  limit_v2("cg/a/b/c/d/child", "100000 100000");
  limit_v2("cg/a/sibling", "100000 100000");
  EXPECT_EQ(quota(), 3);
}

TEST_F(cpu_quota, reads_version_1_where_minus_one_is_unlimited) {
  belong_to("4:cpu,cpuacct:/a/b");
  mount_v1("/", "cg/cpu,cpuacct", "cpu,cpuacct");
  limit_v1("cg/cpu,cpuacct/a/b", "-1");
  EXPECT_EQ(quota(), std::nullopt);
  limit_v1("cg/cpu,cpuacct/a", "250000");
  EXPECT_EQ(quota(), 3);
}

TEST_F(cpu_quota, tells_cpu_from_cpuset_and_cpuacct) {
  belong_to("5:cpuset:/other");
  belong_to("4:cpuacct:/other");
  belong_to("3:cpu:/app");
  for (const std::string name : {"cpuset", "cpuacct", "cpu"}) {
    mount_v1("/", name, name);
    limit_v1(name + "/other", "100000");
    limit_v1(name + "/app", name == "cpu" ? "400000" : "100000");
  }
  EXPECT_EQ(quota(), 4);
}

TEST_F(cpu_quota, follows_the_controller_on_a_hybrid_system) {
  belong_to("1:name=systemd:/app");
  belong_to("0::/app");
  mount_v2("/", "unified");
  mount_v1("/", "cpu", "cpu");
  limit_v2("unified/app", "200000 100000");
  limit_v1("cpu/app", "500000");
  EXPECT_EQ(quota(), 2);
  belong_to("2:cpu:/app");
  EXPECT_EQ(quota(), 5);
}

TEST_F(cpu_quota, finds_a_container_whose_own_cgroup_is_the_top_of_the_mount) {
  belong_to("2:cpuacct,cpu:/docker/abc/app");
  mount_v1("/docker/abc", "cpu", "cpuacct,cpu");
  limit_v1("cpu", "400000");
  limit_v1("cpu/docker/abc/app", "100000");
  EXPECT_EQ(quota(), 4);
  limit_v1("cpu/app", "200000");
  EXPECT_EQ(quota(), 2);
}

TEST_F(cpu_quota, skips_a_mount_of_another_cgroup_with_a_similar_name) {
  belong_to("0::/docker/abc");
  mount_v2("/docker/ab", "other");
  limit_v2("other", "100000 100000");
  mount_v2("/docker/abc", "cg");
  limit_v2("cg", "400000 100000");
  EXPECT_EQ(quota(), 4);
}

TEST_F(cpu_quota, sees_ancestors_through_any_mount) {
  belong_to("0::/pod/app");
  mount_v2("/pod/app", "cg");
  limit_v2("cg", "400000 100000");
  mount_v2("/", "host");
  limit_v2("host/pod", "200000 100000");
  EXPECT_EQ(quota(), 2);
}

TEST_F(cpu_quota, ignores_the_namespace_root_when_the_process_is_outside_it) {
  belong_to("0::/../moved");
  mount_v2("/", "cg");
  limit_v2("cg", "100000 100000");
  EXPECT_EQ(quota(), std::nullopt);
  mount_v2("/..", "outer");
  limit_v2("outer/moved", "300000 100000");
  EXPECT_EQ(quota(), 3);
}

TEST_F(cpu_quota, understands_spaces_backslashes_and_colons_in_names) {
  belong_to(R"(0::/my\x2dpod one/app:1)");
  mount_v2(R"(/my\134x2dpod\040one)", R"(c\040-\040g)");
  limit_v2("c - g/app:1", "200000 100000");
  EXPECT_EQ(quota(), 2);
}

}  // namespace
