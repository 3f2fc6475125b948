package operations

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/ballast-db/ballast/internal/plan"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast"
)

// Restart records on each pod that it is to be replaced. The controller does the rest.
func (d *Desk) Restart(ctx context.Context, request Request, spec ballast.RestartSpec) (ballast.RestartStatus, error) {
	var status ballast.RestartStatus
	t, groups, err := d.findAll(request, "restart", spec.Component, spec.Member)
	if err != nil {
		return status, err
	}
	var marks []plan.Mark
	for _, group := range groups {
		marks = append(marks, group.Restart(spec.Member, spec.Now)...)
	}
	if len(marks) == 0 {
		return status, t.refuse(errors.New("there is no such pod, or it is stopping already"))
	}
	for _, mark := range marks {
		status.Members = append(status.Members, mark.Pod.Name)
	}
	if opens := plan.WindowOpens(t.cluster.Spec.MaintenanceWindow, time.Now()); !opens.IsZero() && !spec.Now {
		status.NotBefore = &metav1.Time{Time: opens}
	}
	if request.DryRun {
		return status, nil
	}
	t.announce(corev1.EventTypeNormal, "RestartRequested", "a restart of %s", strings.Join(status.Members, ", "))
	for _, mark := range marks {
		if err := d.record(ctx, mark); err != nil {
			return status, fmt.Errorf("failed to %s; those before it do: %w", mark, err)
		}
	}
	return status, nil
}

// record marks a pod whatever else has changed in it.
func (d *Desk) record(ctx context.Context, mark plan.Mark) error {
	mark.Marked.ResourceVersion = ""
	patch, err := mark.Patch()
	if err != nil {
		return err
	}
	host, err := d.hostOf(mark.Pod)
	if err != nil {
		return err
	}
	_, err = host.CoreV1().Pods(mark.Pod.Namespace).
		Patch(ctx, mark.Pod.Name, types.StrategicMergePatchType, patch, metav1.PatchOptions{FieldManager: render.FieldManager})
	return err
}
