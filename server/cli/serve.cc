#include <malloc.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <ctime>
#include <thread>

#include "core/base/check.h"
#include "core/base/locked.h"
#include "core/trust/bundle_contents.h"
#include "nomen/version.h"
#include "seal/key_file.h"
#include "server/authority/authority.h"
#include "server/cli/commands.h"
#include "server/cli/context.h"
#include "server/cli/json_log.h"
#include "server/config/config.h"
#include "server/rpc/grpc_log.h"
#include "server/rpc/server.h"
#include "server/store/sqlite_store.h"

namespace nomen::daemon_cli {
namespace {

// Threads inherit the mask, so these signals reach only the one that waits for them.
sigset_t BlockSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

// Each connection takes a descriptor, and the usual soft limit is 1024.
void AllowManyConnections() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

// A full reply is 1 MiB in several copies, whose pages glibc would give back and fault in again for
// each request. With one arena for each core, the workers reuse each other's.
void KeepFreedMemory() {
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 16 << 20);
  mallopt(M_ARENA_MAX, static_cast<int>(std::thread::hardware_concurrency()));
}

// Not a refusal: a key that is mounted from a secret store often has a mode that cannot be chosen.
void WarnIfReadable(const os::Path& seal_key, authority::Log& log) {
  struct stat found {};
  if (stat(seal_key.c_str(), &found) == 0 && (found.st_mode & (S_IRGRP | S_IROTH)) != 0) {
    log.Warn("the seal key's mode lets other users read it", {{"file", seal_key.string()}});
  }
}

void MaintainUntilStopped(authority::Authority& authority, const sigset_t& signals,
                          authority::Log& log) {
  constexpr timespec kInterval{.tv_sec = 1, .tv_nsec = 0};
  while (true) {
    const int signal = sigtimedwait(&signals, nullptr, &kInterval);
    if (signal == SIGTERM || signal == SIGINT) return;
    if (signal == SIGHUP) log.Warn("ignored SIGHUP; restart to read the configuration again");
    authority.Maintain();
  }
}

Status Serve(const Context& context) {
  const StateDirectory& directory = context.directory;
  const std::optional<std::string> listen = context.arguments.Find("--listen");
  const sigset_t signals = BlockSignals();
  NOMEN_ASSIGN(const std::string_view simd_target, SimdTarget());
  NOMEN_TRY(directory.ExpectAuthority());
  NOMEN_ASSIGN(const os::Descriptor lock, directory.Lock());
  NOMEN_ASSIGN(config::Config config, config::LoadConfig(directory.config()));
  if (listen) {
    NOMEN_ASSIGN(config.listen, trust::Address::Parse(*listen));
  }
  NOMEN_TRY(directory.Tidy());
  AllowManyConnections();
  KeepFreedMemory();

  authority::Log& log = JsonLog();
  rpc::RouteGrpcLog(log);
  const os::Path seal_key = directory.path() / config.seal.key_file;
  WarnIfReadable(seal_key, log);
  const os::Clock& clock = os::SystemClock();
  NOMEN_ASSIGN(const auto store, store::OpenSqliteStore(directory.database()));
  NOMEN_ASSIGN(const auto authority,
               authority::Authority::Open({*store, clock, SystemRandom(), log},
                                          seal::KeyFile(seal_key), config.settings));
  if (!EveryPageWasLocked()) {
    log.Warn("cannot lock the secrets in memory, so they may reach swap; raise RLIMIT_MEMLOCK");
  }
  const trust::Address address = config.listen.value_or(
      config::ListenAddressFor(authority->CurrentBundle().contents().addresses.front()));
  NOMEN_ASSIGN(auto server,
               rpc::Server::Start(*authority, clock, log, {address, directory.path()}));
  log.Info("serving", {{"listen", address.text()},
                       {"fingerprint", authority->CurrentBundle().fingerprint().text()},
                       {"version", Version()},
                       {"simd_target", simd_target}});

  MaintainUntilStopped(*authority, signals, log);
  log.Info("draining");
  server.reset();
  log.Info("stopped");
  return {};
}

}  // namespace

Command ServeCommand() {
  return {.name = "serve",
          .summary = "Run the authority until SIGTERM or SIGINT",
          .details = "",
          .flags = {{"--listen", "HOST:PORT", "Where to listen (default: the address's port)"},
                    kDirectoryFlag},
          .examples = {"nomend serve --listen 0.0.0.0:7443"},
          .run = WithContext(Serve)};
}

}  // namespace nomen::daemon_cli
