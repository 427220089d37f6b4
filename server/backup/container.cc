#include "server/backup/container.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/base/check.h"
#include "core/base/codec.h"
#include "core/symmetric/hash.h"
#include "seal/box.h"

namespace nomen::backup {
namespace {

constexpr size_t kChecksumSize = 8;

// Appends up to `size` bytes, and says whether all came. Memory grows only as they do, so a damaged
// length costs none.
Result<bool> ReadMore(Source& source, size_t size, Bytes& out) {
  constexpr size_t kStep = 1 << 17;
  while (size > 0) {
    const size_t start = out.size();
    out.resize(start + std::min(size, kStep));
    NOMEN_ASSIGN(const size_t count, source.Read(MutableBytes(out).subspan(start)));
    out.resize(start + count);
    if (count == 0) return false;
    size -= count;
  }
  return true;
}

Status ReadAll(Source& source, size_t size, Bytes& out) {
  NOMEN_ASSIGN(const bool whole, ReadMore(source, size, out));
  if (!whole) return Damaged("is cut short");
  return {};
}

// The name of the key's box, which thereby vouches for these fields.
std::string FieldsOf(const Header& header) {
  Encoder out;
  out.Fixed(kMagic.bytes()).Fixed(header.fingerprint.bytes());
  out.U64(static_cast<uint64_t>(header.made.time_since_epoch().count()));
  out.U8(static_cast<uint8_t>(header.seal.kind)).Bytes16(header.seal.wrapped);
  return std::string(AsText(out.view()));
}

Aead::Nonce NonceOf(uint64_t number) {
  Aead::Nonce nonce{};
  std::ranges::copy(Encoder().U32(0).U64(number).view(), nonce.begin());
  return nonce;
}

}  // namespace

Error Damaged(const std::string& what) {
  return {Code::kDamaged, "the backup " + what, "use another copy, or an earlier backup"};
}

Result<Header> ReadHeader(Source& source) {
  Bytes bytes;
  NOMEN_TRY(ReadMore(source, kMagic.text().size(), bytes));
  if (bytes.empty() || !kMagic.text().starts_with(AsText(bytes))) {
    return Error(Code::kInvalidInput, "this is not a backup that this version of Nomen can read",
                 "name a file that `nomend backup` wrote");
  }
  NOMEN_TRY(ReadAll(source, Fingerprint::kSize + 8 + 1 + 2, bytes));
  const size_t wrapped_size = Decoder(ByteView(bytes).last(2)).U16();
  NOMEN_TRY(ReadAll(source, wrapped_size + seal::kKeyBoxSize + kChecksumSize, bytes));

  // The checksum only tells damage from a wrong secret, before anyone is asked for one.
  const ByteView checked = ByteView(bytes).first(bytes.size() - kChecksumSize);
  const Digest512 checksum = Sha512({checked});
  if (!std::ranges::equal(ByteView(checksum).first(kChecksumSize),
                          ByteView(bytes).last(kChecksumSize))) {
    return Damaged("has a damaged header");
  }
  Decoder in(checked.subspan(kMagic.text().size()));
  const Fingerprint fingerprint(in.Array<Fingerprint::kSize>());
  const Time made(std::chrono::seconds(static_cast<int64_t>(in.U64())));
  NOMEN_ASSIGN(const seal::Kind kind, seal::KindFromByte(in.U8()));
  const ByteView wrapped = in.Bytes16();
  return Header{fingerprint,
                made,
                {kind, {wrapped.begin(), wrapped.end()}},
                {in.rest().begin(), in.rest().end()}};
}

Result<BlockWriter> BlockWriter::Start(Header header, const authority::Vault& vault, Random& random,
                                       Sink& sink) {
  if (header.seal.wrapped.size() > UINT16_MAX) {
    return Error(Code::kFailed, "the stored seal has been altered");
  }
  NOMEN_ASSIGN(const SecretKey key, random.NewKey());
  const std::string fields = FieldsOf(header);
  NOMEN_ASSIGN(header.key_box, vault.Close(fields, key.Expose(), random));
  Encoder out;
  out.Literal(fields).Fixed(header.key_box);
  const Digest512 checksum = Sha512({out.view()});
  NOMEN_TRY(sink.Write(out.Fixed(ByteView(checksum).first(kChecksumSize)).view()));
  return BlockWriter(key, sink);
}

Status BlockWriter::Write(ByteView block) {
  NOMEN_CHECK(!block.empty());
  if (block.size() > kMaxBlockSize) {
    return Error(Code::kFailed, "the store holds a row that is too large for a backup");
  }
  return Seal(block);
}

Status BlockWriter::Finish() { return Seal({}); }

Status BlockWriter::Seal(ByteView block) {
  return sink_->Write(Encoder().Bytes32(aead_.Seal(NonceOf(number_++), {}, block)).view());
}

Result<BlockReader> BlockReader::Start(const Header& header, const authority::Vault& vault,
                                       Source& source) {
  const Result<SecretBytes> key = vault.Open(FieldsOf(header), header.key_box);
  if (!key.ok() || key->size() != SecretKey::kSize) {
    return Error(Code::kInvalidInput,
                 "the backup is another authority's, or its header was rewritten; it says that it "
                 "is of " +
                     header.fingerprint.text(),
                 "pass the secret of the backup's own seal, or choose another --dir");
  }
  return BlockReader(SecretKey(key->Expose().first<SecretKey::kSize>()), source);
}

Result<SecretBytes> BlockReader::Read() {
  const Error damaged = Damaged("is damaged in block " + std::to_string(number_));
  Bytes sealed;
  NOMEN_TRY(ReadAll(*source_, 4, sealed));
  const size_t size = Decoder(sealed).U32();
  if (size > kMaxBlockSize + Aead::kTagSize) return damaged;
  sealed.clear();
  NOMEN_TRY(ReadAll(*source_, size, sealed));
  std::optional<SecretBytes> block = aead_.Open(NonceOf(number_++), {}, sealed);
  if (!block) return damaged;
  if (block->size() == 0) {
    NOMEN_ASSIGN(const bool more, ReadMore(*source_, 1, sealed));
    if (more) return Damaged("has extra bytes after its end");
  }
  return *std::move(block);
}

}  // namespace nomen::backup
