package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/ballast-db/ballast/internal/cli/screen"
)

const watchInterval = time.Second

func (s *session) newStatus() *cobra.Command {
	command := &cobra.Command{
		Use:   "status [CLUSTER]",
		Short: "Show members, backups, certificates, and what is waited for",
		Long:  "Shows one Cluster, or all in the namespace. With -o it prints a List of each\nCluster, its Members and its Backups.",
		Args:  takes(0, 1), ValidArgsFunction: s.completeArguments(s.clusterNames),
	}
	o, watch := newOutput(command), command.Flags().BoolP("watch", "w", false, "Keep it up to date")
	everywhere := command.Flags().BoolP("all-namespaces", "A", false, "Show the Clusters of every namespace")
	command.RunE = func(command *cobra.Command, args []string) error {
		if *everywhere && len(args) > 0 {
			return errors.New("a Cluster cannot be named across all namespaces")
		} else if *everywhere {
			s.namespace = metav1.NamespaceAll
		}
		views, err := s.lookAt(command.Context(), args)
		switch {
		case err != nil:
			return err
		case *watch:
			return s.watchStatus(command.Context(), o, args, views)
		case len(views) == 0 && !o.isAsked():
			s.tell("No resources found in %s namespace.", cmp.Or(s.namespace, "any"))
			return nil
		default:
			return s.showStatus(screen.Of(s.Out), o, views, time.Now())
		}
	}
	return command
}

func (s *session) showStatus(out screen.Screen, o output, views []view, now time.Time) error {
	var objects []runtime.Object
	for i, v := range views {
		objects = append(objects, v.objects()...)
		if o.isAsked() {
			continue
		}
		if i > 0 {
			fmt.Fprintln(out)
		}
		v.draw(out, now)
	}
	if o.isAsked() {
		return printList(s, o, objects)
	}
	return nil
}

func (v view) objects() []runtime.Object {
	objects := []runtime.Object{v.Cluster}
	for i := range v.members {
		objects = append(objects, &v.members[i])
	}
	for i := range v.backups {
		objects = append(objects, &v.backups[i])
	}
	return objects
}

// watchStatus draws over the last picture on a terminal. Anywhere else it adds one when more than the time has changed.
// It asks again and again, and so outlasts whatever is being watched for, the API's own outage too.
func (s *session) watchStatus(ctx context.Context, o output, args []string, views []view) error {
	var err error
	for last := ""; ; views, err = s.lookAt(ctx, args) {
		out := screen.Of(s.Out)
		picture := func(now time.Time) string {
			var text strings.Builder
			buffer := out
			if buffer.Writer = &text; err != nil {
				buffer.Line(screen.Bad, "%s", explain(err))
			}
			_ = s.showStatus(buffer, output{}, views, now) // Only a format can fail.
			return text.String()
		}
		switch timeless := picture(time.Time{}); {
		case out.Height > 0 && !o.isAsked():
			lines := strings.Split(picture(time.Now()), "\n")
			fmt.Fprint(out, "\x1b[H", strings.Join(lines[:min(len(lines), out.Height)], "\x1b[K\n"), "\x1b[J")
		case timeless == last:
		case o.isAsked() && err != nil:
			last = timeless
			s.tell("%s", explain(err))
		case o.isAsked():
			last = timeless
			if err := s.showStatus(out, o, views, time.Now()); err != nil {
				return err
			}
		default:
			last = timeless
			fmt.Fprintf(out, "--- %s\n%s", time.Now().Format(time.TimeOnly), picture(time.Now()))
		}
		time.Sleep(watchInterval)
	}
}
