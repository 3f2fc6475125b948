package postgresql

import (
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/ballast-db/ballast/internal/engine"
)

// causeAge is how long before the server's exit a complaint can be, and still be taken as its cause.
const causeAge = 10 * time.Second

var (
	// The prefix is the user's to set, so the first severity marks where a message starts. A verbose log has a code there.
	logLine = regexp.MustCompile(`(LOG|FATAL|PANIC|ERROR|WARNING|NOTICE|DETAIL|HINT|CONTEXT|STATEMENT|QUERY):  (?:[0-9A-Z]{5}: )?(.*)`)
	// These end a session, not the server.
	sessionError = regexp.MustCompile(`^the database system is|^terminating |authentication failed|pg_hba.conf (entry|rejects)|^connection to client lost|^(role|database) ".*" does not exist`)
	streamError  = regexp.MustCompile(`could not connect to the primary|WAL stream|differs between the primary|highest timeline`)
	cannotFollow = regexp.MustCompile(`WAL stream: .*(has already been removed|not in this server's history)|^new timeline \d+ (forked off|is not a child)`)
	childCrash   = regexp.MustCompile(`\(PID \d+\) was terminated by signal`)
	badConfig    = regexp.MustCompile(`contains errors|^could not load .*\.conf`)
	unsteady     = regexp.MustCompile(` ?\((?:PID \d+|key \d+, ID \d+)\)|(xlogtemp)\.\d+`)
)

// steady drops what differs between two reports of one cause: process ids, alone or in file names.
func steady(message string) string {
	return strings.Join(strings.Fields(unsteady.ReplaceAllString(message, "$1")), " ")
}

// serverLog picks out of the server's output why it stopped, and why it does not stream.
type serverLog struct {
	mu       sync.Mutex
	previous string
	cause    string
	causeAt  time.Time
	// crashed is set by a cause that all later complaints follow from.
	crashed bool
	stream  string
	// starved counts the times that recovery has run out of log. stranded is set when the primary
	// cannot continue it.
	starved  int
	stranded bool
}

func (l *serverLog) note(line string, now time.Time) {
	// The checks of one setting against another come before there is a log.
	if complaint, found := strings.CutPrefix(line, "postgres: "); found && !logLine.MatchString(line) {
		line = "FATAL:  " + complaint
	}
	match := logLine.FindStringSubmatch(line)
	if match == nil || strings.HasPrefix(line, "\t") {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.stranded = l.stranded || cannotFollow.MatchString(match[2])
	switch severity, message := match[1], match[2]; {
	case l.crashed:
	case severity == "PANIC", severity == "LOG" && childCrash.MatchString(message):
		l.cause, l.crashed = match[0], true
	case severity == "LOG" && strings.HasPrefix(message, "started streaming WAL"):
		l.stream = ""
	case severity == "LOG" && strings.HasPrefix(message, "waiting for WAL to become available"):
		l.starved++
	case severity == "LOG":
		l.previous = message
	case severity != "FATAL":
	case streamError.MatchString(message):
		l.stream = message
	case badConfig.MatchString(message):
		l.cause, l.causeAt = match[0]+": "+l.previous, now
	case !sessionError.MatchString(message):
		l.cause, l.causeAt = match[0], now
	}
}

func (l *serverLog) exitCause(now time.Time) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.crashed && now.Sub(l.causeAt) > causeAge {
		return ""
	}
	return steady(l.cause)
}

func (l *serverLog) forgetPrimary() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.stream, l.stranded = "", false
}

// whyNotReady explains a server that takes no connections.
func (l *serverLog) whyNotReady() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.starved < 3: // One that has all it needs runs out just before it opens.
		return engine.ErrStarting
	case l.stranded:
		return engine.ErrStranded
	default:
		return engine.ErrNeedsLog
	}
}

func (l *serverLog) streamError() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return steady(l.stream)
}
