// Nodes with different processors run different kernels, and their frames must cut together.
#include <gtest/gtest.h>

#include <iostream>

#include "io/shot.h"
#include "support/picture.h"

namespace tyndall::io {
namespace {

constexpr double kAgreement = 0.1;  // per cent, rms

using Processors = testing::TestWithParam<const char*>;

TEST_P(Processors, AgreeOnTheLight) {
  std::vector<std::string> targets = vector_targets();
  // The kernels with no vectors are slow, and no node is that old.
  std::erase_if(targets, [](const std::string& target) { return target == "SCALAR" || target == "EMU128"; });
  if (targets.size() < 2) GTEST_SKIP() << "this build has fewer than two vector targets that run here";
  const Shot shot(std::filesystem::path(TYNDALL_EXAMPLES) / GetParam() / "shot.toml", Pass::light);
  const auto render = [&](const std::string& target) {
    Job job;
    job.pass = Pass::light;
    job.device = Device::cpu;
    job.vector_target = target;
    Image light = shot.make_output();
    Renderer().render(shot.scene(), shot.settings(), light.mutable_view(), job);
    return light;
  };
  const Image fastest = render(targets.front());
  for (std::size_t i = 1; i < targets.size(); ++i) {
    const double rms = test::score(render(targets[i]).view(), fastest.view()).rms;
    std::cout << GetParam() << ": " << targets[i] << " is " << rms << " % rms from " << targets.front() << '\n';
    EXPECT_LE(rms, kAgreement) << targets[i];
  }
}

// Every method that an example has, with noise, cookies, soft shadows and casters among them.
INSTANTIATE_TEST_SUITE_P(Examples, Processors,
                         testing::Values("billboards", "forest", "hall", "lantern", "nave", "rays", "stage"),
                         [](const auto& example) { return example.param; });

}  // namespace
}  // namespace tyndall::io
