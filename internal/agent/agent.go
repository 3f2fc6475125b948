// Package agent supervises one member of a Cluster: it keeps the member's record, runs its engine,
// reports on it, and as primary leads the others. The decisions are package failover's.
package agent

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/engine/process"
	"github.com/ballast-db/ballast/internal/failover"
	"github.com/ballast-db/ballast/internal/wire"
)

// Config describes a member.
type Config struct {
	Owner wire.Owner
	// IP is the pod's.
	IP string
	// Async lets commits wait for no replica.
	Async  bool
	Timing failover.Timing
	// Restores has a founder wait to be told what to restore.
	Restores bool

	VolumeDir, ConfigDir, TLSDir, SystemDir string
	Engine                                  engine.Options
}

// DriverFactory makes the driver for a member's engine.
type DriverFactory func(context.Context, engine.Options) (engine.Driver, error)

type agent struct {
	config    Config
	newDriver DriverFactory
	driver    engine.Driver
	// replicating is the driver, if Ballast elects.
	replicating   engine.Replicating
	volume        *volume
	member        *member
	secrets       *secrets
	configuration *configuration

	// run is the engine, if it runs, and so is one of instance and peer. They, hang and reticentUntil are the supervisor's alone.
	run      engine.Run
	instance engine.Instance
	peer     engine.Peer
	hang     hangWatch
	offering atomic.Pointer[offering]
	// reticentUntil is when a primary that failed may tell its tip.
	reticentUntil time.Time

	// hints are the addresses that came with the last promotion.
	hints    watched[[]wire.Address]
	handover watched[handover]
	// storingBeat is held while what a heartbeat brought is being stored.
	storingBeat sync.Mutex
	// leaving is set once the agent has been told to shut down.
	leaving atomic.Bool

	// stores has no addressee until the server has given one.
	stores watched[wire.Stores]
	// lastArchive is the last that had a way in. A store's objects are often deleted a moment before its Cluster.
	lastArchive atomic.Pointer[wire.Archive]
	// tail is set once the member has been a primary, and archived is how much of its log a store has.
	tail     atomic.Pointer[tail]
	archived atomic.Uint64
	// keeping is the supervisor's alone.
	keeping        keeping
	restoreFailure watched[error]

	lag  lagGauge
	load loadCache
}

func newAgent(config Config, newDriver DriverFactory) *agent {
	a := &agent{config: config, newDriver: newDriver, volume: &volume{dir: config.VolumeDir}}
	a.member = newMember(config.Engine.Name, a.volume, config.Timing)
	a.secrets = &secrets{tlsDir: config.TLSDir, systemDir: config.SystemDir, member: a.member}
	a.secrets.refresh()
	a.configuration = &configuration{mountDir: config.ConfigDir, runDir: config.Engine.RunDir, member: a.member}
	return a
}

// Run is the life of a member. It returns once ctx has ended and the engine has stopped. Trouble
// with the engine or the volume goes into the member's reports; only being unable to listen is an error.
func Run(ctx context.Context, config Config, newDriver DriverFactory) error {
	process.ReapOrphans()
	a := newAgent(config, newDriver)
	// The first report must already say what the volume holds.
	if err := a.open(ctx); err != nil {
		a.member.setProblem(engineProblem, err.Error())
	}
	stopServing, err := a.serve()
	if err != nil {
		return err
	}
	defer stopServing()

	// A primary has work to do after ctx has ended.
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	var background sync.WaitGroup
	background.Go(func() { a.secrets.watch(life) })
	background.Go(func() { a.member.keepVigil(life) })
	background.Go(func() { a.keepArchive(life) })
	go a.member.watchSpace(life) // Not waited for, as the volume may hang.
	background.Go(func() {
		defer end()
		<-ctx.Done()
		a.takeLeave(life)
	})
	a.supervise(life)
	background.Wait() // Not deferred, as a panic must end the agent.
	if err := a.closeArchive(context.WithoutCancel(ctx)); err != nil && !errors.Is(err, errDeposed) {
		slog.Warn("Leaves the last of the log unarchived", "cause", err)
	}
	return nil
}
