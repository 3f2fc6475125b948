package lab

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

type process struct{ id, parent, started int }

// EngineProcess returns the id, on this machine, of a member's engine: the oldest child of its agent.
// It asks the kernel, because an image need have no shell.
func (k Kubectl) EngineProcess(t testing.TB, pod string) int {
	t.Helper()
	processes := k.processesIn(t, pod, "database")
	engine := slices.IndexFunc(processes, func(p process) bool { return p.parent == processes[0].id })
	require.Positive(t, engine, "the agent of %s runs no engine", pod)
	return processes[engine].id
}

// AgentProcess is EngineProcess for the agent.
func (k Kubectl) AgentProcess(t testing.TB, pod string) int {
	t.Helper()
	return k.processesIn(t, pod, "database")[0].id
}

// ServerProcess is EngineProcess for one of Ballast's own pods.
func ServerProcess(t testing.TB, pod string) int {
	t.Helper()
	return Kubectl{Namespace: "ballast-system"}.processesIn(t, pod, "ballast")[0].id
}

func (k Kubectl) processesIn(t testing.TB, pod, name string) []process {
	t.Helper()
	_, container, _ := strings.Cut(k.Get(t, "pod/"+pod, `{.status.containerStatuses[?(@.name=="`+name+`")].containerID}`), "://")
	require.NotEmpty(t, container, "%s has no container", pod)
	processes := processesOf(container)
	require.NotEmpty(t, processes, "%s has no process", pod)
	return processes
}

// processesOf returns a container's processes, the oldest first.
func processesOf(container string) (processes []process) {
	directories, _ := filepath.Glob("/proc/[0-9]*")
	for _, directory := range directories {
		// A process that has ended meanwhile reads as empty.
		cgroups, _ := os.ReadFile(filepath.Join(directory, "cgroup"))
		stat, _ := os.ReadFile(filepath.Join(directory, "stat"))
		if len(stat) == 0 || !strings.Contains(string(cgroups), container) {
			continue
		}
		// The program's name may hold anything. After it come the fields of proc_pid_stat(5), from the third.
		fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
		var p process
		p.id, _ = strconv.Atoi(filepath.Base(directory))
		p.parent, _ = strconv.Atoi(fields[4-3])
		p.started, _ = strconv.Atoi(fields[22-3])
		processes = append(processes, p)
	}
	slices.SortFunc(processes, func(a, b process) int { return cmp.Or(a.started-b.started, a.id-b.id) })
	return processes
}
