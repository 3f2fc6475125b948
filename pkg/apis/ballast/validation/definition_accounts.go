package validation

import (
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ballast-db/ballast/internal/statement"
	"github.com/ballast-db/ballast/internal/suggest"
	"github.com/ballast-db/ballast/pkg/apis/ballast"
)

const shortestPassword, longestPassword, longestName = 20, 128, 63

var (
	scopes   = []ballast.AccountScope{ballast.AccountScopePrimary, ballast.AccountScopeEveryMember}
	purposes = []ballast.AccountPurpose{ballast.AccountPurposeAdmin, ballast.AccountPurposeReplication, ballast.AccountPurposeMonitoring, ballast.AccountPurposeBackup}

	areSymbols    = matches(regexp.MustCompile(`^[[:punct:]]{1,32}$`), "must be at most 32 ASCII punctuation marks")
	isNamePattern = matches(regexp.MustCompile(`^[A-Za-z0-9_*-]{1,63}$`), "must be at most 63 letters, digits, '_', '-' and '*'")
)

func validateAccountRules(rules *ballast.AccountRules, path *field.Path) field.ErrorList {
	errs := slices.Concat(
		validateSystemAccounts(rules.System, path.Child("system")),
		validateNamePatterns(rules.ReservedNames, path.Child("reservedNames")),
		validateNamePatterns(rules.ReservedDatabases, path.Child("reservedDatabases")),
		validateStatements(rules.Statements, path.Child("statements")),
		validatePattern(rules.PasswordPolicy.UnusablePattern, path.Child("passwordPolicy", "unusablePattern")),
	)
	if rules.MaxNameLength != 0 {
		errs = append(errs, validateRange(rules.MaxNameLength, 1, longestName, path.Child("maxNameLength"))...)
	}
	if rules.Scope != "" {
		errs = append(errs, suggest.OneOf(path.Child("scope"), rules.Scope, scopes)...)
	}
	if length := rules.PasswordPolicy.Length; length != 0 {
		errs = append(errs, validateRange(length, shortestPassword, longestPassword, path.Child("passwordPolicy", "length"))...)
	}
	if symbols := rules.PasswordPolicy.Symbols; symbols != "" {
		errs = append(errs, validateName(symbols, areSymbols, path.Child("passwordPolicy", "symbols"))...)
	}
	return errs
}

func validateSystemAccounts(accounts []ballast.SystemAccount, path *field.Path) field.ErrorList {
	if errs := validateAtMost(len(accounts), 2*len(purposes), path); errs != nil {
		return errs
	}
	var errs field.ErrorList
	names, seen := sets.New[string](), sets.New[ballast.AccountPurpose]()
	for i, account := range accounts {
		path := path.Index(i)
		errs = slices.Concat(errs,
			validateName(account.Name, isEngineName, path.Child("name")), validateUnique(account.Name, names, path.Child("name")),
			suggest.OneOf(path.Child("purpose"), account.Purpose, purposes), validateUnique(account.Purpose, seen, path.Child("purpose")),
		)
	}
	return errs
}

func validateNamePatterns(patterns []string, path *field.Path) field.ErrorList {
	if errs := validateAtMost(len(patterns), MaxReservedNames, path); errs != nil {
		return errs
	}
	var errs field.ErrorList
	for i, pattern := range patterns {
		errs = append(errs, validateName(pattern, isNamePattern, path.Index(i))...)
	}
	return errs
}

func validateStatements(statements []ballast.Statement, path *field.Path) field.ErrorList {
	if errs := validateAtMost(len(statements), MaxStatements, path); errs != nil {
		return errs
	}
	var errs field.ErrorList
	for i, s := range statements {
		path := path.Index(i)
		unknown := suggest.OneOf(path.Child("step"), statement.Step(s.Step), statement.Steps())
		errs = append(errs, unknown...)
		if s.Since != "" {
			errs = append(errs, ValidateVersion(s.Since, path.Child("since"))...)
		}
		if s.Before != "" {
			errs = append(errs, ValidateVersion(s.Before, path.Child("before"))...)
		}
		switch {
		case s.Template == "":
			errs = append(errs, field.Required(path.Child("template"), ""))
		case len(s.Template) > MaxStatement:
			errs = append(errs, field.TooLong(path.Child("template"), "", MaxStatement))
		case unknown == nil:
			if err := statement.Check(statement.Step(s.Step), s.Template); err != nil {
				errs = append(errs, field.Invalid(path.Child("template"), field.OmitValueType{}, err.Error()))
			}
		}
	}
	return errs
}
