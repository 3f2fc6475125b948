package observe

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"

	"github.com/ballast-db/ballast/internal/plan"
	"github.com/ballast-db/ballast/internal/reconcile"
)

const bySubject = "subject"

// failures follows the Events of one reason, for what Kubernetes says there and nowhere else.
type failures struct {
	informer cache.SharedIndexInformer
	matters  func(message string) bool
}

// newPodRefusals knows why a StatefulSet or a Job could not create a pod, such as a quota. Only a
// refusal lasts. Other failures, such as losing a race to create a claim, pass by themselves.
func newPodRefusals(host kubernetes.Interface, namespace string, changed func(metav1.Object), workloads ...cache.Store) (*failures, error) {
	return newFailures(host, namespace, "FailedCreate", changed, workloads, func(message string) bool {
		return strings.Contains(message, "forbidden") || strings.Contains(message, "denied") || strings.Contains(message, "is invalid")
	})
}

// newMountFailures knows why a pod's volumes could not be mounted, such as a missing Secret.
func newMountFailures(host kubernetes.Interface, namespace string, changed func(metav1.Object), pods cache.Store) (*failures, error) {
	return newFailures(host, namespace, "FailedMount", changed, []cache.Store{pods}, func(string) bool { return true })
}

func newFailures(host kubernetes.Interface, namespace, reason string, changed func(metav1.Object), subjects []cache.Store, matters func(string) bool) (*failures, error) {
	informer := coreinformers.NewFilteredEventInformer(host, namespace, 0,
		cache.Indexers{bySubject: indexBy(func(event *corev1.Event) string { return string(event.InvolvedObject.UID) })},
		func(options *metav1.ListOptions) { options.FieldSelector = "reason=" + reason })
	_, err := informer.AddEventHandler(reconcile.OnChange(func(event *corev1.Event) {
		key := cache.NewObjectName(event.InvolvedObject.Namespace, event.InvolvedObject.Name).String()
		for _, store := range subjects {
			if subject, found, err := store.GetByKey(key); found && err == nil {
				changed(subject.(metav1.Object))
			}
		}
	}))
	return &failures{informer: informer, matters: matters}, err
}

// of returns the last message about each of the children that has any.
func (f *failures) of(children []plan.Object) (map[types.UID]string, error) {
	messages := map[types.UID]string{}
	for _, child := range children {
		events, err := indexed[*corev1.Event](f.informer.GetIndexer(), bySubject, string(child.GetUID()))
		if err != nil {
			return nil, err
		}
		events = slices.DeleteFunc(events, func(event *corev1.Event) bool { return !f.matters(event.Message) })
		if len(events) > 0 {
			messages[child.GetUID()] = slices.MaxFunc(events, func(a, b *corev1.Event) int {
				return strings.Compare(a.Name, b.Name) // Names end in the time of creation.
			}).Message
		}
	}
	return messages, nil
}
