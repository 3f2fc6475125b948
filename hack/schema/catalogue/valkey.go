package catalogue

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/ballast-db/ballast/hack/schema/scratch"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

const (
	valkeySize        = `[0-9]+([kmg]?b?)`
	valkeyBufferLimit = `(normal|replica|slave|pubsub) ` + valkeySize + ` ` + valkeySize + ` [0-9]+`
	valkeyPercentile  = `(100|[0-9]{1,2}(\.[0-9]+)?)`
)

var valkeyRange = regexp.MustCompile(`must be between (-?[0-9]+) and (-?[0-9]+) inclusive`)

// valkeyPatterns give the forms that the server's complaints do not.
var valkeyPatterns = map[string]string{
	"availability-zone":                 `[\w.-]*`,
	"client-output-buffer-limit":        `(?i)` + valkeyBufferLimit + `( ` + valkeyBufferLimit + `)*`,
	"hash-seed":                         `[[:graph:]]{0,256}`,
	"ignore-warnings":                   `[\w -]*`,
	"latency-tracking-info-percentiles": `(` + valkeyPercentile + `( ` + valkeyPercentile + `)*)?`,
	"maxmemory-clients":                 `(?i)` + valkeySize + `|(100|[0-9]{1,2})%`,
	"notify-keyspace-events":            `[Ag$lshzxeKEtmdn]*`,
	"save":                              `([1-9][0-9]* [0-9]+( [1-9][0-9]* [0-9]+)*)?`,
}

type valkey struct{ *scratch.Valkey }

// Read learns each setting's type and range from what the server says against wrong values.
func (v valkey) Read(schema *v1alpha1.ParameterSchema) (Entries, error) {
	values, err := v.Values()
	if err != nil {
		return nil, err
	}
	return collect(schema, values, v.describe)
}

func (v valkey) describe(entry *v1alpha1.ParameterDefinition, value string) error {
	if err := v.Set(entry.Name, value); err == nil {
		entry.Change = v1alpha1.ParameterChangeReload
	} else if !strings.Contains(err.Error(), "immutable") {
		return err
	}
	complaint := v.Complaint(entry.Name, "?")
	_, choices, isEnum := strings.Cut(complaint, "one of the following: ")
	switch {
	case isEnum:
		entry.Type, entry.Values = v1alpha1.ParameterEnum, strings.Split(choices, ", ")
	case strings.Contains(complaint, "'yes' or 'no'"):
		entry.Type = v1alpha1.ParameterBoolean
	case strings.Contains(complaint, "into an integer"):
		entry.Type = v1alpha1.ParameterInteger
		v.probeRange(entry, strconv.Itoa(math.MinInt64), "-1")
	case strings.Contains(complaint, "a memory value"):
		entry.Type, entry.Unit, entry.Min = v1alpha1.ParameterInteger, "b", "0" // A size has no sign.
		v.probeRange(entry, strconv.FormatUint(math.MaxUint64, 10), "0")
	default:
		entry.Type, entry.Pattern = v1alpha1.ParameterString, valkeyPatterns[entry.Name]
	}
	return nil
}

func (v valkey) probeRange(entry *v1alpha1.ParameterDefinition, probes ...string) {
	for _, probe := range probes {
		if match := valkeyRange.FindStringSubmatch(v.Complaint(entry.Name, probe)); match != nil {
			entry.Min, entry.Max = match[1], match[2]
			return
		}
	}
}
