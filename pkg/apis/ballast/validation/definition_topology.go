package validation

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ballast-db/ballast/internal/suggest"
	"github.com/ballast-db/ballast/pkg/apis/ballast"
)

func validateTopologies(spec *ballast.ClusterDefinitionSpec, path *field.Path) field.ErrorList {
	if errs := validateCount(len(spec.Topologies), MaxTopologies, path); errs != nil {
		return errs
	}
	var defined []string
	for i := range spec.Components[:min(len(spec.Components), MaxComponents)] {
		defined = append(defined, spec.Components[i].Name)
	}
	var errs field.ErrorList
	names := sets.New[string]()
	for i, topology := range spec.Topologies {
		path := path.Index(i)
		errs = slices.Concat(errs,
			validateLabel(topology.Name, path.Child("name")),
			validateUnique(topology.Name, names, path.Child("name")),
			validateTopologyComponents(topology, defined, path),
		)
	}
	return errs
}

func validateTopologyComponents(topology ballast.Topology, defined []string, path *field.Path) field.ErrorList {
	if errs := validateCount(len(topology.Components), MaxComponents, path.Child("components")); errs != nil {
		return errs
	}
	var errs field.ErrorList
	placed := sets.New[string]()
	for i, component := range topology.Components {
		path := path.Child("components").Index(i)
		if component.Uses == "" {
			errs = append(errs, suggest.OneOf(path.Child("name"), component.Name, defined)...)
		} else {
			errs = slices.Concat(errs, validateLabel(component.Name, path.Child("name")), suggest.OneOf(path.Child("uses"), component.Uses, defined))
		}
		errs = slices.Concat(errs, validateUnique(component.Name, placed, path.Child("name")),
			validateShardRules(component, topology.MainComponent, path.Child("shards")), validateJobs(component, path.Child("jobs")))
	}
	errs = append(errs, suggest.OneOf(path.Child("mainComponent"), topology.MainComponent, sets.List(placed))...)
	for i, component := range topology.Components {
		path, others := path.Child("components").Index(i), sets.List(placed)
		errs = slices.Concat(errs,
			validateOrder(component.StartAfter, others, path.Child("startAfter")),
			validateOrder(component.UpdateAfter, others, path.Child("updateAfter")),
			validateOrder(component.RestartWith, others, path.Child("restartWith")),
		)
	}
	if cycle := findCycle(topology.Components); cycle != nil {
		errs = append(errs, field.Invalid(path.Child("components"), strings.Join(cycle, " after "),
			fmt.Sprintf("the order has a cycle, so none of these could ever go first; it has none there if %s does not come after %s", cycle[len(cycle)-2], cycle[0])))
	}
	return append(errs, validateFirstJobs(topology, path.Child("components"))...)
}

// validateFirstJobs refuses a Job that needs the main component, when that cannot start until the Job is done.
func validateFirstJobs(topology ballast.Topology, path *field.Path) (errs field.ErrorList) {
	awaited := sets.New(topology.MainComponent)
	for range topology.Components {
		for _, component := range topology.Components {
			if awaited.Has(component.Name) {
				awaited.Insert(component.StartAfter[:min(len(component.StartAfter), MaxComponents)]...)
			}
		}
	}
	for i, component := range topology.Components {
		at := slices.IndexFunc(component.Jobs, func(job ballast.LifecycleJob) bool {
			return job.When == ballast.JobAfterFirstStart && slices.ContainsFunc(job.Steps, func(step ballast.JobStep) bool { return len(step.Command) == 0 })
		})
		if at >= 0 && component.Name != topology.MainComponent && awaited.Has(component.Name) {
			errs = append(errs, field.Forbidden(path.Index(i).Child("jobs").Index(at), fmt.Sprintf(
				"its statements need %s, which starts only after this Job; use args, or order the two with updateAfter", topology.MainComponent)))
		}
	}
	return errs
}

func validateShardRules(component ballast.TopologyComponent, main string, path *field.Path) field.ErrorList {
	switch rules := component.Shards; {
	case rules == nil:
		return nil
	case component.Name == main:
		return field.ErrorList{field.Forbidden(path, "applications connect to the main component, so it cannot be sharded")}
	default:
		return slices.Concat(validateRange(rules.Max, 1, MaxShards, path.Child("max")), validateRange(rules.Default, 1, max(rules.Max, 1), path.Child("default")))
	}
}

func validateOrder(names, placed []string, path *field.Path) field.ErrorList {
	if len(names) > MaxComponents {
		return field.ErrorList{field.TooMany(path, len(names), MaxComponents)}
	}
	var errs field.ErrorList
	seen := sets.New[string]()
	for i, name := range names {
		errs = append(errs, suggest.OneOf(path.Index(i), name, placed)...)
		errs = append(errs, validateUnique(name, seen, path.Index(i))...)
	}
	return errs
}

// findCycle returns components that each come after the next, the last being the first again.
func findCycle(components []ballast.TopologyComponent) []string {
	after := map[string][]string{}
	for _, component := range components {
		after[component.Name] = slices.Concat(component.StartAfter, component.UpdateAfter, component.RestartWith)
	}
	acyclic := sets.New[string]()
	var visit func(trail []string, name string) []string
	visit = func(trail []string, name string) []string {
		if start := slices.Index(trail, name); start >= 0 {
			return append(trail[start:], name)
		}
		if acyclic.Has(name) {
			return nil
		}
		for _, next := range after[name] {
			if cycle := visit(append(trail, name), next); cycle != nil {
				return cycle
			}
		}
		acyclic.Insert(name)
		return nil
	}
	for _, component := range components {
		if cycle := visit(nil, component.Name); cycle != nil {
			return cycle
		}
	}
	return nil
}
