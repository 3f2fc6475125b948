package backup

import (
	"context"
	"io"
	"sync/atomic"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/ballast-db/ballast/internal/wire"
)

// Both bound memory, on a large node too. The log is compressed beside the engine, and within its limits.
var (
	forBackups = []zstd.EOption{zstd.WithEncoderConcurrency(2), zstd.WithWindowSize(2 << 20), zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithZeroFrames(true)}
	forLog     = []zstd.EOption{zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(256 << 10), zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithLowerEncoderMem(true)}
)

// Progress counts the bytes of an engine's stream, and may be read while they pass.
type Progress struct{ atomic.Int64 }

func (p *Progress) Write(passed []byte) (int, error) {
	p.Add(int64(len(passed)))
	return len(passed), nil
}

// Dump writes an engine's data, and returns the place in the log that it has reached. Its context ends when the store fails.
type Dump func(context.Context, io.Writer) (wire.Tip, error)

// Save stores what dump writes. Unless dump succeeds and all is stored, there is no backup.
func (h *History) Save(ctx context.Context, subject Subject, keys Keys, progress *Progress, dump Dump) (Backup, error) {
	manifest := Manifest{Format: Format, Subject: subject, Began: time.Now().UTC()}
	id, err := newID(subject.Name, manifest.Began)
	if err != nil {
		return Backup{}, err
	}
	pieces := newPieceWriter(ctx, h, id)
	var size Progress
	manifest.Recipient, err = encode(pieces, keys, forBackups, func(plain io.Writer) (err error) {
		manifest.End, err = dump(pieces.ctx, io.MultiWriter(plain, &size, progress))
		return err
	})
	if err := pieces.finish(err); err != nil {
		return Backup{}, err
	}
	if err := h.bucket.Put(ctx, h.key(id, sumsFile), pieces.sums); err != nil {
		return Backup{}, err
	}
	manifest.Ended, manifest.Size, manifest.StoredSize, manifest.Sums = time.Now().UTC().Truncate(time.Microsecond), size.Load(), pieces.size, checksum(pieces.sums)
	if err := put(ctx, h, h.key(id, manifestFile), manifest); err != nil {
		return Backup{}, err
	}
	return Backup{ID: id, Manifest: manifest}, nil
}

func encode(to io.Writer, keys Keys, options []zstd.EOption, write func(io.Writer) error) (recipient string, err error) {
	encrypter, recipient, err := keys.encrypt(to)
	if err != nil {
		return "", err
	}
	compressor, err := zstd.NewWriter(encrypter, options...)
	if err != nil {
		return "", err
	}
	err = write(compressor)
	// Closing also waits for the compressor's own writes.
	if closed := compressor.Close(); err == nil {
		err = closed
	}
	if err != nil {
		return "", err
	}
	return recipient, encrypter.Close()
}
