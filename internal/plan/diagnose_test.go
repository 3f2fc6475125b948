package plan

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

func TestALastLineIsQuotedOnlyWhereItIsTheCause(t *testing.T) {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "shop-0"}, Spec: corev1.PodSpec{NodeName: "node1"}}
	for reason, want := range map[string]string{
		"Error":                  "exited with status 255: the last line",
		"OOMKilled":              "ran out of memory; give it more in resources",
		"Unknown":                "was lost, as when node node1 restarts",
		"ContainerStatusUnknown": "was lost, as when node node1 restarts",
	} {
		exit := &corev1.ContainerStateTerminated{ExitCode: 255, Reason: reason, Message: "a line\nthe last line\n"}
		wait := containerFault(pod, corev1.ContainerStatus{Name: "database", State: corev1.ContainerState{Terminated: exit}})
		assert.Equal(t, fault(v1alpha1.ReasonContainerFailing, "container database of pod shop-0 %s", want), wait, reason)
	}
	job := corev1.ContainerStatus{Name: render.JobContainer, State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 137, Reason: "OOMKilled"}}}
	assert.NotContains(t, containerFault(pod, job).Message, "resources")
}

func TestAHostThatHasYetToLearnTheKindIsNoFault(t *testing.T) {
	next := Make(newWorld(t, 3).snapshot())
	refused := func(why string) Failure {
		return Failure{Action: Create{Object: &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: "shop"}}}, Err: errors.New(why)}
	}
	early := refused("cannot set blockOwnerDeletion in this case because cannot find RESTMapping for APIVersion ballast.dev/v1alpha1 Kind Cluster")

	status := next.Status([]Failure{early, early}, metav1.Now())
	assert.EqualValues(t, "Creating", status.Phase)
	assert.Contains(t, status.Waits[0].Message, "yet to learn Ballast's kinds")

	status = next.Status([]Failure{early, refused("exceeded quota")}, metav1.Now())
	assert.EqualValues(t, "Degraded", status.Phase)
	assert.Equal(t, v1alpha1.ReasonStepFailed, status.Waits[0].Reason)
}
