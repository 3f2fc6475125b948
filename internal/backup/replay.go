package backup

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/klauspost/compress/zstd"

	"github.com/ballast-db/ballast/internal/backup/s3"
)

// stretchesAhead is how many are on their way at a time. Most are small, so a request's delay is what counts.
const stretchesAhead = 8

// LoadedStretch is a Stretch with what the engine wrote.
type LoadedStretch struct {
	Stretch
	// Body fails at its end if it is not intact.
	Body io.Reader
}

// Replay lends each stretch in turn.
func (h *History) Replay(ctx context.Context, stretches []Stretch, keys Keys) iter.Seq2[LoadedStretch, error] {
	return func(yield func(LoadedStretch, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		decompressor, err := zstd.NewReader(nil, zstd.WithDecoderMaxWindow(maxWindow), zstd.WithDecoderConcurrency(1))
		if err != nil {
			yield(LoadedStretch{}, err)
			return
		}
		defer decompressor.Close()
		var coming []chan fetched
		for i, s := range stretches {
			for len(coming) < stretchesAhead && i+len(coming) < len(stretches) {
				next, result := stretches[i+len(coming)], make(chan fetched, 1)
				coming = append(coming, result)
				go func() { result <- h.fetchPart(ctx, next, 0) }()
			}
			parts := &partReader{first: coming[0], count: s.parts, fetch: func(part int) fetched { return h.fetchPart(ctx, s, part) }}
			coming = coming[1:]
			body, stored := &stretchReader{Reader: decompressor, parts: parts, url: h.bucket.URL(h.partKey(s, s.parts-1))}, io.Reader(parts)
			if s.isEncrypted {
				stored, err = keys.decryptWithAny(parts)
			}
			if err == nil {
				err = decompressor.Reset(stored)
			}
			if !yield(LoadedStretch{s, body}, body.explain(err)) || err != nil {
				return
			}
		}
	}
}

func (h *History) fetchPart(ctx context.Context, s Stretch, part int) fetched {
	content, err := h.bucket.Get(ctx, h.partKey(s, part), nil)
	if s3.ReasonOf(err) == s3.NotFound || err == nil && len(content) == 0 {
		err = fmt.Errorf("%w: %s is missing or empty", ErrDamaged, h.bucket.URL(h.partKey(s, part)))
	}
	return fetched{content, err}
}

type partReader struct {
	first       chan fetched
	fetch       func(part int) fetched
	next, count int
	unread      bytes.Reader
	failure     error
}

func (r *partReader) Read(into []byte) (int, error) {
	if r.unread.Len() == 0 && r.next < r.count && r.failure == nil {
		var part fetched
		if r.next == 0 {
			part = <-r.first
		} else {
			part = r.fetch(r.next)
		}
		r.next, r.failure = r.next+1, part.err
		r.unread.Reset(part.piece)
	}
	if r.failure != nil {
		return 0, r.failure
	}
	return r.unread.Read(into)
}

// stretchReader tells damage from a store that fails.
type stretchReader struct {
	io.Reader
	parts *partReader
	url   string
}

func (r *stretchReader) Read(into []byte) (int, error) {
	n, err := r.Reader.Read(into)
	if err == io.EOF && r.parts.failure == nil {
		return n, err
	}
	return n, r.explain(err)
}

func (r *stretchReader) explain(err error) error {
	if err == nil || errors.Is(err, ErrWrongKey) {
		return err
	}
	return cmp.Or(r.parts.failure, fmt.Errorf("%w: %s does not match its checksum: %v", ErrDamaged, r.url, err)) //nolint:errorlint // It must not pass for the end of the log.
}
