package plan

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

const dataSubject = "data"

// deletion leaves everything that the Cluster owns at home to the garbage collector. Only Sites and the Delete policy
// have more to do. It needs no definition, pod or Job, none of which may be available by now.
func (p *planner) deletion() {
	if !slices.ContainsFunc(p.Cluster.Finalizers, IsReleased) {
		p.progress("finalizers", v1alpha1.ReasonDeleting, "the Cluster goes once its finalizers %v are removed", p.Cluster.Finalizers)
		return
	}
	if p.isOrphaning() {
		p.do("finalizer", Release{})
		return
	}
	if p.anySite(Site.isUnknown) {
		p.checkSites()
		return
	}
	if p.Cluster.Spec.DeletionPolicy != v1alpha1.DeletionPolicyDelete || !slices.Contains(p.Cluster.Finalizers, v1alpha1.FinalizerDeleteData) {
		if !p.vacate() {
			p.do("finalizer", Release{Vacated: p.usableSites()})
		}
		return
	}
	// A StatefulSet that still ran would make its claims again.
	if isStopping := p.stopMembers(); p.vacate() || isStopping {
		return
	}
	p.do(dataSubject, DeleteData{Sites: p.usableSites()})
	for _, claim := range All[*corev1.PersistentVolumeClaim](p.Children) {
		if render.IsData(claim, p.Cluster) {
			p.progress(dataSubject, v1alpha1.ReasonDeleting, "claim %s is being deleted; it goes once no pod uses it", claim.Name)
		}
	}
	p.do("finalizer", Release{Vacated: p.usableSites()}, dataSubject)
}

// IsReleased reports whether Release removes a finalizer.
func IsReleased(finalizer string) bool {
	return finalizer == v1alpha1.FinalizerDeleteData || finalizer == v1alpha1.FinalizerSites
}

func (p *planner) usableSites() []string {
	return slices.DeleteFunc(render.SitesOf(p.Cluster), func(site string) bool { return !p.site(site).isUsable() })
}

// isOrphaning reports whether the user asked, with --cascade=orphan, for the database to keep running.
// The ServiceAccount tells for a Cluster whose members are all in Sites.
func (p *planner) isOrphaning() bool {
	witnesses := slices.Concat(objects(All[*appsv1.StatefulSet](p.Children)), objects(All[*corev1.ServiceAccount](p.Children)))
	return slices.Contains(p.Cluster.Finalizers, metav1.FinalizerOrphanDependents) || slices.ContainsFunc(witnesses, func(child Object) bool {
		return render.SiteOf(child) == "" && render.IsMarkedFor(child, p.Cluster) && metav1.GetControllerOf(child) == nil && child.GetDeletionTimestamp() == nil
	})
}

// stopMembers reports whether anything is left to stop at home.
func (p *planner) stopMembers() bool {
	before := len(p.plan.Steps)
	for _, set := range All[*appsv1.StatefulSet](p.Children) {
		if metav1.IsControlledBy(set, p.Cluster) {
			if set.DeletionTimestamp == nil {
				p.do(SubjectOf(set), Delete{Object: set})
			}
			p.progress(SubjectOf(set), v1alpha1.ReasonDeleting, "the members are being stopped, and then their volumes are deleted")
		}
	}
	for _, pod := range All[*corev1.Pod](p.Children) {
		if render.IsMember(pod) && render.SiteOf(pod) == "" {
			p.awaitStop(pod, v1alpha1.ReasonDeleting)
		}
	}
	return len(p.plan.Steps) > before
}
