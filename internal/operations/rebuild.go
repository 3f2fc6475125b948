package operations

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast"
)

// Rebuild records that a member's volume is to be replaced. The controller does the rest.
func (d *Desk) Rebuild(ctx context.Context, request Request, spec ballast.RebuildSpec) (ballast.RebuildStatus, error) {
	t, err := d.find(request, "rebuild of "+spec.Member, "", spec.Member)
	if err != nil {
		return ballast.RebuildStatus{}, err
	}
	claim, err := t.group.Rebuild(spec.Member)
	if err != nil {
		return ballast.RebuildStatus{}, t.refuse(err)
	}
	host, err := d.hostOf(claim)
	if err != nil {
		return ballast.RebuildStatus{}, err
	}
	if !request.DryRun {
		_, err = host.CoreV1().PersistentVolumeClaims(claim.Namespace).Update(ctx, claim, metav1.UpdateOptions{FieldManager: render.FieldManager})
		if err != nil {
			return ballast.RebuildStatus{}, err
		}
		t.announce(corev1.EventTypeNormal, "RebuildRequested", "a rebuild of %s, which deletes claim %s", spec.Member, claim.Name)
	}
	return ballast.RebuildStatus{ClaimName: claim.Name}, nil
}
