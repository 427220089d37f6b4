#include "server/audit/archive_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <string>
#include <string_view>

#include "core/base/check.h"
#include "core/base/codec.h"

namespace nomen::audit {
namespace {

constexpr Purpose kArchive = "nomen/v1/archive";
constexpr size_t kBlockSize = size_t{256} << 10;  // A block ends with the entry that passes it.
constexpr size_t kMaxBlockSize = size_t{64} << 20;

enum Kind : uint8_t { kStart = 1, kRecord = 2 };

void Encode(const Entry& entry, Encoder& out) {
  if (const Head* const start = std::get_if<Head>(&entry)) {
    out.U8(kStart).U64(start->chain).U64(start->sequence).Fixed(start->mac);
    return;
  }
  const Record& record = std::get<Record>(entry);
  out.U8(kRecord).U64(record.chain).U64(record.sequence);
  out.U64(static_cast<uint64_t>(record.time.time_since_epoch().count())).U8(record.event);
  out.Bytes32(AsBytes(record.identity)).Bytes32(record.device).Bytes32(record.detail);
  out.Fixed(record.mac);
}

// The fields of a braced list are read in order.
std::optional<Entry> Decode(Decoder& in) {
  const uint8_t kind = in.U8();
  if (kind == kStart) return Head{in.U64(), in.U64(), in.Array<sizeof(Digest)>()};
  if (kind != kRecord) return std::nullopt;
  return Record::Of({.replica = in.U64(),
                     .sequence = in.U64(),
                     .time = Time(std::chrono::seconds(static_cast<int64_t>(in.U64()))),
                     .event = in.U8(),
                     .identity = AsText(in.Bytes32()),
                     .device = in.Bytes32(),
                     .detail = in.Bytes32(),
                     .mac = in.Array<sizeof(Digest)>()});
}

}  // namespace

Result<std::unique_ptr<ArchiveWriter>> ArchiveWriter::Create(const os::Path& path,
                                                             const Fingerprint& authority) {
  os::Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!file.valid() && errno == EEXIST) {
    return Error(Code::kInvalidInput, path.string() + " exists already",
                 "each archive needs a new file");
  }
  if (!file.valid()) return os::SystemError("create", path);
  auto writer = std::make_unique<ArchiveWriter>(path, std::move(file));
  writer->checksum_ = authority.bytes();
  NOMEN_TRY(os::WriteFully(writer->file_.get(), path,
                           Encoder().Fixed(kArchive.bytes()).Fixed(authority.bytes()).view()));
  return writer;
}

ArchiveWriter::~ArchiveWriter() {
  if (!finished_) unlink(path_.c_str());
}

Status ArchiveWriter::WriteBlock() {
  checksum_ = Hash(kArchive, {checksum_, block_});
  NOMEN_TRY(os::WriteFully(file_.get(), path_, Encoder().Bytes32(block_).Fixed(checksum_).view()));
  block_.clear();
  return {};
}

Status ArchiveWriter::Add(const Entry& entry) {
  Encoder encoded;
  Encode(entry, encoded);
  block_.insert(block_.end(), encoded.view().begin(), encoded.view().end());
  return block_.size() < kBlockSize ? Status() : WriteBlock();
}

Status ArchiveWriter::Finish() {
  if (!block_.empty()) NOMEN_TRY(WriteBlock());
  NOMEN_TRY(WriteBlock());  // An empty block ends the file.
  if (fsync(file_.get()) != 0) return os::SystemError("write", path_);
  NOMEN_TRY(os::SyncDirectory(path_.has_parent_path() ? path_.parent_path() : "."));
  finished_ = true;
  return {};
}

ArchiveReader::ArchiveReader(os::Path path, os::Descriptor file, const Fingerprint& authority)
    : path_(std::move(path)),
      file_(std::move(file)),
      authority_(authority),
      checksum_(authority.bytes()) {}

Result<ArchiveReader> ArchiveReader::Open(const os::Path& path) {
  os::Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file.valid()) return Error(Code::kInvalidInput, os::SystemError("open", path).message);
  std::array<uint8_t, kArchive.text().size() + Fingerprint::kSize> header{};
  const Result<size_t> size = os::ReadFully(file.get(), path, header);
  if (!size.ok()) return Error(Code::kInvalidInput, size.error().message);
  Decoder in(header);
  if (*size < header.size() || !in.Literal(kArchive.text())) {
    return Error(Code::kInvalidInput, path.string() + " is not an archive of an audit log",
                 "give a file that `nomend audit --archive` wrote");
  }
  return ArchiveReader(path, std::move(file), Fingerprint(in.Array<Fingerprint::kSize>()));
}

Error ArchiveReader::Damaged(const char* how) const {
  return {Code::kDamaged, "the archive " + path_.string() + " " + how, "find another copy of it"};
}

Status ArchiveReader::ReadExactly(MutableBytes out) {
  NOMEN_ASSIGN(const size_t size, os::ReadFully(file_.get(), path_, out));
  return size == out.size() ? Status() : Damaged("is cut short");
}

Status ArchiveReader::ReadBlock() {
  std::array<uint8_t, 4> length{};
  NOMEN_TRY(ReadExactly(length));
  const size_t size = Decoder(length).U32();
  if (size > kMaxBlockSize) return Damaged("is damaged");
  block_.resize(size);
  used_ = 0;
  Digest stated{};
  NOMEN_TRY(ReadExactly(block_));
  NOMEN_TRY(ReadExactly(stated));
  checksum_ = Hash(kArchive, {checksum_, block_});
  return stated == checksum_ ? Status() : Damaged("is damaged");
}

Result<std::optional<Entry>> ArchiveReader::Next() {
  if (used_ == block_.size()) NOMEN_TRY(ReadBlock());
  if (block_.empty()) {
    std::array<uint8_t, 1> more{};
    NOMEN_ASSIGN(const size_t size, os::ReadFully(file_.get(), path_, more));
    if (size > 0) return Damaged("goes on after its end");
    return std::optional<Entry>();
  }
  Decoder in(ByteView(block_).subspan(used_));
  std::optional<Entry> entry = Decode(in);
  if (!entry || !in.ok()) return Damaged("is damaged");
  used_ = block_.size() - in.rest().size();
  return entry;
}

}  // namespace nomen::audit
