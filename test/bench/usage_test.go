package bench_test

import (
	"context"
	"net"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/kubernetes"

	"github.com/ballast-db/ballast/test/faults"
	"github.com/ballast-db/ballast/test/lab"
)

const mebibyte = 1 << 20

// usage is what the kernel says of a process. The sizes are in MiB, and resident counts the program's own file.
type usage struct {
	at                        time.Time
	cpuSeconds                float64
	resident, peak, anonymous float64
}

func usageOf(b *testing.B, pid int) usage {
	b.Helper()
	process, err := procfs.NewProc(pid)
	require.NoError(b, err)
	stat, err := process.Stat()
	require.NoError(b, err)
	status, err := process.NewStatus()
	require.NoError(b, err)
	return usage{
		at: time.Now(), cpuSeconds: stat.CPUTime(),
		resident: float64(status.VmRSS) / mebibyte, peak: float64(status.VmHWM) / mebibyte, anonymous: float64(status.RssAnon) / mebibyte,
	}
}

func (u usage) percentOfCoreSince(before usage) float64 {
	return 100 * (u.cpuSeconds - before.cpuSeconds) / u.at.Sub(before.at).Seconds()
}

func serverUsage(b *testing.B) usage {
	b.Helper()
	return usageOf(b, lab.ServerProcess(b, "ballast-0"))
}

// restartServer gives what is measured next a process with no past.
func restartServer(b *testing.B) {
	faults.System.Run(b, "delete", "pod/ballast-0")
	faults.AwaitBallast(b)
}

func metricsOfServer(b *testing.B) []byte {
	b.Helper()
	config, address := lab.Config(b), net.JoinHostPort(faults.System.Get(b, "pod/ballast-0", "{.status.podIP}"), "8443")
	config.Host, config.CAData = "https://ballast.ballast-system.svc", []byte(faults.System.Secret(b, "ballast-serving-cert")["ca.crt"])
	config.Dial = func(ctx context.Context, network, _ string) (net.Conn, error) {
		return lab.Hub.Dial(ctx, network, address)
	}
	text, err := kubernetes.NewForConfigOrDie(config).RESTClient().Get().AbsPath("/metrics").DoRaw(b.Context())
	require.NoError(b, err)
	return text
}

// scrape reads the server's metrics. The function gives the sum of one's series.
func scrape(b *testing.B) (metric func(name string) float64) {
	b.Helper()
	text := metricsOfServer(b)
	return func(name string) (sum float64) {
		series := regexp.MustCompile(`(?m)^`+name+`(?:\{.*\})? (\S+)$`).FindAllSubmatch(text, -1)
		require.NotEmpty(b, series, name)
		for _, one := range series {
			value, err := strconv.ParseFloat(string(one[1]), 64)
			require.NoError(b, err)
			sum += value
		}
		return sum
	}
}
