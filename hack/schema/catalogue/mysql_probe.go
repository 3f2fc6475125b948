package catalogue

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

var mysqlFlag = regexp.MustCompile(`(\w+)=o(?:n|ff)`)

// mysqlPatterns give the forms that cannot be probed.
var mysqlPatterns = map[string]string{
	"collation_server":                `\w+`,
	"default_tmp_storage_engine":      `(?i)InnoDB|MyISAM|MEMORY`,
	"ft_boolean_syntax":               `[[:punct:] ]{14}`,
	"innodb_ft_server_stopword_table": `\w+/\w+`,
	"innodb_ft_user_stopword_table":   `\w+/\w+`,
	"log_error_suppression_list":      commaList(`(MY-)?[0-9]+|ER_\w+`),
	"myisam_recover_options":          `(?i)` + commaList(`OFF|DEFAULT|BACKUP|FORCE|QUICK`),
	"session_track_system_variables":  `\*|` + commaList(`\w+`),
}

func commaList(item string) string { return fmt.Sprintf(`((%s)(,(%[1]s))*)?`, item) }

// describeText finds the words that a variable takes. The server also takes a choice by its number,
// and a set of them by its bits, and names them when it is asked for the value.
func (m mysql) describeText(entry *v1alpha1.ParameterDefinition, value string) error {
	entry.Type, entry.Pattern = v1alpha1.ParameterString, mysqlPatterns[entry.Name]
	flags := mysqlFlag.FindAllStringSubmatch(value, -1)
	switch {
	case entry.Pattern != "" || entry.Change != v1alpha1.ParameterChangeReload:
		return nil
	case strings.HasPrefix(entry.Name, "character_set_"):
		rows, err := m.Query("SELECT character_set_name FROM information_schema.character_sets ORDER BY 1")
		entry.Type, entry.Values = v1alpha1.ParameterEnum, slices.Concat(rows...)
		return err
	case flags != nil:
		var names []string
		for _, flag := range flags {
			names = append(names, flag[1])
		}
		entry.Pattern = `(?i)` + commaList(`default|(`+strings.Join(names, "|")+`)=(on|off|default)`)
		return nil
	}
	switch first, err := m.try(entry.Name, "0"); {
	case err != nil:
	case first == "":
		entry.Pattern = `(?i)` + commaList(strings.Join(m.members(entry.Name), "|"))
	default:
		entry.Type, entry.Values = v1alpha1.ParameterEnum, m.choices(entry.Name)
	}
	_, err := m.try(entry.Name, "DEFAULT")
	return err
}

func (m mysql) choices(name string) []string {
	var choices []string
	for number := 0; ; number++ {
		choice, err := m.try(name, strconv.Itoa(number))
		if err != nil || slices.Contains(choices, choice) {
			return choices
		}
		choices = append(choices, choice)
	}
}

func (m mysql) members(name string) []string {
	var members []string
	for bit := range 63 {
		if set, err := m.try(name, strconv.Itoa(1<<bit)); err == nil && set != "" {
			members = append(members, strings.Split(set, ",")...)
		}
	}
	slices.Sort(members)
	return slices.DeleteFunc(slices.Compact(members), func(member string) bool { return strings.HasPrefix(member, "NOT_USED") })
}

// describeReal lets the server clamp two huge values, since variables_info garbles a real's bounds.
func (m mysql) describeReal(entry *v1alpha1.ParameterDefinition) error {
	const huge = 1e30
	bound := func(probe float64) (string, error) {
		text, err := m.try(entry.Name, fmt.Sprint(probe))
		if err != nil {
			return "", err
		}
		number, err := strconv.ParseFloat(text, 64)
		if err != nil || number == probe {
			return "", err
		}
		return strconv.FormatFloat(number, 'f', -1, 64), nil
	}
	// It stays at its greatest, since innodb_max_dirty_pages_pct bounds the variable that is probed after it.
	least, leastErr := bound(-huge)
	most, mostErr := bound(huge)
	entry.Type, entry.Min, entry.Max = v1alpha1.ParameterReal, least, most
	return errors.Join(leastErr, mostErr)
}

// try returns what the server makes of an SQL literal.
func (m mysql) try(name, literal string) (string, error) {
	if _, err := m.Exec("SET GLOBAL " + name + " = " + literal); err != nil {
		return "", err
	}
	rows, err := m.Query("SELECT @@GLOBAL." + name)
	if err != nil {
		return "", err
	}
	return rows[0][0], nil
}
