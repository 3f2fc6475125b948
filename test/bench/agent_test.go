package bench_test

import (
	"testing"
	"time"

	"github.com/ballast-db/ballast/test/lab"
)

// BenchmarkAgent measures the agents of an idle Cluster, and reports the greatest.
func BenchmarkAgent(b *testing.B) { once(measureAgent)(b) }

func measureAgent(b *testing.B) {
	kubectl := lab.NewNamespace(b)
	kubectl.Apply(b, `{apiVersion: ballast.dev/v1alpha1, kind: Cluster, metadata: {name: shop}, spec: {definition: postgresql, replicas: 3}}`)
	kubectl.AwaitReady(b, "shop")
	time.Sleep(15 * time.Second) // An agent looks less often once nothing has changed for a while.
	before := map[int]usage{}
	for _, pod := range []string{"shop-0", "shop-1", "shop-2"} {
		pid := kubectl.AgentProcess(b, pod)
		before[pid] = usageOf(b, pid)
	}
	time.Sleep(time.Minute)
	var resident, anonymous, cpu float64
	for pid := range before {
		after := usageOf(b, pid)
		resident, anonymous, cpu = max(resident, after.resident), max(anonymous, after.anonymous), max(cpu, after.percentOfCoreSince(before[pid]))
	}
	record(b, figure{Measure: "Agent memory", Value: resident, Most: 25, Unit: "MiB"})
	record(b, figure{Measure: "Agent memory, without its program's pages", Value: anonymous, Unit: "MiB"})
	record(b, figure{Measure: "Agent CPU, idle", Value: cpu, Most: 1, Unit: "% of a core"})
}
