package mongodb

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"strconv"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/engine/process"
	"github.com/ballast-db/ballast/internal/engine/settings"
	"github.com/ballast-db/ballast/internal/wire"
)

// Codes of errors, and states of members.
const (
	userNotFound         = 11
	authenticationFailed = 18
	invalidSetConfig     = 93
	notYetInitialized    = 94

	statePrimary   = 1
	stateSecondary = 2
)

const (
	// caughtUpWithin is how far behind a secondary may be as it begins to count as one that keeps up.
	caughtUpWithin = 3 * time.Second
	upkeepInterval = 2 * time.Second
)

// server is one run of mongod or mongos. It implements engine.Peer.
type server struct {
	*process.Daemon
	*session
	driver      *Driver
	founding    bool
	settings    settings.Live
	credentials engine.Credentials

	listens, caughtUp bool
	// led is the term that it leads, or zero. admin is the password that it has set in a term.
	led      int64
	admin    adminPassword
	keptUpAt time.Time
}

type adminPassword struct {
	term int64
	text string
}

type setStatus struct {
	MyState int32 `bson:"myState"`
	Term    int64
	Members []memberStatus
}

type memberStatus struct {
	State      int32
	Self       bool
	OptimeDate time.Time `bson:"optimeDate"`
	Optime     struct{ TS bson.Timestamp }
}

func (s setStatus) applied() wire.Position {
	if self := slices.IndexFunc(s.Members, func(m memberStatus) bool { return m.Self }); self >= 0 {
		return positionOf(s.Members[self].Optime.TS)
	}
	return 0
}

func positionOf(time bson.Timestamp) wire.Position {
	return wire.Position(time.T)<<32 | wire.Position(time.I)
}

// isListening saves the agent a wait: the client library would look again only after half a second.
func (s *server) isListening(ctx context.Context) bool {
	if !s.listens {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(s.driver.options.Local(), strconv.Itoa(s.driver.options.Port)))
		if s.listens = err == nil; s.listens {
			conn.Close()
		}
	}
	return s.listens
}

func (s *server) Look(ctx context.Context) (standing engine.Standing, err error) {
	if !s.isListening(ctx) {
		return standing, engine.ErrStarting
	}
	s.led = 0
	var status setStatus
	err = s.Ask(ctx, func() error { return s.ask(ctx, command("replSetGetStatus", 1)).Decode(&status) })
	switch code := codeOf(err); {
	case code == notYetInitialized && s.founding:
		return standing, s.initiate(ctx)
	case code == notYetInitialized, code == invalidSetConfig: // It has yet to be told of its seat, or has none.
		return standing, nil
	case err != nil:
		return standing, err
	case status.MyState == statePrimary:
		standing, err = s.lookAsPrimary(ctx, status.Term)
		standing.Applied = status.applied()
		return standing, err
	default:
		return engine.Standing{Follows: s.keepsUp(status), Term: status.Term, Applied: status.applied()}, nil
	}
}

func (s *server) keepsUp(status setStatus) bool {
	self := slices.IndexFunc(status.Members, func(m memberStatus) bool { return m.Self })
	primary := slices.IndexFunc(status.Members, func(m memberStatus) bool { return m.State == statePrimary })
	s.caughtUp = status.MyState == stateSecondary && min(self, primary) >= 0 &&
		(s.caughtUp || status.Members[primary].OptimeDate.Sub(status.Members[self].OptimeDate) <= caughtUpWithin)
	return s.caughtUp
}

func (s *server) lookAsPrimary(ctx context.Context, term int64) (engine.Standing, error) {
	var hello struct {
		IsWritablePrimary bool `bson:"isWritablePrimary"`
	}
	if err := s.ask(ctx, command("hello", 1)).Decode(&hello); err != nil || !hello.IsWritablePrimary {
		return engine.Standing{Term: term}, err
	}
	config, committed, err := s.readConfig(ctx)
	if err != nil {
		return engine.Standing{}, err
	}
	s.led = term
	if committed && time.Since(s.keptUpAt) > upkeepInterval {
		s.keptUpAt = time.Now()
		if err := errors.Join(s.dropExpired(ctx), s.keepTiming(ctx, config)); err != nil {
			slog.Warn("The upkeep fails", "cause", err)
		}
	}
	return engine.Standing{Leads: true, Term: term, Seats: config.seats(), Changing: !committed}, nil
}

// alone keeps a write from waiting for members that may be gone. The next primary would make it again.
var alone = bson.E{Key: "writeConcern", Value: command("w", 1)}

// dropExpired ends the short-lived logins that are due, and with that their sessions' rights.
func (s *server) dropExpired(ctx context.Context) error {
	users, err := s.List(ctx, `{"find": "system.users", "projection": {"_id": 0, "user": 1},
		"filter": {"db": "admin", "customData.ballast": "login", "customData.expires": {"$lt": "`+time.Now().UTC().Format(time.RFC3339)+`"}}}`)
	for _, user := range users {
		err = errors.Join(err, s.do(ctx, append(command("dropUser", user), alone)))
	}
	return err
}

func (s *server) UseCredentials(ctx context.Context, credentials engine.Credentials) error {
	if credentials.ReplicationPassword != s.credentials.ReplicationPassword {
		return errors.New("the key that the members share has changed, which they cannot take as they run: put it back, or stop and start the Cluster")
	}
	if credentials != s.credentials {
		if err := s.driver.writeCredentials(credentials); err != nil {
			return err
		}
		if err := s.do(ctx, command("rotateCertificates", 1)); err != nil {
			return fmt.Errorf("serving the certificate: %w", err)
		}
		s.credentials = credentials
	}
	wanted := adminPassword{term: s.led, text: credentials.AdminPassword}
	if s.led == 0 || s.admin == wanted {
		return nil
	}
	account := bson.D{{Key: "pwd", Value: wanted.text}, {Key: "roles", Value: bson.A{"root"}}, {Key: "mechanisms", Value: bson.A{"SCRAM-SHA-256"}}, alone}
	err := s.do(ctx, append(command("updateUser", adminUser), account...))
	if codeOf(err) == userNotFound {
		err = s.do(ctx, append(command("createUser", adminUser), account...))
	}
	if err != nil {
		return fmt.Errorf("setting the password of %s: %w", adminUser, err)
	}
	s.admin = wanted
	return nil
}

func (s *server) Stop(ctx context.Context) {
	s.Close()
	s.Daemon.Stop(ctx)
}

func (s *server) Kill() {
	s.Daemon.Kill()
	s.Close()
}
