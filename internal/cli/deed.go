package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/ballast-db/ballast/internal/cli/screen"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

const progressInterval = 300 * time.Millisecond

// The values of --dry-run, as in kubectl.
const (
	forReal  = "none"
	onClient = "client"
	onServer = "server"
)

// deed has the flags of a command that changes something.
type deed struct {
	output
	dryRun  string
	wait    bool
	timeout time.Duration
}

// newDeed takes the dry runs that the command has. The first is what a bare --dry-run means.
func newDeed(command *cobra.Command, dryRuns ...string) *deed {
	d, flags := &deed{output: newOutput(command)}, command.Flags()
	flags.StringVar(&d.dryRun, "dry-run", forReal, "Change nothing: "+strings.Join(dryRuns, " or "))
	flags.Lookup("dry-run").NoOptDefVal = dryRuns[0]
	dryRuns = append(dryRuns, forReal)
	completeFlag(command, "dry-run", cobra.FixedCompletions(dryRuns, cobra.ShellCompDirectiveNoFileComp))
	command.Args = cobra.MatchAll(command.Args, func(*cobra.Command, []string) error {
		if !slices.Contains(dryRuns, d.dryRun) {
			return fmt.Errorf("--dry-run is %q, and must be one of %s", d.dryRun, strings.Join(dryRuns, ", "))
		}
		return nil
	})
	return d
}

// thatTakesTime adds the flags of a command whose request is answered before the work is done.
func (d *deed) thatTakesTime(command *cobra.Command) *deed {
	command.Flags().BoolVar(&d.wait, "wait", true, "Wait until it is done")
	command.Flags().DurationVar(&d.timeout, "timeout", 0, "Give up waiting after this long, such as 10m")
	return d
}

func (d *deed) isReal() bool { return d.dryRun == forReal }
func (d *deed) waits() bool  { return d.wait && d.isReal() }

func (d *deed) options() metav1.CreateOptions {
	options := metav1.CreateOptions{FieldManager: "kubectl-ballast"}
	if !d.isReal() {
		options.DryRun = []string{metav1.DryRunAll}
	}
	return options
}

// outcome words what has happened: done if it has been waited for, and otherwise begun.
func (d *deed) outcome(begun, done string) string {
	switch {
	case d.dryRun == onClient:
		return begun + " (dry run)"
	case d.dryRun == onServer:
		return begun + " (server dry run)"
	case d.wait:
		return done
	default:
		return begun
	}
}

// progress is one look at work that goes on. With nothing to wait for, it is done.
type progress func(context.Context) (waitingFor string, err error)

// await shows each new thing that is waited for. It outlasts an outage of the API, as the work does.
func (s *session) await(ctx context.Context, d *deed, look progress) error {
	if d.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, d.timeout)
		defer cancel()
	}
	began, last := time.Now(), ""
	err := wait.PollUntilContextCancel(ctx, progressInterval, true, func(ctx context.Context) (bool, error) {
		waitingFor, err := look(ctx)
		switch {
		case apierrors.IsNotFound(err), apierrors.IsForbidden(err), apierrors.IsUnauthorized(err):
			return false, err
		case err != nil && ctx.Err() != nil:
			return false, ctx.Err()
		case err != nil:
			waitingFor = "cannot see how far it has got: " + err.Error()
		}
		if waitingFor != "" && waitingFor != last {
			screen.Of(s.ErrOut).Item(screen.Notice, fmt.Sprintf("%4.0fs  ", time.Since(began).Seconds()), waitingFor)
			last = waitingFor
		}
		return waitingFor == "", nil
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("gave up waiting after %s, and Ballast goes on: %s", d.timeout, last)
	}
	return err
}

// awaitCluster keeps *cluster up to date until it is done.
func (s *session) awaitCluster(ctx context.Context, d *deed, cluster *v1alpha1.Cluster, isDone func(*v1alpha1.Cluster) bool) error {
	return s.await(ctx, d, func(ctx context.Context) (string, error) {
		now, err := s.clusters().Get(ctx, cluster.Name, metav1.GetOptions{})
		if err != nil {
			return "", err
		}
		if *cluster = *now; isDone(now) {
			return "", nil
		}
		return readiness(now).Message, nil
	})
}
