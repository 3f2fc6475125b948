package validation

import (
	"fmt"
	"math"
	"regexp"
	"slices"

	utilvalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ballast-db/ballast/internal/script"
	"github.com/ballast-db/ballast/internal/suggest"
	"github.com/ballast-db/ballast/pkg/apis/ballast"
)

var electors = []ballast.Elector{ballast.ElectorBallast, ballast.ElectorEngine, ballast.ElectorNone}

func validateExec(exec *ballast.ExecDefinition, path *field.Path) field.ErrorList {
	if exec == nil {
		return nil
	}
	errs := suggest.OneOf(path.Child("elector"), exec.Elector, electors)
	path = path.Child("commands")
	if errs = append(errs, validateCount(len(exec.Commands), MaxCommands, path)...); len(errs) > 0 {
		return errs
	}
	elector, counts := script.Elector(exec.Elector), map[script.Step]int{}
	for i, command := range exec.Commands {
		step := script.Step(command.Step)
		errs = slices.Concat(errs, suggest.OneOf(path.Index(i).Child("step"), step, elector.Steps()), validateCommand(command, path.Index(i)))
		if counts[step]++; counts[step] > 1 && (step == script.Start || step == script.Statement) {
			errs = append(errs, field.Duplicate(path.Index(i).Child("step"), step))
		}
	}
	if (counts[script.Backup] == 0) != (counts[script.Restore] == 0) {
		errs = append(errs, field.Required(path, "must have both of the steps Backup and Restore, or neither"))
	}
	for _, step := range elector.Required() {
		if counts[step] == 0 {
			errs = append(errs, field.Required(path, fmt.Sprintf("must have the step %s, as the elector is %s", step, elector)))
		}
	}
	return errs
}

func validateCommand(command ballast.ExecCommand, path *field.Path) field.ErrorList {
	if errs := slices.Concat(validateAtMost(len(command.Command), MaxCommandItems, path.Child("command")), validateAtMost(len(command.Env), MaxCommandItems, path.Child("env"))); errs != nil {
		return errs
	}
	errs := slices.Concat(
		validateCommandForm(command, path),
		validateCommandTemplate(command.Stdin, false, path.Child("stdin")),
		validateCommandTemplate(command.Output, true, path.Child("output")),
		validateCommandTemplate(command.Result, false, path.Child("result")),
		validatePattern(command.AlreadyDonePattern, path.Child("alreadyDonePattern")),
		validatePattern(command.RefusalPattern, path.Child("refusalPattern")),
	)
	for i, text := range command.Command {
		errs = append(errs, validateCommandTemplate(text, true, path.Child("command").Index(i))...)
	}
	for i, variable := range command.Env {
		path := path.Child("env").Index(i)
		errs = slices.Concat(errs, validateName(variable.Name, utilvalidation.IsEnvVarName, path.Child("name")), validateCommandTemplate(variable.Value, false, path.Child("value")))
	}
	return errs
}

var isPagePath = matches(regexp.MustCompile(`^/[A-Za-z0-9/._~=&?-]{0,255}$`), `must be a URL's path, such as "/health"`)

func validateCommandForm(command ballast.ExecCommand, path *field.Path) field.ErrorList {
	switch page := command.HTTPGet; {
	case !slices.Contains([]script.Step{script.Observe, script.Measure}, script.Step(command.Step)) && (page != nil || command.Result != ""):
		return field.ErrorList{field.Forbidden(path, "only the steps Observe and Measure have httpGet or result")}
	case script.Step(command.Step) != script.Backup && command.Output != "":
		return field.ErrorList{field.Forbidden(path.Child("output"), "only the step Backup has it")}
	case !slices.Contains([]script.Step{script.Login, script.Statement}, script.Step(command.Step)) && command.RefusalPattern != "":
		return field.ErrorList{field.Forbidden(path.Child("refusalPattern"), "only the steps Login and Statement have it")}
	case page == nil && len(command.Command) == 0:
		return field.ErrorList{field.Required(path.Child("command"), "")}
	case page == nil:
		return nil
	case len(command.Command)+len(command.Env)+len(command.Stdin)+len(command.AlreadyDonePattern) > 0:
		return field.ErrorList{field.Forbidden(path.Child("httpGet"), "cannot go with command, env, stdin or alreadyDonePattern")}
	default:
		path := path.Child("httpGet")
		return slices.Concat(validateRange(page.Port, 1, math.MaxUint16, path.Child("port")), validateName(page.Path, isPagePath, path.Child("path")))
	}
}

func validateCommandTemplate(text string, isArgument bool, path *field.Path) field.ErrorList {
	if len(text) > MaxStatement {
		return field.ErrorList{field.TooLong(path, "", MaxStatement)}
	}
	if err := script.CheckTemplate(text, isArgument); err != nil {
		return field.ErrorList{field.Invalid(path, field.OmitValueType{}, err.Error())}
	}
	return nil
}

func validatePattern(pattern string, path *field.Path) field.ErrorList {
	if len(pattern) > MaxPattern {
		return field.ErrorList{field.TooLong(path, "", MaxPattern)}
	}
	if _, err := regexp.Compile(pattern); err != nil {
		return field.ErrorList{field.Invalid(path, pattern, err.Error())}
	}
	return nil
}
