package parameter

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// Find returns the entry that describes a setting in that version, or nil. An extension's has none.
func Find(schema *v1alpha1.ParameterSchema, version v1alpha1.Version, name string) *v1alpha1.ParameterDefinition {
	if schema == nil {
		return nil
	}
	name = fold(schema, name)
	for i := range schema.Parameters {
		if entry := &schema.Parameters[i]; len(entry.Name) == len(name) && fold(schema, entry.Name) == name && AppliesTo(entry, version) {
			return entry
		}
	}
	return nil
}

// ReadAtStart returns those of parameters that the schema says a running engine cannot take.
func ReadAtStart(schema *v1alpha1.ParameterSchema, version v1alpha1.Version, parameters v1alpha1.Parameters) v1alpha1.Parameters {
	kept := maps.Clone(parameters)
	maps.DeleteFunc(kept, func(name string, _ v1alpha1.ParameterValue) bool {
		entry := Find(schema, version, name)
		return entry == nil || entry.Change == v1alpha1.ParameterChangeReload
	})
	return kept
}

// WithMemoryDefaults adds to parameters the settings that follow a member's memory, given in bytes.
func WithMemoryDefaults(schema *v1alpha1.ParameterSchema, version v1alpha1.Version, parameters v1alpha1.Parameters, memory int64) v1alpha1.Parameters {
	if schema == nil || memory <= 0 {
		return parameters
	}
	all := v1alpha1.Parameters{}
	maps.Copy(all, parameters)
	given := slices.Collect(maps.Keys(parameters))
	for _, share := range schema.MemoryDefaults {
		entry := Find(schema, version, share.Name)
		if entry == nil || slices.ContainsFunc(given, func(name string) bool { return fold(schema, name) == fold(schema, share.Name) }) {
			continue
		}
		count := math.Floor(float64(memory) * float64(share.Percent) / 100 / max(scaleOf(schema, entry.Unit).base, 1))
		if least, err := strconv.ParseFloat(entry.Min, 64); err == nil {
			count = max(count, least)
		}
		if most, err := strconv.ParseFloat(entry.Max, 64); err == nil {
			count = min(count, most)
		}
		all[entry.Name] = v1alpha1.ParameterValue(strconv.FormatFloat(count, 'f', 0, 64))
	}
	return all
}
