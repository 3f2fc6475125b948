package admission_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/internal/catalog/catalogtest"
	"github.com/ballast-db/ballast/pkg/apis/ballast"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

func serverWithUpgrades(t *testing.T, rules v1alpha1.UpgradeRules) server {
	definition := catalogtest.Definition()
	definition.Spec.Upgrades = rules
	return newServer(t, definition, catalogtest.Version("2.1"), catalogtest.Version("2.9"), catalogtest.Version("2.10"), catalogtest.Version("3.0"))
}

func TestChangeOfVersion(t *testing.T) {
	type rules = v1alpha1.UpgradeRules
	for name, tc := range map[string]struct {
		rules rules
		to    string
		want  causes
	}{
		"minor upgrade":      {rules{}, `"2.10"`, nil},
		"major upgrade":      {rules{AllowDowngrade: true, Advice: "dump it"}, "3", causes{"spec.version": "major version cannot be changed, as from 2.9 to 3.0; dump it"}},
		"major of two parts": {rules{MajorParts: 2}, `"2.10"`, causes{"spec.version": "major version"}},
		"downgrade":          {rules{}, `"2.1"`, causes{"spec.version": "downgrade, as from 2.9 to 2.1; create a second Cluster"}},
		"allowed downgrade":  {rules{AllowDowngrade: true}, `"2.1"`, nil},
	} {
		t.Run(name, func(t *testing.T) {
			s := serverWithUpgrades(t, tc.rules)
			old := s.created(t, "version: 2")
			old.Status = ballast.ClusterStatus{ClusterVersion: "engine-2.9", Version: "2.9"}
			requireCauses(t, tc.want, s.update(cluster("shop", "version: "+tc.to), old))
		})
	}
}

func TestAnUnfinishedUpgradeCanBeTakenBack(t *testing.T) {
	s := serverWithUpgrades(t, v1alpha1.UpgradeRules{})
	old := s.created(t, `version: "2.10"`)
	old.Status = ballast.ClusterStatus{ClusterVersion: "engine-2.10", Version: "2.10", Previous: &ballast.Pins{ClusterVersion: "engine-2.9", Version: "2.9"}}
	requireCauses(t, nil, s.update(cluster("shop", `version: "2.9"`), old))
	requireCauses(t, causes{"spec.version": "downgrade"}, s.update(cluster("shop", `version: "2.1"`), old))

	omitted := cluster("shop", "")
	requireCauses(t, nil, s.update(omitted, old))
	assert.EqualValues(t, "2.9", omitted.Spec.Version)

	old.Status.Previous = nil
	requireCauses(t, causes{"spec.version": "downgrade"}, s.update(cluster("shop", `version: "2.9"`), old))
}

func TestParametersThatAreFixedWithTheData(t *testing.T) {
	definition := catalogtest.Definition()
	schema := definition.Spec.Components[0].ParameterSchema
	schema.CaseInsensitiveNames = true
	schema.Parameters = append(schema.Parameters,
		v1alpha1.ParameterDefinition{Name: "page", Type: v1alpha1.ParameterInteger, Change: v1alpha1.ParameterChangeRefused, Reason: "the files have it"})
	s := newServer(t, definition, catalogtest.Version("2.1"))
	for _, tc := range []struct {
		old, updated string
		want         causes
	}{
		{"page: 8, workers: 1", `PAGE: "+8"`, nil},
		{"page: 8", "page: 16", causes{"spec.parameters[page]": `the files have it; keep it at "8"`}},
		{"page: 8", "", causes{"spec.parameters[page]": `keep it at "8"`}},
		{"", "page: 8", causes{"spec.parameters[page]": "leave it out"}},
	} {
		requireCauses(t, tc.want, s.update(cluster("shop", "parameters: {"+tc.updated+"}"), s.created(t, "parameters: {"+tc.old+"}")))
	}
}

func TestAChangeOfUserIsWarnedAbout(t *testing.T) {
	s := newServer(t)
	s.answerWrites(t, nil)
	old := s.created(t, "")
	for context, want := range map[string]string{"{runAsUser: 999}": "", "{fsGroup: 5}": "", "{runAsUser: 5}": "from 999 to 5", "{}": "to the platform's choice"} {
		a := s.update(cluster("shop", "pod: {securityContext: "+context+"}"), old)
		require.NoError(t, a.err)
		assert.Equal(t, want == "", len(a.warnings) == 0, context)
		assert.Contains(t, strings.Join(a.warnings, ""), want)
	}
}
