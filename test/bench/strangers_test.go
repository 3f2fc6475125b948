package bench_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/test/lab"
)

// BenchmarkStrangers adds 1,000 Secrets of 100 KiB and 5,000 pods that are none of Ballast's business.
func BenchmarkStrangers(b *testing.B) { once(measureStrangers)(b) }

func measureStrangers(b *testing.B) {
	restartServer(b)
	time.Sleep(30 * time.Second)
	before := serverUsage(b)

	core, ctx := lab.Host(b).CoreV1(), b.Context()
	namespace, err := core.Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "strangers-"}}, metav1.CreateOptions{})
	require.NoError(b, err)
	kubectl := lab.Kubectl{Namespace: namespace.Name}
	b.Cleanup(func() { kubectl.Run(b, "delete", "namespace", namespace.Name) })
	kubectl.Await(b, "serviceaccount/default", "{.metadata.name}", "default")
	for i := range 5000 {
		meta := metav1.ObjectMeta{Name: fmt.Sprint("stranger-", i)}
		_, err := core.Pods(namespace.Name).Create(ctx, &corev1.Pod{
			ObjectMeta: meta, Spec: corev1.PodSpec{SchedulerName: "nobody", Containers: []corev1.Container{{Name: "app", Image: "none"}}},
		}, metav1.CreateOptions{})
		require.NoError(b, err)
		if i < 1000 {
			_, err = core.Secrets(namespace.Name).Create(ctx, &corev1.Secret{ObjectMeta: meta, Data: map[string][]byte{"blob": make([]byte, 100<<10)}}, metav1.CreateOptions{})
			require.NoError(b, err)
		}
	}
	after := serverUsage(b)
	record(b, figure{Measure: "Server memory beside strangers", Value: after.resident, Baseline: before.resident, Most: 1.05 * before.resident, Unit: "MiB"})
	require.Less(b, after.anonymous, before.anonymous+15, "the pods alone would take more MiB than that")
}
