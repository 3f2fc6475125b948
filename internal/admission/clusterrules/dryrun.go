package clusterrules

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilvalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/ballast-db/ballast/internal/admission/plugin"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/pkg/apis/ballast/validation"
)

// dryRunTimeout is for all the dry runs of one request.
const dryRunTimeout = 5 * time.Second

var dryRunAll = []string{metav1.DryRunAll}

// dryRun has the host check the pod, Service and network settings that a request changes.
func (r *review) dryRun(ctx context.Context, findings *plugin.Findings, dependencies plugin.Dependencies, cluster, old *ballast.Cluster) {
	if r.blueprint == nil || len(utilvalidation.IsDNS1035Label(cluster.Name)) > 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, dryRunTimeout)
	defer cancel()
	for _, built := range r.blueprint.Components() {
		if i := indexOf(r.components, built.Component); i >= 0 && !isPastLimits(r.components[i]) {
			r.dryRunComponent(ctx, findings, dependencies, built.Shards()[0], r.settingsIn(cluster, built.Component), r.settingsIn(old, built.Component))
		}
	}
	if asked := cluster.Spec.NetworkPolicy; asked != nil && (old == nil || !equality.Semantic.DeepEqual(asked, old.Spec.NetworkPolicy)) {
		r.dryRunPeers(ctx, findings, dependencies, "from", asked.From)
		r.dryRunPeers(ctx, findings, dependencies, "metricsFrom", asked.MetricsFrom)
	}
}

// dryRunPeers tries one list at a time, as the host would not say which of two is at fault.
func (r *review) dryRunPeers(ctx context.Context, findings *plugin.Findings, dependencies plugin.Dependencies, name string, peers []networkingv1.NetworkPolicyPeer) {
	if len(peers) == 0 || len(peers) > validation.MaxPeers {
		return
	}
	policy := r.blueprint.NetworkPolicy(v1alpha1.NetworkPolicy{From: peers}, r.cluster.Namespace)
	policy.Name, policy.GenerateName, policy.OwnerReferences = "", policy.Name+"-", nil
	_, err := dependencies.Host.NetworkingV1().NetworkPolicies(r.cluster.Namespace).Create(ctx, policy, metav1.CreateOptions{DryRun: dryRunAll})
	relay(findings, err, policyFields, specPath.Child("networkPolicy", name))
}

func (r *review) dryRunComponent(ctx context.Context, findings *plugin.Findings, dependencies plugin.Dependencies, built render.Component, now, was ballast.ComponentSettings) {
	host, path := dependencies.Host.CoreV1(), r.components[indexOf(r.components, built.Component)].path
	tryPod := func(findings *plugin.Findings, of render.Component, path *field.Path) {
		_, err := host.PodTemplates(r.cluster.Namespace).Create(ctx, memberTemplate(of, dependencies.Images), metav1.CreateOptions{DryRun: dryRunAll})
		relay(findings, err, podFields, path.Child("pod"))
	}
	if needsDryRun(now.Pod, was.Pod, validation.ValidatePod) {
		tryPod(findings, built, path)
	}
	for j, set := range now.NodeSets {
		if needsDryRun(set.Pod, placementIn(was, set.Name), validation.ValidatePlacement) && len(utilvalidation.IsDNS1035Label(set.Name)) == 0 {
			alone := built
			alone.Pod = v1alpha1.PodSettings{} // Or the component's faults would be found again, under this path.
			var found plugin.Findings
			tryPod(&found, alone.In(set.Name), path.Child("nodeSets").Index(j))
			// A malformed field is so anywhere, but the host's policies are not a Site's.
			if findings.Refuse(found.Errors...); set.Site == "" {
				findings.Warnings = append(findings.Warnings, found.Warnings...)
			}
		}
	}
	if needsDryRun(now.Services.Write, was.Services.Write, validation.ValidateService) {
		relay(findings, r.tryService(ctx, host, built.WriteService(render.Route{})), serviceFields, path.Child("services", "write"))
	}
	if needsDryRun(now.Services.Read, was.Services.Read, validation.ValidateService) {
		relay(findings, r.tryService(ctx, host, built.ReadService()), serviceFields, path.Child("services", "read"))
	}
}

func placementIn(settings ballast.ComponentSettings, nodeSet string) (none ballast.Placement) {
	for _, set := range settings.NodeSets {
		if set.Name == nodeSet {
			return set.Pod
		}
	}
	return none
}

// needsDryRun spares the host what Ballast refuses by itself, which may be past every limit.
func needsDryRun[T ballast.PodSettings | ballast.Placement | ballast.ServiceSettings](now, was T, validate func(*T, *field.Path) field.ErrorList) bool {
	var none T
	return !equality.Semantic.DeepEqual(now, none) && !equality.Semantic.DeepEqual(now, was) && len(validate(&now, specPath)) == 0
}

// memberTemplate is a member's pod as a PodTemplate. Unlike a pod, that needs nothing else to exist
// yet; and unlike the template of a StatefulSet, every release of Kubernetes validates all of it.
func memberTemplate(component render.Component, images render.Images) *corev1.PodTemplate {
	set := component.StatefulSet(1, render.Config{}, images)
	template := set.Spec.Template
	for _, claim := range set.Spec.VolumeClaimTemplates {
		template.Spec.Volumes = append(template.Spec.Volumes, corev1.Volume{Name: claim.Name, VolumeSource: corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: component.Names().Claim(0)},
		}})
	}
	// Without Ballast's own variables, the indexes in the host's answer are the Cluster's.
	template.Spec.Containers[0].Env = component.Pod.Env
	return &corev1.PodTemplate{ObjectMeta: metav1.ObjectMeta{GenerateName: set.Name + "-", Labels: set.Labels}, Template: template}
}

// tryService updates a Service that the Cluster has, since a second one might be over a quota.
func (r *review) tryService(ctx context.Context, host coreclient.CoreV1Interface, wanted *corev1.Service) error {
	services := host.Services(wanted.Namespace)
	live, err := services.Get(ctx, wanted.Name, metav1.GetOptions{})
	if err != nil && !apierrors.IsNotFound(err) {
		return err
	}
	if err == nil && metav1.IsControlledBy(live, r.cluster) {
		render.MergeMetadata(live, render.UsersMetadata(wanted))
		live.ResourceVersion, live.Spec.Type, live.Spec.LoadBalancerSourceRanges = "", wanted.Spec.Type, wanted.Spec.LoadBalancerSourceRanges
		_, err = services.Update(ctx, live, metav1.UpdateOptions{DryRun: dryRunAll})
		return err
	}
	wanted.OwnerReferences = nil // A new Cluster may have no UID yet.
	// The host validates before it looks for the name.
	if _, err = services.Create(ctx, wanted, metav1.CreateOptions{DryRun: dryRunAll}); !apierrors.IsAlreadyExists(err) {
		return err
	}
	return nil
}
