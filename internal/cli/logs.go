package cli

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/internal/cli/screen"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/pkg/generated/clientset/versioned/scheme"
)

func (s *session) newLogs() *cobra.Command {
	command := &cobra.Command{
		Use: "logs CLUSTER [MEMBER]", Short: "Print the log of the primary, or of another member",
		Args: takes(1, 2), ValidArgsFunction: s.completeArguments(s.clusterNames, s.memberNames),
	}
	var options v1alpha1.ClusterLogOptions
	flags, component := command.Flags(), s.componentFlag(command)
	flags.BoolVarP(&options.Follow, "follow", "f", false, "Go on printing lines as they are written")
	flags.BoolVarP(&options.Previous, "previous", "p", false, "Print the log of the container's last run")
	tail := flags.Int64("tail", -1, "Print only this many lines at the end")
	since := flags.Duration("since", 0, "Print only the lines newer than this, such as 10m")
	sinceTime := flags.Time("since-time", time.Time{}, []string{time.RFC3339}, "Print only the lines after this time")
	isRaw := flags.Bool("raw", false, "Print the lines as they are stored, which is JSON")
	command.MarkFlagsMutuallyExclusive("since", "since-time")
	command.RunE = func(command *cobra.Command, args []string) error {
		options.Member, options.Component = optional(args, 1), *component
		if *tail >= 0 {
			options.TailLines = tail
		}
		if *since != 0 {
			options.SinceSeconds = new(int64(math.Ceil(since.Seconds())))
		}
		if !sinceTime.IsZero() {
			options.SinceTime = &metav1.Time{Time: *sinceTime}
		}
		log, err := s.ballast.RESTClient().Get().Namespace(s.namespace).Resource("clusters").Name(clusterNamed(args[0])).SubResource("log").
			VersionedParams(&options, scheme.ParameterCodec).Stream(command.Context())
		if err != nil {
			return err
		}
		defer log.Close()
		if *isRaw {
			_, err = io.Copy(s.Out, log)
			return err
		}
		out, lines := screen.Of(s.Out), bufio.NewScanner(log)
		for lines.Buffer(nil, math.MaxInt); lines.Scan(); {
			fmt.Fprintln(out, readable(out, lines.Text()))
		}
		return lines.Err()
	}
	return command
}

var levelStyles = map[string]screen.Style{"WARN": screen.Notice, "ERROR": screen.Bad}

// readable gives an engine's line as the engine wrote it, and the agent's with its details after it.
func readable(out screen.Screen, text string) string {
	line, isStructured := wire.ParseLogLine(text)
	if !isStructured || line.Program != "" {
		return screen.Clean(line.Message)
	}
	var details map[string]json.RawMessage
	_ = json.Unmarshal([]byte(text), &details) // It has been read once.
	words := []string{line.Time.UTC().Format("2006-01-02 15:04:05.000"), "ballast:", line.Message}
	for _, key := range slices.Sorted(maps.Keys(details)) {
		if !slices.Contains([]string{"time", "level", "msg", "cluster"}, key) {
			words = append(words, key+"="+string(details[key]))
		}
	}
	return out.Paint(cmp.Or(levelStyles[line.Level], screen.Bold), strings.Join(words, " "))
}
