package render

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

var jobNames = map[v1alpha1.JobTrigger]string{
	v1alpha1.JobAfterFirstStart: "init", v1alpha1.JobAfterScaleOut: "scale-out", v1alpha1.JobBeforeScaleIn: "scale-in", v1alpha1.JobBeforeShardRemoval: "drain",
}

// Occasion is one run of a definition's Job.
type Occasion struct {
	Job *v1alpha1.LifecycleJob
	// Members are the pods that it is about, and Seats all that the group has meanwhile.
	Members []string
	Seats   []Seat
	// ID is another for each occasion, and ConfigMap is what the group's members start with.
	ID, ConfigMap string
}

// LifecycleJob carries out an Occasion. Its pod reports as a member does, which is how its progress shows.
func (c Component) LifecycleJob(occasion Occasion, images Images) (*batchv1.Job, error) {
	main := c.blueprint.main
	order := wire.Job{Host: main.Names().WriteService(), Port: int(main.clientPort()), Admin: c.blueprint.admin()}
	var err error
	if order.Steps, err = c.JobSteps(occasion); err != nil {
		return nil, fmt.Errorf("rendering the %s Job of component %s: %w", occasion.Job.When, c.Component, err)
	}
	if HasStatements(occasion.Job) {
		order.Script = main.script()
	}
	pod := c.reportingPod(images, jobResources("1Gi"), "job", "--driver="+main.Definition.Driver)
	pod.Volumes = append(pod.Volumes, configMapVolume(configVolume, occasion.ConfigMap))
	container := &pod.Containers[0]
	container.Env = append(container.Env, jobVariable(order))
	container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: configVolume, MountPath: wire.ConfigDir, ReadOnly: true})
	if order.Script != "" || slices.ContainsFunc(order.Steps, func(step wire.JobStep) bool { return len(step.Args) > 0 }) {
		c.useEngineImage(&pod, images)
	}
	fingerprint := wire.ConfigFiles{occasion.ID: strings.Join(occasion.Members, " ")}.Generation()
	return c.job(c.Names().jobName(jobNames[occasion.Job.When], fingerprint), purposeLifecycle, pod), nil
}

// HasStatements reports whether a Job needs the main component.
func HasStatements(job *v1alpha1.LifecycleJob) bool {
	return slices.ContainsFunc(job.Steps, func(step v1alpha1.JobStep) bool { return len(step.Command) == 0 })
}

// JobSteps fills in the templates of an Occasion's Job.
func (c Component) JobSteps(occasion Occasion) (steps []wire.JobStep, err error) {
	view := c.fullView()
	members := slices.DeleteFunc(c.memberViews(occasion.Seats), func(m memberView) bool { return !slices.Contains(occasion.Members, m.Name) })
	var output meteredOutput
	fill := func(text string) string {
		filled, failure := output.fill("step", text, view)
		err = errors.Join(err, failure)
		return filled
	}
	for _, step := range occasion.Job.Steps {
		batches := [][]memberView{members}
		if step.PerBatch {
			batches = slices.Collect(slices.Chunk(members, int(c.Rules.MultipleOf)))
		}
		for _, view.Members = range batches {
			made := wire.JobStep{Statement: fill(step.Statement), AwaitEmpty: fill(step.AwaitEmpty), AlreadyDone: step.AlreadyDonePattern}
			for _, text := range step.Command {
				if arg := fill(text); arg != "" {
					made.Args = append(made.Args, arg)
				}
			}
			if steps = append(steps, made); err != nil {
				return nil, err
			}
		}
	}
	return steps, nil
}
