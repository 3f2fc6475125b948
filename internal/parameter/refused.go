package parameter

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// CheckChange refuses to add, alter or remove a setting that can be given only when a Cluster is
// created. Another spelling of the same name or value is no change.
func CheckChange(schema *v1alpha1.ParameterSchema, version v1alpha1.Version, updated, old v1alpha1.Parameters, at *field.Path) field.ErrorList {
	if schema == nil {
		return nil
	}
	var errs field.ErrorList
	for i := range schema.Parameters {
		entry := &schema.Parameters[i]
		if entry.Change != v1alpha1.ParameterChangeRefused || !AppliesTo(entry, version) {
			continue
		}
		name, isSet := spelling(schema, updated, entry.Name)
		oldName, wasSet := spelling(schema, old, entry.Name)
		refuse := func(name, cure string) {
			errs = append(errs, field.Forbidden(at.Key(name), fmt.Sprintf("cannot be changed once the Cluster exists: %s; %s", entry.Reason, cure)))
		}
		switch {
		case isSet && !wasSet:
			refuse(name, "leave it out")
		case wasSet && !isSet:
			refuse(oldName, fmt.Sprintf("keep it at %q", old[oldName]))
		case isSet && meaning(schema, entry, updated[name]) != meaning(schema, entry, old[oldName]):
			refuse(name, fmt.Sprintf("keep it at %q", old[oldName]))
		}
	}
	return errs
}

// spelling returns the key under which parameters has a setting.
func spelling(schema *v1alpha1.ParameterSchema, parameters v1alpha1.Parameters, name string) (string, bool) {
	for _, key := range slices.Sorted(maps.Keys(parameters)) {
		if fold(schema, key) == fold(schema, name) {
			return key, true
		}
	}
	return "", false
}

func meaning(schema *v1alpha1.ParameterSchema, entry *v1alpha1.ParameterDefinition, value v1alpha1.ParameterValue) string {
	if parsed, err := Parse(schema, entry, string(value)); err == nil {
		return parsed
	}
	return string(value)
}
