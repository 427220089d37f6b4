// The main function of every test program.

#include <gmock/gmock.h>

#include <cstdio>
#include <cstdlib>

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  const int status = RUN_ALL_TESTS();
  if (std::getenv("NOMEN_FORBID_SKIPS") != nullptr &&
      testing::UnitTest::GetInstance()->skipped_test_count() > 0) {
    std::puts("A test was skipped, and NOMEN_FORBID_SKIPS is set.");
    return 1;
  }
  return status;
}
