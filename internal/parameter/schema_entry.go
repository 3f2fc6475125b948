package parameter

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ballast-db/ballast/internal/release"
	"github.com/ballast-db/ballast/internal/suggest"
	"github.com/ballast-db/ballast/pkg/apis/ballast"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/pkg/apis/ballast/validation"
)

var (
	types   = []v1alpha1.ParameterType{v1alpha1.ParameterBoolean, v1alpha1.ParameterInteger, v1alpha1.ParameterReal, v1alpha1.ParameterEnum, v1alpha1.ParameterString}
	changes = []v1alpha1.ParameterChange{v1alpha1.ParameterChangeReload, v1alpha1.ParameterChangeRestart, v1alpha1.ParameterChangeRefused}
)

func checkEntry(schema *v1alpha1.ParameterSchema, entry *v1alpha1.ParameterDefinition, at *field.Path) field.ErrorList {
	errs := slices.Concat(
		validation.ValidateParameterName(entry.Name, at.Child("name")),
		suggest.OneOf(at.Child("type"), entry.Type, types),
		suggest.OneOf(at.Child("change"), entry.Change, changes),
		checkFieldsFitType(entry, at),
		checkNumberFields(schema, entry, at),
		checkEnumFields(entry, at),
		checkSpan(entry, at),
	)
	if entry.Pattern != "" {
		errs = append(errs, checkPattern(entry.Pattern, at.Child("pattern"))...)
	}
	if entry.Change == v1alpha1.ParameterChangeRefused && entry.Reason == "" {
		errs = append(errs, field.Required(at.Child("reason"), "it says why a change is refused"))
	}
	return errs
}

func checkFieldsFitType(entry *v1alpha1.ParameterDefinition, at *field.Path) field.ErrorList {
	var errs field.ErrorList
	onlyFor := func(name string, isSet bool, fitting ...v1alpha1.ParameterType) {
		if isSet && slices.Contains(types, entry.Type) && !slices.Contains(fitting, entry.Type) {
			errs = append(errs, field.Forbidden(at.Child(name), "is only for the types "+suggest.List(fitting)))
		}
	}
	onlyFor("unit", entry.Unit != "", v1alpha1.ParameterInteger, v1alpha1.ParameterReal)
	onlyFor("min", entry.Min != "", v1alpha1.ParameterInteger, v1alpha1.ParameterReal)
	onlyFor("max", entry.Max != "", v1alpha1.ParameterInteger, v1alpha1.ParameterReal)
	onlyFor("values", len(entry.Values) > 0, v1alpha1.ParameterEnum)
	onlyFor("aliases", len(entry.Aliases) > 0, v1alpha1.ParameterEnum)
	onlyFor("pattern", entry.Pattern != "", v1alpha1.ParameterString)
	return errs
}

func checkNumberFields(schema *v1alpha1.ParameterSchema, entry *v1alpha1.ParameterDefinition, at *field.Path) field.ErrorList {
	errs := append(checkBound(entry.Min, at.Child("min")), checkBound(entry.Max, at.Child("max"))...)
	if least, most := bounds(entry); least > most {
		errs = append(errs, field.Invalid(at.Child("max"), entry.Max, "must not be below min"))
	}
	if entry.Unit != "" && len(scaleOf(schema, entry.Unit).units) == 0 {
		errs = append(errs, suggest.NotSupported(at.Child("unit"), entry.Unit, scale{units: schema.Units}.names()))
	}
	return errs
}

func checkBound(bound string, at *field.Path) field.ErrorList {
	if number, err := strconv.ParseFloat(bound, 64); bound != "" && (err != nil || math.IsNaN(number) || math.IsInf(number, 0)) {
		return field.ErrorList{field.Invalid(at, bound, "must be a decimal number, counted in the parameter's unit")}
	}
	return nil
}

func checkEnumFields(entry *v1alpha1.ParameterDefinition, at *field.Path) field.ErrorList {
	const mostChoices = 256
	if entry.Type == v1alpha1.ParameterEnum && len(entry.Values) == 0 {
		return field.ErrorList{field.Required(at.Child("values"), "an Enum needs choices")}
	}
	if count := len(entry.Values) + len(entry.Aliases); count > mostChoices {
		return field.ErrorList{field.TooMany(at.Child("values"), count, mostChoices)}
	}
	var errs field.ErrorList
	for _, alias := range slices.Sorted(maps.Keys(entry.Aliases)) {
		errs = append(errs, suggest.OneOf(at.Child("aliases").Key(alias), entry.Aliases[alias], entry.Values)...)
	}
	return errs
}

func checkSpan(entry *v1alpha1.ParameterDefinition, at *field.Path) field.ErrorList {
	var errs field.ErrorList
	if entry.Since != "" {
		errs = append(errs, validation.ValidateVersion(ballast.Version(entry.Since), at.Child("since"))...)
	}
	if entry.Before != "" {
		errs = append(errs, validation.ValidateVersion(ballast.Version(entry.Before), at.Child("before"))...)
	}
	if errs == nil && entry.Since != "" && entry.Before != "" && release.Compare(entry.Since, entry.Before) >= 0 {
		errs = append(errs, field.Invalid(at.Child("before"), string(entry.Before), "must be later than since"))
	}
	return errs
}
