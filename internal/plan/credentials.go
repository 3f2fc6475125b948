package plan

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// nudgeInterval is how long a kubelet gets to update a pod's Secrets before it is prodded again.
const nudgeInterval = 5 * time.Second

// credentials is what the members' Secrets are to hold.
type credentials struct {
	system       render.Passwords
	certificates render.Certificates
}

func secretSubject(name string) string { return "Secret " + name }

// secret returns the Cluster's own Secret that name gives, or nil.
func (p *planner) secret(name func(cluster string) string) *corev1.Secret {
	return own[*corev1.Secret](p, name(p.Cluster.Name))
}

// storedDigest is what a member reports once it has the Secrets as they are stored.
func (p *planner) storedDigest() string {
	from := func(secret *corev1.Secret) func(string) string {
		return func(key string) string { return render.ValueOf(secret, key) }
	}
	return wire.ReadMemberSecrets(from(p.secret(render.MemberSecretName)), from(p.secret(render.SystemSecretName))).Digest()
}

// runningMembers returns the pods of every component that have mounted the Secrets.
func (p *planner) runningMembers() []*corev1.Pod {
	return slices.DeleteFunc(All[*corev1.Pod](p.Children), func(pod *corev1.Pod) bool {
		return !render.IsMember(pod) || pod.Status.Phase != corev1.PodRunning || pod.DeletionTimestamp != nil
	})
}

// areSecretsHandedOut reports whether every member that runs says that its engine has the stored Secrets.
func (p *planner) areSecretsHandedOut() bool {
	digest := p.storedDigest()
	return !slices.ContainsFunc(p.runningMembers(), func(pod *corev1.Pod) bool {
		report := p.Members[pod.Name].Report
		return report == nil || report.Secrets != digest || report.Config.RestartDue
	})
}

// handOutSecrets prods the members that are behind. Left alone, a kubelet takes a minute or more to
// update a mounted Secret; any change to the pod has it do so at once.
func (p *planner) handOutSecrets() {
	if p.secret(render.SystemSecretName) == nil || p.secret(render.MemberSecretName) == nil {
		return
	}
	digest := p.storedDigest()
	// Ballast cannot hear a member that has yet to trust a new authority.
	isTrustChanging := render.ValueOf(p.secret(render.AuthoritySecretName), wire.CertFile) != render.ValueOf(p.secret(render.MemberSecretName), wire.CAFile)
	for _, pod := range p.runningMembers() {
		report := p.Members[pod.Name].Report
		if report == nil && (!isTrustChanging || p.NodeOf(pod).Lost) || report != nil && report.Secrets == digest {
			continue
		}
		last, _ := time.Parse(time.RFC3339Nano, pod.Annotations[render.AnnotationNudged]) // Never is long enough ago.
		if p.Now.Sub(last) >= nudgeInterval {
			p.do(SubjectOf(pod), annotate(pod, render.AnnotationNudged, p.Now.UTC().Format(time.RFC3339Nano), "have "+pod.Name+" read its Secrets again"))
		}
		p.recheckAt(p.Now.Add(nudgeInterval))
		p.progress("member "+pod.Name, v1alpha1.ReasonReloading, "%s has yet to take the new passwords or certificates", pod.Name)
	}
}

// refreshMounts prods each member once for each change to the user's Secrets that it mounts.
func (p *planner) refreshMounts() {
	for _, component := range p.blueprint.Components() {
		var versions []string
		for _, name := range render.MountedSecrets(component.Pod) {
			if secret := p.Referenced[name]; secret != nil {
				versions = append(versions, secret.ResourceVersion)
			}
		}
		wanted := strings.Join(versions, ",")
		for _, pod := range p.runningMembers() {
			if wanted != "" && pod.Labels[v1alpha1.LabelComponent] == component.Component && pod.Annotations[render.AnnotationMounted] != wanted {
				p.do(SubjectOf(pod), annotate(pod, render.AnnotationMounted, wanted, "have "+pod.Name+" read its mounted Secrets again"))
			}
		}
	}
}

// SecretsDigest is what a member reports once it has the Secrets that are stored.
func SecretsDigest(snapshot Snapshot) string { return (&planner{Snapshot: snapshot}).storedDigest() }
