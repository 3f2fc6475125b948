package bench_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/test/faults"
	"github.com/ballast-db/ballast/test/lab"
)

// rowsOf100MB take that much on disk, and compress to about a third.
const rowsOf100MB = `insert into filler select n, now(), (select string_agg(md5((n + i)::text || random()), ' ') from generate_series(1, 6) i), repeat('text ', 40)
	from generate_series(1, 220000) n`

// BenchmarkBackup takes turns between Ballast and pg_basebackup with zstd, on one member and one store.
func BenchmarkBackup(b *testing.B) {
	k := lab.NewNamespace(b)
	k.OfferStore(b)
	k.Apply(b, faults.Manifest("postgresql", "replicas: 1, deletionPolicy: Delete"))
	k.AwaitReady(b, "shop")
	client, tools, filled := k.Postgres(b, "shop", "shop"), newPipeline(b, k), 0
	client.Query(b, "create table filler (n int, at timestamptz, noise text, words text)")
	for _, megabytes := range []int{200, 2000} {
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			for ; filled < megabytes; filled += 100 {
				client.Query(b, rowsOf100MB)
			}
			client.Query(b, "vacuum freeze filler")
			k.Run(b, "exec", "shop-0", "-c", "database", "--", "psql", "-h", "/ballast/run/postgresql", "-U", "postgres", "-c", "checkpoint")
			times, peaks := map[string][]time.Duration{}, watchPeaks("backup", "drill")
			for turn := 0; b.Loop(); turn++ {
				name := fmt.Sprint("of-", megabytes, "-", turn)
				syscall.Sync() // Neither side pays for what the other has written.
				status := k.BackUp(b, name, "shop", "drill: true")
				phase, message := k.AwaitDrill(b, name)
				require.Equal(b, "Passed", phase, message)
				times["backup"] = append(times["backup"], status.Duration.Duration)
				times["restore-and-start"] = append(times["restore-and-start"], k.AwaitBackup(b, name).Drill.Duration.Duration)
				for _, key := range tools.bucket.Keys(b, status.Location) {
					tools.bucket.Write(b, key, nil)
				}
				lab.Eventually(b, func(c *assert.CollectT) { assert.Equal(c, "data-shop-0", k.Get(b, "pvc", "{.items[*].metadata.name}")) })
				syscall.Sync()
				times["baseline-backup"] = append(times["baseline-backup"], tools.backUp(b))
				unpacked, started := tools.restore(b)
				times["baseline-unpack"], times["baseline-unpack-and-start"] = append(times["baseline-unpack"], unpacked), append(times["baseline-unpack-and-start"], started)
			}
			b.ReportMetric(0, "ns/op") // It would include the pods' starts.
			for what, all := range times {
				b.Log(what, all)
				b.ReportMetric(slices.Sorted(slices.Values(all))[len(all)/2].Seconds(), what+"-s")
			}
			for command, peak := range peaks() {
				b.ReportMetric(float64(peak>>10), command+"-agent-MiB")
			}
		})
	}
}

// pipeline is the baseline. Only its requests to the store are Go's.
type pipeline struct {
	bucket         lab.Bucket
	key, host      string
	password       string
	postgres, zstd string
}

func newPipeline(b *testing.B, k lab.Kubectl) pipeline {
	return pipeline{
		bucket: k.Bucket(b), key: "baseline/" + k.Namespace, host: k.Get(b, "pod/shop-0", "{.status.podIP}"), password: k.Secret(b, "shop-system")["backup-password"],
		postgres: lab.Do(b, "engine-path", "postgres", k.Get(b, "db/shop", "{.status.version}")), zstd: filepath.Join(lab.InRepository(b, "hack/tools", "backup"), "zstd"),
	}
}

func (p pipeline) backUp(b *testing.B) time.Duration {
	command := lab.Node("node1").Command(b.Context(), "bash", "-o", "pipefail", "-c",
		`"$0/pg_basebackup" -h "$1" -U ballast_backup -D - -Ft -X fetch -c fast --no-manifest | "$2" -q -T2`, p.postgres, p.host, p.zstd)
	command.Env, command.Stderr = append(os.Environ(), "PGPASSWORD="+p.password, "PGSSLMODE=require"), os.Stderr
	compressed, err := command.StdoutPipe()
	require.NoError(b, err)
	began := time.Now()
	require.NoError(b, command.Start())
	_, err = p.bucket.PutObject(b.Context(), p.bucket.Name, p.key, compressed, -1, minio.PutObjectOptions{PartSize: 16 << 20, NumThreads: 4, ConcurrentStreamParts: true})
	require.NoError(b, errors.Join(err, command.Wait()))
	return time.Since(began)
}

// restore returns how long it takes until the files are on disk, and until a server has recovered on them.
func (p pipeline) restore(b *testing.B) (unpacked, started time.Duration) {
	const nobody = 65534
	dir, err := os.MkdirTemp("/var/tmp", "baseline") // The lab's volumes are on that file system.
	require.NoError(b, errors.Join(err, os.Chown(dir, nobody, nobody)))
	defer os.RemoveAll(dir)
	defer p.bucket.Write(b, p.key, nil)
	control := func(args ...string) {
		command := exec.Command(filepath.Join(p.postgres, "pg_ctl"), append([]string{"-D", dir}, args...)...)
		command.Dir, command.SysProcAttr = dir, &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		output, err := command.CombinedOutput()
		require.NoError(b, err, string(output))
	}
	began := time.Now()
	object, err := p.bucket.GetObject(b.Context(), p.bucket.Name, p.key, minio.GetObjectOptions{})
	require.NoError(b, err)
	unpack := exec.Command("bash", "-e", "-o", "pipefail", "-c", `"$0" -qd | tar -x --no-same-owner && sync -f .`, p.zstd)
	unpack.Dir, unpack.Stdin, unpack.Stderr = dir, object, os.Stderr
	require.NoError(b, unpack.Run())
	unpacked = time.Since(began)
	require.NoError(b, exec.Command("chown", "-R", fmt.Sprint(nobody), dir).Run())
	began = time.Now()
	control("-l", "log", "-w", "start", "-o", "-c listen_addresses= -c recovery_init_sync_method=syncfs -k "+dir)
	started = unpacked + time.Since(began)
	control("-m", "immediate", "stop")
	return unpacked, started
}

var peakLine = regexp.MustCompile(`VmHWM:\s+(\d+) kB`)

// watchPeaks follows the most resident memory, in KiB, of any agent that runs one of those commands.
func watchPeaks(commands ...string) (stop func() map[string]int) {
	peaks, done := map[string]int{}, make(chan struct{})
	look := func() {
		files, _ := filepath.Glob("/proc/[0-9]*/cmdline")
		for _, file := range files {
			line, _ := os.ReadFile(file) // A process may end at any time.
			if words := bytes.Split(line, []byte{0}); len(words) > 1 && bytes.HasSuffix(words[0], []byte("ballast-agent")) && slices.Contains(commands, string(words[1])) {
				status, _ := os.ReadFile(filepath.Join(filepath.Dir(file), "status"))
				if match := peakLine.FindSubmatch(status); match != nil {
					peak, _ := strconv.Atoi(string(match[1]))
					peaks[string(words[1])] = max(peaks[string(words[1])], peak)
				}
			}
		}
	}
	var running sync.WaitGroup
	running.Go(func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(250 * time.Millisecond):
				look()
			}
		}
	})
	return func() map[string]int { close(done); running.Wait(); return peaks }
}
