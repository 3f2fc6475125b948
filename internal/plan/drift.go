package plan

import (
	"cmp"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/ballast-db/ballast/internal/render"
)

func correctServiceAccount(live, wanted *corev1.ServiceAccount) {
	live.AutomountServiceAccountToken = wanted.AutomountServiceAccountToken
}

// correctConfigMap has nothing to do: the ConfigMap is immutable, and its name says what it holds.
func correctConfigMap(_, _ *corev1.ConfigMap) {}

func correctSecret(live, wanted *corev1.Secret) {
	if live.Data == nil {
		live.Data = map[string][]byte{}
	}
	maps.Copy(live.Data, wanted.Data)
	delete(live.Annotations, render.AnnotationRotated) // It comes back while there is a schedule.
}

// correctRegister keeps no key that is not wanted, as that would be a removed account's password.
func correctRegister(live, wanted *corev1.Secret) {
	live.Data = nil
	correctSecret(live, wanted)
}

func correctNetworkPolicy(live, wanted *networkingv1.NetworkPolicy) { live.Spec = wanted.Spec }

func correctService(live, wanted *corev1.Service) {
	live.Spec.Type = wanted.Spec.Type
	live.Spec.Selector = wanted.Spec.Selector
	delete(live.Annotations, render.AnnotationClosed) // It comes back while the route is closed.
	live.Spec.SessionAffinity = cmp.Or(wanted.Spec.SessionAffinity, live.Spec.SessionAffinity)
	live.Spec.PublishNotReadyAddresses = wanted.Spec.PublishNotReadyAddresses
	live.Spec.LoadBalancerSourceRanges = wanted.Spec.LoadBalancerSourceRanges
	// A port keeps what others gave it, such as its node port. The host drops that with the type.
	for _, port := range wanted.Spec.Ports {
		at := slices.IndexFunc(live.Spec.Ports, func(p corev1.ServicePort) bool { return p.Name == port.Name })
		if at < 0 {
			live.Spec.Ports = slices.DeleteFunc(live.Spec.Ports, func(p corev1.ServicePort) bool { return p.Port == port.Port })
			live.Spec.Ports = append(live.Spec.Ports, port)
			continue
		}
		kept := &live.Spec.Ports[at]
		kept.Port, kept.TargetPort, kept.Protocol = port.Port, port.TargetPort, port.Protocol
	}
}

func correctStatefulSet(live, wanted *appsv1.StatefulSet) {
	live.Spec.Replicas = wanted.Spec.Replicas
	live.Spec.UpdateStrategy = wanted.Spec.UpdateStrategy
	live.Spec.PersistentVolumeClaimRetentionPolicy = wanted.Spec.PersistentVolumeClaimRetentionPolicy
	// The host fills in defaults, so the templates are never equal. The hash tells when Ballast wants
	// something else, and the comparison when somebody changed a field that Ballast set.
	if live.Annotations[render.AnnotationTemplate] != wanted.Annotations[render.AnnotationTemplate] ||
		!equality.Semantic.DeepDerivative(wanted.Spec.Template, live.Spec.Template) {
		live.Spec.Template.Spec = wanted.Spec.Template.Spec
		render.MergeMetadata(&live.Spec.Template, &wanted.Spec.Template)
	}
}

func correctBudget(live, wanted *policyv1.PodDisruptionBudget) { live.Spec = wanted.Spec }

// correctJob has nothing to do: what a Job runs is fixed, and its name says what that is.
func correctJob(_, _ *batchv1.Job) {}
