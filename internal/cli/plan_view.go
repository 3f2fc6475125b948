package cli

import (
	"cmp"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/internal/cli/screen"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

var stepStyles = map[v1alpha1.PlanAction]screen.Style{
	v1alpha1.PlanRestart: screen.Notice, v1alpha1.PlanSwitchover: screen.Notice, v1alpha1.PlanStop: screen.Notice, v1alpha1.PlanDelete: screen.Bad,
}

// drawPlan begins only changed values with a sign, so that it can be shown as a diff.
func drawPlan(out screen.Screen, plan *v1alpha1.Plan) {
	status, name := plan.Status, plan.Namespace+"/"+plan.Name
	switch {
	case status.New:
		out.Line(screen.Bold, "Cluster %s would be created", name)
	case len(status.Changes) > 0:
		out.Line(screen.Bold, "Cluster %s would change", name)
	default:
		out.Line(screen.Bold, "Cluster %s would keep its spec", name)
	}
	for _, change := range status.Changes {
		if change.From != "" {
			fmt.Fprintln(out, out.Paint(screen.Bad, "- "+change.Path+": "+change.From))
		}
		if change.To != "" {
			fmt.Fprintln(out, out.Paint(screen.Good, "+ "+change.Path+": "+change.To))
		}
	}
	if len(status.Steps) > 0 {
		fmt.Fprintln(out)
	}
	for i, step := range status.Steps {
		out.Item(stepStyles[step.Action], fmt.Sprintf("%3d. ", i+1), step.Description)
	}
	if len(status.Waits) > 0 {
		fmt.Fprintln(out)
		out.Line(screen.Bold, "It would then be left waiting:")
		drawWaits(out, status.Waits)
	}
	if len(status.Changes)+len(status.Steps) > 0 {
		fmt.Fprintln(out)
		drawConsequences(out, status)
	}
}

func drawConsequences(out screen.Screen, status v1alpha1.PlanStatus) {
	var stops []string
	for _, step := range status.Steps {
		if step.Action == v1alpha1.PlanStop {
			stops = append(stops, step.Member)
		}
	}
	out.Item(screen.Bold, "Restarts:    ", cmp.Or(strings.Join(status.Restarts, ", "), "none"))
	if len(stops) > 0 {
		out.Item(screen.Bold, "Stops:       ", strings.Join(stops, ", "))
	}
	out.Item(screen.Bold, "Switchover:  ", map[bool]string{true: "yes", false: "no"}[status.Switchover])
	if len(status.Deletions) == 0 {
		out.Item(screen.Bold, "Deletes:     ", "no data")
	}
	for _, deletion := range status.Deletions {
		out.Item(screen.Bad, "DELETES:     ", deletion)
	}
}

func drawRefusal(out screen.Screen, name string, refusal metav1.Status) {
	out.Line(screen.Bad, "Cluster %s would be refused", name)
	if refusal.Reason != metav1.StatusReasonInvalid || refusal.Details == nil || len(refusal.Details.Causes) == 0 {
		out.Item(screen.Bad, "! ", refusal.Message)
		return
	}
	for _, cause := range refusal.Details.Causes {
		out.Item(screen.Bad, "! ", strings.TrimPrefix(cause.Field+": "+cause.Message, ": "))
	}
}
