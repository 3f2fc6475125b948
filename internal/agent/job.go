package agent

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/engine/process"
	"github.com/ballast-db/ballast/internal/failover"
	"github.com/ballast-db/ballast/internal/wire"
)

const (
	// jobPatience is how long a Job may fail before that is a problem. It outlasts a failover.
	jobPatience = 30 * time.Second
	jobInterval = time.Second
)

// JobConfig describes the pod of a Job that reports as a member does.
type JobConfig struct {
	Name, Listen      string
	TLSDir, SystemDir string
	// OutcomePath is the container's termination message.
	OutcomePath string
}

// startJob returns once the Job has its credentials. It takes the server's calls until stop is called.
func startJob(ctx context.Context, config JobConfig) (_ *agent, stop func(), err error) {
	process.ReapOrphans()
	a := &agent{member: newMember(config.Name, nil, failover.Timing{})}
	a.secrets = &secrets{tlsDir: config.TLSDir, systemDir: config.SystemDir, member: a.member}
	a.secrets.refresh()
	go a.secrets.watch(ctx)
	listener, err := net.Listen("tcp", net.JoinHostPort(config.Listen, strconv.Itoa(wire.AgentPort)))
	if err != nil {
		return nil, nil, err
	}
	routes := http.NewServeMux()
	routes.Handle("GET "+wire.PathReports, only(wire.ServerIdentity, a.streamReports))
	routes.Handle("POST "+wire.PathStores, only(wire.ServerIdentity, wire.TakeOrder(a.member.report.get, a.acceptStores)))
	stop = serveOn(tls.NewListener(listener, &tls.Config{GetConfigForClient: a.secrets.serverTLS}), routes)
	if _, err := a.secrets.current.await(ctx, (*identity).complete); err != nil {
		stop()
		return nil, nil, err
	}
	return a, stop, nil
}

// Attempt does a Job's work from its start. With no error, progress says what it still waits for, if anything.
type Attempt func(context.Context, engine.Credentials) (progress string, err error)

// RunJob repeats a short attempt until it is done.
func RunJob(ctx context.Context, config JobConfig, attempt Attempt) error {
	trouble := grievance{extra: jobPatience}
	return repeat(ctx, config, attempt, func(complaint string, _ time.Duration) (string, time.Duration) {
		return trouble.voice(complaint), jobInterval
	})
}

// RunLongJob reports each failure at once, and rests after it.
func RunLongJob(ctx context.Context, config JobConfig, attempt Attempt) error {
	return repeat(ctx, config, attempt, func(complaint string, took time.Duration) (string, time.Duration) { return complaint, restAfter(took) })
}

// restAfter spaces out attempts that each do much work anew.
func restAfter(failure time.Duration) time.Duration {
	return min(progressInterval+3*failure, time.Hour)
}

func repeat(ctx context.Context, config JobConfig, attempt Attempt, judge func(complaint string, took time.Duration) (problem string, rest time.Duration)) error {
	a, stop, err := startJob(ctx, config)
	if err != nil {
		return err
	}
	defer stop()
	for last := ""; ctx.Err() == nil; {
		began := time.Now()
		progress, err := attempt(ctx, a.secrets.credentials())
		complaint := ""
		if err != nil {
			complaint = a.secrets.redact(err.Error())
		} else if progress == "" {
			slog.Info("Is done")
			return nil
		}
		if now := progress + complaint; now != last {
			slog.Info("Is not done yet", "cause", now)
			last = now
		}
		problem, rest := judge(complaint, time.Since(began))
		a.member.setProblem(engineProblem, problem)
		a.showProgress(progress)
		sleep(ctx, rest, nil)
	}
	return ctx.Err()
}
