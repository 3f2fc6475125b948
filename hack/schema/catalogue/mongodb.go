package catalogue

import (
	"fmt"
	"math"
	"regexp"
	"strconv"

	"github.com/ballast-db/ballast/hack/schema/scratch"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

var (
	// mongoPrivate matches what is for MongoDB's own developers, and one name that ends in a stray colon.
	mongoPrivate = regexp.MustCompile(`^(internal|featureFlag|failpoint|test|unsupported)|Test|:$`)
	mongoBound   = regexp.MustCompile(`is not (greater|less) than (or equal to )?(-?[0-9.]+(?:e[-+]?[0-9]+)?)`)
)

// mongoPatterns stand in for enums too, since the server minds the case of a choice.
var mongoPatterns = map[string]string{
	"initialSyncSourceReadPreference":             `(primary|primaryPreferred|secondary|secondaryPreferred|nearest)?`,
	"planCacheSize":                               `[0-9]+(\.[0-9]+)?(%|MB|GB)`,
	"storageEngineConcurrencyAdjustmentAlgorithm": `throughputProbing|fixedConcurrentTransactions`,
}

type mongodb struct{ *scratch.MongoDB }

// Read lists the scalar server parameters that can be given at start.
func (m mongodb) Read(schema *v1alpha1.ParameterSchema) (Entries, error) {
	parameters, err := m.Parameters()
	if err != nil {
		return nil, err
	}
	return collect(schema, parameters, m.describe)
}

func (m mongodb) describe(entry *v1alpha1.ParameterDefinition, parameter scratch.MongoParameter) error {
	if !parameter.AtStartup || mongoPrivate.MatchString(entry.Name) {
		return errLeftOut
	}
	var probes []any
	switch parameter.Value.(type) {
	case bool:
		entry.Type = v1alpha1.ParameterBoolean
	case int32:
		entry.Type, probes = v1alpha1.ParameterInteger, []any{math.MinInt32, math.MaxInt32}
	case int64:
		entry.Type, probes = v1alpha1.ParameterInteger, []any{math.MinInt32, math.MaxInt64}
	case float64:
		entry.Type, probes = v1alpha1.ParameterReal, []any{-math.MaxFloat32, math.MaxFloat32}
	case string:
		entry.Type, entry.Pattern = v1alpha1.ParameterString, mongoPatterns[entry.Name]
	default:
		return errLeftOut
	}
	// One that refuses even the value that it has could not be put back without a restart.
	if live := parameter.AtRuntime && m.SetTyped(entry.Name, parameter.Value) == nil; !live {
		return nil
	}
	entry.Change = v1alpha1.ParameterChangeReload
	for _, probe := range probes {
		if refusal := m.SetTyped(entry.Name, probe); refusal != nil {
			noteMongoBound(entry, refusal.Error())
		}
		// Some keep even a value that they have refused.
		if err := m.SetTyped(entry.Name, parameter.Value); err != nil {
			return fmt.Errorf("after trying %v: %w", probe, err)
		}
	}
	return nil
}

// noteMongoBound keeps the bound that a refusal names, if it names one.
func noteMongoBound(entry *v1alpha1.ParameterDefinition, refusal string) {
	match := mongoBound.FindStringSubmatch(refusal)
	if match == nil {
		return
	}
	bound, step := &entry.Min, int64(1)
	if match[1] == "less" {
		bound, step = &entry.Max, -1
	}
	*bound = match[3]
	if whole, err := strconv.ParseInt(match[3], 10, 64); err == nil && match[2] == "" && entry.Type == v1alpha1.ParameterInteger {
		*bound = strconv.FormatInt(whole+step, 10)
	}
}
