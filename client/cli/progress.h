// A line on the terminal that shows how far a long job has come.

#ifndef NOMEN_CLIENT_CLI_PROGRESS_H_
#define NOMEN_CLIENT_CLI_PROGRESS_H_

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "client/cli/input.h"
#include "client/cli/output.h"
#include "nomen/stream.h"

namespace nomen::cli {

// Stands in for a job's input and output, and counts what passes. It shows nothing in the first
// second, nor unless standard error is a terminal that neither of them is using.
class Progress final : public Source, public Sink {
 public:
  // `doing` is such as "encrypting". Without an output, Write must not be called.
  Progress(std::string doing, Input& input, Output* output = nullptr);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() override { Clear(); }

  Result<size_t> Read(MutableBytes out) override;
  Status Write(ByteView bytes) override;

  // Makes room for other words.
  void Clear();

 private:
  using Clock = std::chrono::steady_clock;

  void Update();

  const std::string doing_;
  Input& input_;
  Output* const output_;
  const bool wanted_;
  const std::optional<uint64_t> total_;
  uint64_t read_ = 0;
  uint64_t written_ = 0;
  bool read_all_ = false;
  Clock::time_point due_ = Clock::now() + std::chrono::seconds(1);
  size_t shown_ = 0;  // The width of the line.
};

}  // namespace nomen::cli

#endif  // NOMEN_CLIENT_CLI_PROGRESS_H_
