package catalogue

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	driver "github.com/go-sql-driver/mysql"

	"github.com/ballast-db/ballast/hack/schema/scratch"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

const (
	mysqlVariables = `SELECT variable_name, variable_value, min_value, max_value
		FROM performance_schema.global_variables JOIN performance_schema.variables_info USING (variable_name)`
	mysqlReadOnly   = 1238
	mysqlDeprecated = "1287"
)

var (
	// mysqlOption finds an option in the help, and what it takes: "#", "name", or nothing for a switch.
	mysqlOption = regexp.MustCompile(`(?m)^  (?:-\w, )?--([\w-]+)(?:\[?=(#|name))?`)
	// The server does not say which numbers count bytes, so their names must.
	mysqlBytes  = regexp.MustCompile(`(_size|_packet|_size_max|_log_capacity|_max_ram|_max_mmap|memory_\w*limit|_stack|stack_limit|_cache_limit|_buffer_length|concat_max_len|fsync_threshold|server_memory)$`)
	mysqlCounts = regexp.MustCompile(`^performance_schema_|(history|batch|array|token|pointer|thread_cache|host_cache|change_buffer_max|max_join)_size$`)
)

// mysqlFixed are the variables that the server takes at any start, but that must stay as they were.
var mysqlFixed = map[string]string{
	"lower_case_table_names": "the data dictionary is made for it",
	"innodb_page_size":       "the data files are made of such pages",
}

// mysqlLeast has the lowest values with which a member can still be cloned.
var mysqlLeast = map[string]string{"max_allowed_packet": "2097152"}

type mysql struct{ *scratch.MySQL }

type mysqlVariable struct{ value, min, max, argument string }

// Read lists the global variables that are options as well, so that they can be given at start.
func (m mysql) Read(schema *v1alpha1.ParameterSchema) (Entries, error) {
	help, err := m.Help()
	if err != nil {
		return nil, err
	}
	arguments := map[string]string{}
	for _, match := range mysqlOption.FindAllStringSubmatch(help, -1) {
		arguments[strings.ReplaceAll(match[1], "-", "_")] = match[2]
	}
	rows, err := m.Query(mysqlVariables)
	if err != nil {
		return nil, err
	}
	variables := map[string]mysqlVariable{}
	for _, row := range rows {
		if argument, isOption := arguments[row[0]]; isOption {
			variables[row[0]] = mysqlVariable{value: row[1], min: row[2], max: row[3], argument: argument}
		}
	}
	return collect(schema, variables, m.describe)
}

func (m mysql) describe(entry *v1alpha1.ParameterDefinition, variable mysqlVariable) error {
	name := entry.Name
	warnings, err := m.Exec("SET GLOBAL " + name + " = @@GLOBAL." + name)
	refusal, refused := errors.AsType[*driver.MySQLError](err)
	switch {
	case err != nil && !refused:
		return err
	case slices.Contains(warnings, mysqlDeprecated):
		return errLeftOut
	case mysqlFixed[name] != "":
		entry.Change, entry.Reason = v1alpha1.ParameterChangeRefused, mysqlFixed[name]
	case name == "innodb_commit_concurrency": // A running server cannot turn it on or off.
	case !refused || refusal.Number != mysqlReadOnly:
		entry.Change = v1alpha1.ParameterChangeReload
	}
	return m.describeType(entry, variable)
}

func (m mysql) describeType(entry *v1alpha1.ParameterDefinition, variable mysqlVariable) error {
	switch name := entry.Name; {
	case name == "version": // The option of this name prints it.
		return errLeftOut
	case variable.argument == "":
		entry.Type = v1alpha1.ParameterBoolean
	case variable.argument == "name":
		return m.describeText(entry, variable.value)
	case strings.Contains(variable.value, "."):
		return m.describeReal(entry)
	case name == "innodb_page_size": // Of its range, only the powers of two work.
		entry.Type, entry.Pattern = v1alpha1.ParameterString, `4096|8192|16384|32768|65536|(4|8|16|32|64)[Kk]`
	default:
		entry.Type, entry.Min, entry.Max = v1alpha1.ParameterInteger, cmp.Or(mysqlLeast[name], variable.min), variable.max
		if mysqlBytes.MatchString(name) && !mysqlCounts.MatchString(name) {
			entry.Unit = "bytes"
		}
	}
	return nil
}
