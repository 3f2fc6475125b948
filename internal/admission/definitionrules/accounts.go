package definitionrules

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/statement"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// checkAccounts refuses rules by which no Cluster could get its accounts.
func checkAccounts(spec *v1alpha1.ClusterDefinitionSpec) field.ErrorList {
	rules, path := spec.Accounts, specPath.Child("accounts")
	if len(rules.Statements)+len(rules.System) == 0 {
		return nil
	}
	needed := statement.Essential()
	var errs field.ErrorList
	for i, account := range rules.System {
		if grant := render.SystemGrantOf(account.Purpose); grant != "" {
			needed = append(needed, grant)
		}
		if account.Name == spec.Binding.Username {
			errs = append(errs, field.Invalid(path.Child("system").Index(i).Child("name"), account.Name, "is the application's account"))
		}
	}
	for _, step := range needed {
		if !slices.ContainsFunc(rules.Statements, func(s v1alpha1.Statement) bool { return s.Step == string(step) }) {
			errs = append(errs, field.Required(path.Child("statements"), "must have the step "+string(step)))
		}
	}
	for _, topology := range spec.Topologies {
		if main := mainOf(spec, &topology); main != nil {
			if missing := checkDriverAccounts(rules.System, main.Driver, path.Child("system")); missing != nil {
				return append(errs, missing...)
			}
		}
	}
	return errs
}

func checkDriverAccounts(listed []v1alpha1.SystemAccount, driver string, path *field.Path) field.ErrorList {
	var errs field.ErrorList
	for _, made := range render.DriverAccounts(driver) {
		switch {
		case made.Name == "" && !slices.ContainsFunc(listed, func(account v1alpha1.SystemAccount) bool { return account.Purpose == made.Purpose }):
			errs = append(errs, field.Required(path, fmt.Sprintf("must list an account whose purpose is %s", made.Purpose)))
		case made.Name == "" || slices.Contains(listed, made):
		case made.FixedPassword:
			errs = append(errs, field.Required(path, fmt.Sprintf("must list {name: %s, purpose: %s, fixedPassword: true}, which the driver %s makes", made.Name, made.Purpose, driver)))
		default:
			errs = append(errs, field.Required(path, fmt.Sprintf("must list {name: %s, purpose: %s}, which the driver %s makes", made.Name, made.Purpose, driver)))
		}
	}
	return errs
}

func mainOf(spec *v1alpha1.ClusterDefinitionSpec, topology *v1alpha1.Topology) *v1alpha1.ComponentDefinition {
	if placed := topology.Component(topology.MainComponent); placed != nil {
		return spec.Component(placed.Used())
	}
	return nil
}
