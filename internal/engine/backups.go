package engine

import (
	"context"
	"errors"
	"io"
	"iter"
	"time"

	"github.com/ballast-db/ballast/internal/wire"
)

// Dumper is a Driver whose data can be backed up. Any goroutine may call Applied and Dump, whose Setup has no Config.
type Dumper interface {
	// Applied returns a position that rises as a running engine commits or applies writes, and compares between members.
	Applied(ctx context.Context, setup Setup) (wire.Position, error)
	// Dump writes a consistent copy of a running engine's data, and holds up no commit meanwhile. The epoch does not change
	// before it ends. An Archiver returns the position that the copy has reached.
	Dump(ctx context.Context, setup Setup, epoch int64, to io.Writer) (wire.Position, error)
	// Restore makes a founder's data directory, in place of Initialize or Prepare.
	Restore(ctx context.Context, setup Setup, from Recovery) error
}

// Recovery is a dump, and the log to replay on it.
type Recovery struct {
	// Load lends the dump. It fails if that turns out to be damaged.
	Load func(func(io.Reader) error) error
	// Start is the place in the log that the dump has reached, and End where the Log does. History has the end of
	// each epoch before End's, if there is any Log.
	Start, End wire.Tip
	History    []wire.Tip
	// Log has no gap, but a Stretch may begin before the last one ended.
	Log iter.Seq2[Stretch, error]
	// Until, if set, is the time of the last commit that is wanted.
	Until time.Time
}

// Stretch is what OpenLog once returned for From. What it holds past To is no part of the history.
type Stretch struct {
	From, To wire.Position
	// Body is not known to be intact until it has been read to its end.
	Body io.Reader
}

// ErrLogGone is the answer of a member that does not have that part of the log.
var ErrLogGone = errors.New("the member no longer has that part of its log")

// Archiver is a Dumper whose log can be replayed to any moment.
type Archiver interface {
	// OpenLog returns the log of the primary in dir from a position, and how far that reaches: past from, and not past to.
	// Both are in one epoch. The engine need not run.
	OpenLog(dir string, epoch int64, from, to wire.Position) (io.ReadCloser, wire.Position, error)
}

// LogKeeper is the Instance of an Archiver that would otherwise drop its log soon.
type LogKeeper interface {
	// KeepLog has it keep the log from a position on, within a limit. With zero it keeps what it has.
	KeepLog(ctx context.Context, from wire.Position) error
	ReleaseLog(ctx context.Context) error
}

// Importer is a Client that can fill a database from another server.
type Importer interface {
	// Import makes the owner's database, unless an earlier call has finished it. What the source sends
	// runs with the owner's rights alone.
	Import(ctx context.Context, order Import) error
}

// Import is one database to copy.
type Import struct {
	From         Origin
	To           Endpoint
	Admin, Owner Login
}

// Origin is a database that is not Ballast's to run.
type Origin struct {
	Host string
	Port int
	Login
	// CAFile, if set, has who must have issued its certificate.
	CAFile         string
	AllowPlaintext bool
}
