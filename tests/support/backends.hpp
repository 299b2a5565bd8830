// A fixture that runs each test on the CPU and on the GPU, and skips the second, visibly, where there is none.
// With HOLOSUM_REQUIRE_GPU set, a GPU that cannot be used fails the test instead.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <memory>
#include <string>

#include "core/backends/open.hpp"
#include "core/base/error.hpp"

namespace holosum::test {

class OnEachBackend : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    try {
      backend_ = on_gpu() ? open_gpu(0) : open_cpu(0, GetParam() == "half");
    } catch (const DeviceError& error) {
      if (std::getenv("HOLOSUM_REQUIRE_GPU") != nullptr) FAIL() << error.what();
      GTEST_SKIP() << "no GPU: " << error.what();
    }
  }

  static bool on_gpu() { return GetParam() == "gpu"; }
  Backend& backend() { return *backend_; }

 private:
  std::unique_ptr<Backend> backend_;
};

}  // namespace holosum::test

/// After `using Suite = test::OnEachBackend;` and its TEST_Ps. --gtest_filter='*/gpu' picks the GPU's half.
#define HOLOSUM_ON_EACH_BACKEND(Suite) \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values("cpu", "gpu"), [](const auto& test) { return test.param; })

/// The same, and on a CPU that rounds to half precision as a GPU does.
#define HOLOSUM_AT_EACH_PRECISION(Suite) \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values("cpu", "half", "gpu"), [](const auto& test) { return test.param; })
