package parameter

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ballast-db/ballast/internal/suggest"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

func checkMemoryDefaults(schema *v1alpha1.ParameterSchema, at *field.Path) field.ErrorList {
	var errs field.ErrorList
	seen := sets.New[string]()
	for i, share := range schema.MemoryDefaults {
		at := at.Index(i)
		if share.Percent < 1 || share.Percent > 100 {
			errs = append(errs, field.Invalid(at.Child("percent"), share.Percent, "must be from 1 to 100"))
		}
		if seen.Has(fold(schema, share.Name)) {
			errs = append(errs, field.Duplicate(at.Child("name"), share.Name))
		} else if problem := whyNotFollowMemory(schema, share.Name); problem != "" {
			errs = append(errs, field.Invalid(at.Child("name"), share.Name, problem))
		}
		seen.Insert(fold(schema, share.Name))
	}
	return errs
}

func whyNotFollowMemory(schema *v1alpha1.ParameterSchema, name string) string {
	checker := newChecker(schema, "")
	entries := checker.entries[fold(schema, name)]
	if len(entries) == 0 {
		return "no entry in parameters has this name" + suggest.DidYouMean(name, checker.names())
	}
	for _, entry := range entries {
		units := scaleOf(schema, entry.Unit).units
		switch {
		case entry.Type != v1alpha1.ParameterInteger:
			return "must name an Integer parameter"
		case entry.Change == v1alpha1.ParameterChangeRefused:
			return "a change to this parameter is refused, so it cannot follow the memory"
		case len(units) > 0 && entry.Unit != units[0].Measure && !slices.ContainsFunc(units, func(unit v1alpha1.Unit) bool { return unit.Factor == 1 }):
			return "the factors of this parameter's units must count bytes: add the unit whose factor is 1"
		}
	}
	return ""
}
