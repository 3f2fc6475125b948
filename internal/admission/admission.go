// Package admission gathers Ballast's admission plugins, which hold the rules that need other objects.
package admission

import (
	"io"

	"k8s.io/apiserver/pkg/admission"

	"github.com/ballast-db/ballast/internal/admission/backuprules"
	"github.com/ballast-db/ballast/internal/admission/clusterdefaults"
	"github.com/ballast-db/ballast/internal/admission/clusterrules"
	"github.com/ballast-db/ballast/internal/admission/definitionrules"
	"github.com/ballast-db/ballast/internal/admission/plugin"
	"github.com/ballast-db/ballast/internal/admission/protect"
	"github.com/ballast-db/ballast/internal/admission/references"
	"github.com/ballast-db/ballast/internal/admission/siterules"
	"github.com/ballast-db/ballast/internal/admission/versionrules"
	"github.com/ballast-db/ballast/internal/catalog"
)

// Dependencies are what the plugins read.
type Dependencies = plugin.Dependencies

// ScaleRules applies a Cluster's rules on the scale subresource, where plugins see only a Scale.
type ScaleRules = clusterrules.ScaleRules

// Register makes every plugin known by its name.
func Register(plugins *admission.Plugins) {
	for name, build := range map[string]func() admission.Interface{
		backuprules.Name:     backuprules.New,
		clusterdefaults.Name: clusterdefaults.New,
		clusterrules.Name:    clusterrules.New,
		definitionrules.Name: definitionrules.New,
		versionrules.Name:    versionrules.New,
		protect.Name:         protect.New,
		references.Name:      references.New,
		siterules.Name:       siterules.New,
	} {
		plugins.Register(name, func(io.Reader) (admission.Interface, error) { return build(), nil })
	}
}

// MutatingPlugins go before the host's mutating policies and webhooks, which then see the defaults.
func MutatingPlugins() []string { return []string{clusterdefaults.Name} }

// ValidatingPlugins go after every plugin that mutates, and before the host's validating ones.
func ValidatingPlugins() []string {
	return []string{references.Name, clusterrules.Name, definitionrules.Name, versionrules.Name, backuprules.Name, siterules.Name, protect.Name}
}

// NewInitializer hands dependencies to the plugins.
func NewInitializer(dependencies Dependencies) admission.PluginInitializer { return dependencies }

// NewScaleRules returns the rules for the scale subresource.
func NewScaleRules(catalog *catalog.Catalog) *ScaleRules { return clusterrules.NewScaleRules(catalog) }
