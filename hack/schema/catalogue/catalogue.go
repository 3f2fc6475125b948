// Package catalogue asks real servers which settings they have, and what values those take.
package catalogue

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ballast-db/ballast/hack/schema/scratch"
	"github.com/ballast-db/ballast/internal/parameter"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// Entries are the settings of one release, by name.
type Entries map[string]v1alpha1.ParameterDefinition

// Reader reads the catalogue of one release.
type Reader interface {
	// Read returns the settings that schema does not reserve. It tries no value on those that it does.
	Read(schema *v1alpha1.ParameterSchema) (Entries, error)
	Close()
}

// Engine says how to read an engine's catalogues.
type Engine struct {
	// Open makes a scratch server of a release. After an error there is nothing to close.
	Open func(version string) (Reader, error)
	// seriesNumbers is how many numbers releases with the same settings have in common.
	seriesNumbers int
}

// Engines are keyed by the name of their definition.
var Engines = map[string]Engine{
	"postgresql": {seriesNumbers: 1, Open: func(version string) (Reader, error) {
		server, err := scratch.NewPostgres(version)
		return postgres{server}, err
	}},
	"mysql": {seriesNumbers: 2, Open: func(version string) (Reader, error) {
		server, err := scratch.NewMySQL(version)
		return mysql{server}, err
	}},
	"valkey": {seriesNumbers: 2, Open: func(version string) (Reader, error) {
		server, err := scratch.NewValkey(version)
		return valkey{server}, err
	}},
	"mongodb": {seriesNumbers: 2, Open: func(version string) (Reader, error) {
		server, err := scratch.NewMongoDB(version)
		return mongodb{server}, err
	}},
	"etcd": {seriesNumbers: 2, Open: func(version string) (Reader, error) {
		server, err := scratch.NewEtcd(version)
		return etcd{server}, err
	}},
}

// Series returns the start of version that it shares with the releases that have the same settings.
func (e Engine) Series(version v1alpha1.Version) v1alpha1.Version {
	numbers := strings.Split(string(version), ".")
	return v1alpha1.Version(strings.Join(numbers[:min(e.seriesNumbers, len(numbers))], "."))
}

// errLeftOut marks a setting that is neither listed nor reserved, such as a deprecated one.
var errLeftOut = errors.New("left out")

// collect has describe fill in an entry for each setting that is not reserved. Free text may name a
// file or a host, so it is not offered before somebody has written down its form.
func collect[T any](schema *v1alpha1.ParameterSchema, settings map[string]T, describe func(*v1alpha1.ParameterDefinition, T) error) (Entries, error) {
	entries := Entries{}
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if _, reserved := parameter.Reserved(schema, name); reserved {
			continue
		}
		entry := v1alpha1.ParameterDefinition{Name: name, Change: v1alpha1.ParameterChangeRestart}
		switch err := describe(&entry, settings[name]); {
		case errors.Is(err, errLeftOut):
		case err != nil:
			errs = append(errs, fmt.Errorf("%s: %w", name, err))
		case entry.Type == v1alpha1.ParameterString && entry.Pattern == "":
			errs = append(errs, fmt.Errorf("%s needs a pattern, or a place in the definition's reserved list", name))
		default:
			entries[name] = entry
		}
	}
	return entries, errors.Join(errs...)
}
