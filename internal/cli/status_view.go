package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/ballast-db/ballast/internal/cli/screen"
	"github.com/ballast-db/ballast/internal/display"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

var (
	phaseStyles  = map[v1alpha1.ClusterPhase]screen.Style{v1alpha1.ClusterRunning: screen.Good, v1alpha1.ClusterDegraded: screen.Bad}
	healthStyles = map[v1alpha1.MemberHealth]screen.Style{
		v1alpha1.MemberHealthy: screen.Good, v1alpha1.MemberFailing: screen.Bad, v1alpha1.MemberUnreachable: screen.Bad,
	}
)

// draw leaves out all that depends on the time if now is zero.
func (v view) draw(out screen.Screen, now time.Time) {
	status := v.Status
	fact := func(label, format string, args ...any) {
		out.Item(screen.Bold, fmt.Sprintf("%-14s", label), fmt.Sprintf(format, args...))
	}
	fmt.Fprintln(out, out.Paint(screen.Bold, v.Namespace+"/"+v.Name), "is", out.Paint(cmp.Or(phaseStyles[status.Phase], screen.Notice), cmp.Or(string(status.Phase), "new")))
	fact("Engine:", "%s %s, %s, %s durability", v.Spec.Definition, cmp.Or(status.Version, string(v.Spec.Version.Version)), v.Spec.Topology, v.Spec.Durability)
	fact("Components:", "%s", v.topology())
	if status.Binding != nil {
		fact("Connect:", "Service %s for writes, %[1]s-read for reads, Secret %s", v.Name, status.Binding.Name)
	}
	for i, line := range v.backupLines(now) {
		fact(map[int]string{0: "Backups:"}[i], "%s", line)
	}
	if len(status.Certificates) > 0 {
		fact("Certificates:", "%s", v.certificates(now))
	}
	if len(v.hidden) > 0 {
		fact("Not shown:", "you may not list %s", strings.Join(v.hidden, " or "))
	}
	if len(v.members) > 0 {
		fmt.Fprintln(out)
		out.Table(v.memberTable())
	}
	if waits := v.waits(); len(waits) > 0 {
		fmt.Fprintln(out)
		out.Line(screen.Bold, "Waiting:")
		drawWaits(out, waits)
	}
}

func drawWaits(out screen.Screen, waits []v1alpha1.Wait) {
	for _, wait := range waits {
		if wait.Fault {
			out.Item(screen.Bad, "  ! ", wait.Reason+": "+wait.Message)
		} else {
			out.Item(screen.Notice, "  * ", wait.Reason+": "+wait.Message)
		}
	}
}

func (v view) topology() string {
	var parts []string
	for _, component := range v.Status.Components {
		members := len(slices.DeleteFunc(slices.Clone(v.members), func(m v1alpha1.Member) bool { return m.Spec.Component != component.Name }))
		parts = append(parts, fmt.Sprintf("%s %d/%d serving", component.Name, component.ReadyReplicas, max(members, int(component.Replicas))))
	}
	return cmp.Or(strings.Join(parts, ", "), "none yet")
}

func (v view) memberTable() screen.Table {
	table := screen.Table{Header: []string{"MEMBER", "ROLE", "HEALTH", "LAG", "NODE", "VERSION", "DISK"}, Yielding: 4}
	for _, member := range v.members {
		status, disk := member.Status, display.Disk(&member)
		if disk != "" {
			disk += " of " + display.DiskSize(&member)
		}
		row := table.Add(member.Name, status.Role, string(status.Health), display.Lag(&member), status.NodeName, status.Version, disk)
		row[2].Style = cmp.Or(healthStyles[status.Health], screen.Notice)
	}
	return table
}

// waits adds to the status's own what does not make a Cluster unready.
func (v view) waits() []v1alpha1.Wait {
	waits := slices.Clone(v.Status.Waits)
	if ready := readiness(v.Cluster); ready.Status == metav1.ConditionUnknown {
		waits = append(waits, v1alpha1.Wait{Reason: "Pending", Message: ready.Message})
	}
	if low := meta.FindStatusCondition(v.Status.Conditions, v1alpha1.ConditionLowDiskSpace); low != nil {
		waits = append(waits, v1alpha1.Wait{Reason: low.Reason, Message: low.Message})
	}
	if kept := meta.FindStatusCondition(v.Status.Conditions, v1alpha1.ConditionBackedUp); kept != nil && kept.Status != metav1.ConditionTrue {
		waits = append(waits, v1alpha1.Wait{Reason: kept.Reason, Message: kept.Message, Fault: kept.Reason != "NoBackupYet"})
	}
	return waits
}

func (v view) backupLines(now time.Time) (lines []string) {
	if policy := v.Spec.Backup; policy == nil {
		lines = append(lines, "not set up")
	} else {
		line := "to store " + policy.Store
		if policy.Schedule != "" {
			line += fmt.Sprintf(", at %q", policy.Schedule)
		}
		if policy.Retention != "" {
			line += ", kept " + policy.Retention
		}
		lines = append(lines, line)
	}
	if kept := v.Status.Backup; kept != nil && kept.RestorableFrom != nil {
		until := "now"
		if kept.RestorableUntil != nil {
			until = kept.RestorableUntil.UTC().Format(time.RFC3339)
		}
		lines = append(lines, "restorable from "+kept.RestorableFrom.UTC().Format(time.RFC3339)+" to "+until)
	}
	if len(v.backups) > 0 {
		lines = append(lines, "the newest is "+describeBackup(&v.backups[len(v.backups)-1], now))
	}
	return lines
}

func describeBackup(backup *v1alpha1.Backup, now time.Time) string {
	status := backup.Status
	text := fmt.Sprintf("%s, %s", backup.Name, cmp.Or(status.Phase, v1alpha1.BackupPending))
	if status.CompletionTime != nil && !now.IsZero() {
		text += " " + duration.HumanDuration(max(now.Sub(status.CompletionTime.Time), 0)) + " ago"
	}
	if status.CopiedBytes > 0 {
		text += ", " + display.Bytes(status.CopiedBytes)
	}
	if status.Phase != v1alpha1.BackupCompleted && status.Message != "" {
		text += ": " + status.Message
	}
	if drill := status.Drill; drill != nil {
		text += strings.TrimSuffix(fmt.Sprintf("; drill %s: %s", drill.Phase, drill.Message), ": ")
	}
	return text
}

func (v view) certificates(now time.Time) string {
	var parts []string
	for _, certificate := range v.Status.Certificates {
		ends := certificate.ExpirationTimestamp.UTC()
		switch left := ends.Sub(now); {
		case now.IsZero():
			parts = append(parts, ends.String())
		case left < 0:
			parts = append(parts, certificate.Name+" EXPIRED on "+ends.Format(time.DateOnly))
		default:
			parts = append(parts, certificate.Name+" "+duration.ShortHumanDuration(left)+" left")
		}
	}
	return strings.Join(parts, ", ")
}
