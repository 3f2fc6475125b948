package bench_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"slices"
	"strconv"
	"testing"
	"text/tabwriter"
	"time"
)

var jsonFile = flag.String("json-file", "", "save the table of figures here too")

// figure is one row of the table that ends a run. A missed target fails nothing.
type figure struct {
	Benchmark string  `json:"benchmark"`
	Measure   string  `json:"measure"`
	Value     float64 `json:"value"`
	Unit      string  `json:"unit"`
	// Baseline is from the same run, if there is one.
	Baseline float64 `json:"baseline,omitzero"`
	// Most or Least is the target, if there is one.
	Most  float64 `json:"atMost,omitzero"`
	Least float64 `json:"atLeast,omitzero"`
}

var figures []figure

func TestMain(m *testing.M) {
	status := m.Run()
	if err := publish(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		status = 1
	}
	os.Exit(status)
}

func record(b *testing.B, f figure) {
	b.Helper()
	f.Benchmark = b.Name()
	figures = append(figures, f)
	b.ReportMetric(0, "ns/op")
	fmt.Println(time.Now().Format(time.TimeOnly), f) // The log of a benchmark shows only once it has ended.
}

func (f figure) String() string {
	show := func(value float64) string {
		if value >= 100 {
			return fmt.Sprintf("%.0f %s", value, f.Unit)
		}
		return strconv.FormatFloat(value, 'g', 3, 64) + " " + f.Unit
	}
	baseline, target := "-", "-"
	if f.Baseline != 0 {
		baseline = show(f.Baseline)
	}
	verdict := map[bool]string{true: "\tmet", false: "\tMISSED"}
	if f.Most != 0 {
		target = "at most " + show(f.Most) + verdict[f.Value <= f.Most]
	} else if f.Least != 0 {
		target = "at least " + show(f.Least) + verdict[f.Value >= f.Least]
	}
	return f.Measure + "\t" + show(f.Value) + "\t" + baseline + "\t" + target
}

func publish() error {
	if len(figures) == 0 {
		return nil
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nMEASURE\tBALLAST\tBASELINE\tTARGET\t")
	for _, f := range figures {
		fmt.Fprintln(table, f)
	}
	if err := table.Flush(); err != nil || *jsonFile == "" {
		return err
	}
	content, err := json.MarshalIndent(figures, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(*jsonFile, append(content, '\n'), 0o644)
}

// percentile is in milliseconds.
func percentile(times []time.Duration, percent int) float64 {
	sorted := slices.Sorted(slices.Values(times))
	return sorted[(len(sorted)*percent+99)/100-1].Seconds() * 1000
}

func timed(do func()) time.Duration {
	began := time.Now()
	do()
	return time.Since(began)
}
