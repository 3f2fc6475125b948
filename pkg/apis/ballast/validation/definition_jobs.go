package validation

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ballast-db/ballast/internal/suggest"
	"github.com/ballast-db/ballast/pkg/apis/ballast"
)

var moments = []ballast.JobTrigger{ballast.JobAfterFirstStart, ballast.JobAfterScaleOut, ballast.JobBeforeScaleIn, ballast.JobBeforeShardRemoval}

func validateJobs(component ballast.TopologyComponent, path *field.Path) field.ErrorList {
	if errs := validateAtMost(len(component.Jobs), len(moments), path); errs != nil {
		return errs
	}
	var errs field.ErrorList
	seen := sets.New[ballast.JobTrigger]()
	for i, job := range component.Jobs {
		path := path.Index(i)
		errs = slices.Concat(errs, suggest.OneOf(path.Child("when"), job.When, moments), validateUnique(job.When, seen, path.Child("when")),
			validateCount(len(job.Steps), MaxJobSteps, path.Child("steps")))
		if job.When == ballast.JobBeforeShardRemoval && component.Shards == nil {
			errs = append(errs, field.Invalid(path.Child("when"), job.When, "the component has no shards"))
		}
		for j, step := range job.Steps[:min(len(job.Steps), MaxJobSteps)] {
			errs = append(errs, validateJobStep(step, path.Child("steps").Index(j))...)
		}
	}
	return errs
}

func validateJobStep(step ballast.JobStep, path *field.Path) field.ErrorList {
	errs := slices.Concat(validateAtMost(len(step.Command), MaxCommandItems, path.Child("command")), validatePattern(step.AlreadyDonePattern, path.Child("alreadyDonePattern")))
	if min(len(step.Command), 1)+min(len(step.Statement), 1)+min(len(step.AwaitEmpty), 1) != 1 {
		errs = append(errs, field.Invalid(path, field.OmitValueType{}, "must have just one of command, statement and awaitEmpty"))
	}
	if slices.ContainsFunc(append([]string{step.Statement, step.AwaitEmpty}, step.Command...), func(text string) bool { return len(text) > MaxStatement }) {
		errs = append(errs, field.TooLong(path, "", MaxStatement))
	}
	return errs
}
