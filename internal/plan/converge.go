package plan

import (
	"reflect"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// child is a pointer to a kind that Ballast makes.
type child[T any] interface {
	Object
	comparable
	DeepCopy() T
}

// converge is the one way in which a child is created or changed. It plans nothing when nothing
// differs. correct copies onto live the fields that are Ballast's; what others added stays.
// It returns the child's subject.
func converge[T child[T]](p *planner, wanted T, correct func(live, wanted T), needs ...string) string {
	var none T
	subject := SubjectOf(wanted)
	live := counterpart(p.Children, wanted)
	if live == none {
		p.do(subject, Create{wanted}, needs...)
		return subject
	}
	if obstacle := p.obstacleTo(live); obstacle != nil {
		p.wait(subject, obstacle)
		return subject
	}

	if render.SiteOf(live) != render.SiteOf(wanted) {
		p.fault(subject, v1alpha1.ReasonNameTaken, "%s is left from a node set of this name that ran elsewhere; remove it, or choose another name", SubjectOf(live))
		return subject
	}
	// The semantic comparison goes through a Secret byte by byte.
	if next := corrected(live, wanted, correct); !reflect.DeepEqual(live, next) && !equality.Semantic.DeepEqual(live, next) {
		p.do(subject, Update{next}, needs...)
	}
	return subject
}

func corrected[T child[T]](live, wanted T, correct func(live, wanted T)) T {
	next := live.DeepCopy()
	correct(next, wanted)
	render.MergeMetadata(next, wanted)
	if metav1.GetControllerOf(live) == nil {
		next.SetOwnerReferences(append(next.GetOwnerReferences(), wanted.GetOwnerReferences()...))
	}
	return next
}

// counterpart returns the child that has wanted's name, or nil. For a copy it looks only in that Site.
func counterpart[T Object](children []Object, wanted T) (none T) {
	if !render.IsCopy(wanted) {
		return Find[T](children, wanted.GetName())
	}
	for _, child := range children {
		if typed, ok := child.(T); ok && child.GetName() == wanted.GetName() && render.SiteOf(child) == render.SiteOf(wanted) {
			return typed
		}
	}
	return none
}

// obstacleTo returns why the Cluster may not use an object that has the name of one of its
// children. One that an earlier Cluster of this name left without an owner is adopted.
func (p *planner) obstacleTo(live Object) *Wait {
	owner := metav1.GetControllerOf(live)
	switch {
	case owner != nil && owner.UID == p.Cluster.UID, owner == nil && render.IsMarkedFor(live, p.Cluster):
		return nil
	case render.IsOwnedByEarlier(live, p.Cluster):
		return progress(v1alpha1.ReasonStarting, "%s of an earlier Cluster of this name is still being removed", SubjectOf(live))
	default:
		return fault(v1alpha1.ReasonNameTaken, "%s exists and is not this Cluster's; remove it, or choose another name", SubjectOf(live))
	}
}

// own returns the child of that name if the Cluster may use it, and otherwise nil.
func own[T child[T]](p *planner, name string) T {
	var none T
	if live := Find[T](p.Children, name); live != none && p.obstacleTo(live) == nil {
		return live
	}
	return none
}
