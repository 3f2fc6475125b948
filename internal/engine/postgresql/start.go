package postgresql

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"time"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/engine/process"
	"github.com/ballast-db/ballast/internal/engine/rundir"
)

const pidFile, standbySignal = "postmaster.pid", "standby.signal"

// Start implements engine.Replicating.
func (d *Driver) Start(ctx context.Context, launch engine.Launch) (engine.Instance, error) {
	defaults, err := defaultsFor(launch.Dir)
	if err := errors.Join(err, checkFiles(launch.Config)); err != nil {
		return nil, err
	}
	s := &server{driver: d, launch: launch, defaults: defaults}
	if err := errors.Join(prepareData(launch), d.prepareRunFiles(launch), s.prepareTimelines()); err != nil {
		return nil, err
	}
	// Older releases acknowledge commits for a moment at start-up whatever the rule says, so a
	// writable server admits no application until Hold has seen that the rule binds.
	if err := s.writeConfig(liveSettings{standbyNames: holdingRule, admitted: !launch.Writable}); err != nil {
		return nil, err
	}
	var raised []setting
	if !launch.Writable {
		if raised, err = s.size(ctx); err != nil {
			return nil, err
		}
	}
	s.process, err = process.Start(d.programs.command("postgres", s.arguments(raised), func(line string) { s.log.note(line, time.Now()) }))
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (s *server) arguments(extra []setting) []string {
	args := []string{"-D", s.launch.Dir}
	for _, setting := range append(s.driver.fixedSettings(s.launch.Dir), extra...) {
		args = append(args, "-c", setting.name+"="+setting.value)
	}
	return args
}

func (s *server) prepareTimelines() (err error) {
	if s.launch.Writable {
		s.history, err = s.timelines().publish(s.launch.Epoch)
		return err
	}
	return s.timelines().dropUnreached()
}

func prepareData(launch engine.Launch) error {
	// fsGroup widens the mode at every mount, and PostgreSQL then refuses to start.
	if err := os.Chmod(launch.Dir, 0o700); err != nil {
		return fmt.Errorf("the data directory must belong to user %d: %w", os.Getuid(), err)
	}
	// In a new container the old pid can be anything's. The agent's lock on the volume does this
	// file's job.
	if err := rundir.Remove(filepath.Join(launch.Dir, pidFile)); err != nil {
		return err
	}
	// Without this file the server recovers as from a crash and stays on its timeline. A promotion
	// would begin a new one, and timelines are kept for epochs.
	signal := filepath.Join(launch.Dir, standbySignal)
	if launch.Writable {
		return rundir.Remove(signal)
	}
	return os.WriteFile(signal, nil, 0o600)
}

func (d *Driver) prepareRunFiles(launch engine.Launch) error {
	self, err := user.LookupId(strconv.Itoa(os.Getuid()))
	if err != nil {
		return fmt.Errorf("PostgreSQL needs an entry in /etc/passwd: %w", err)
	}
	return errors.Join(
		rundir.Remove(d.files.Path(fmt.Sprintf(".s.PGSQL.%d.lock", d.options.Port))),
		d.files.Write(identFile, "agent "+sqlName(self.Username)+" "+adminRole+"\n"),
		d.files.writeCredentials(launch.Credentials),
	)
}
