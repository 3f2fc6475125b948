package conformance

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/test/clients"
	"github.com/ballast-db/ballast/test/faults"
	"github.com/ballast-db/ballast/test/lab"
)

// Subject is an engine under test. Only Definition and Client are required.
type Subject struct {
	// Definition is the name of the ClusterDefinition. If it has a primary, its Clusters have three members or more by default.
	Definition string
	// Manifests are applied first, and deleted at the end: a ClusterDefinition and its ClusterVersions.
	Manifests string
	Client    clients.Client
	// Version is the Cluster's spec.version. Without it the Cluster names nothing but its definition.
	Version string
	// Spec has further fields of the Cluster, such as its topology, in YAML's flow style.
	Spec string
	// LabBuildsImages is set if the lab has a recipe for the images. Any others need "hack/lab load" first.
	LabBuildsImages bool
	// BacksUp is set if a refusal to back it up is a failure. With HasLog, other tests restore it, and the short pass does not.
	BacksUp, HasLog bool
	// Reload is a parameter that changes in place, and Restart one that needs a restart.
	Reload, Restart Parameter
	Upgrade         Upgrade
	// Scenarios are further steps, about this engine alone.
	Scenarios []Scenario
}

// Scenario is a step of the whole pass, and of the short one if Short is set.
type Scenario struct {
	Name  string
	Short bool
	Run   func(*testing.T, *faults.Rig)
}

// Parameter is a setting, with a value that is not its default.
type Parameter struct {
	Name, Value string
	// Shown is how the engine then reports it. If set, the client is a clients.ParameterReader, and
	// reads it from every member as the definition's administrator.
	Shown string
}

// Upgrade is a minor upgrade.
type Upgrade struct {
	// Older is the manifest of the ClusterVersion to start from.
	Older string
	// To is the full version to end at. It defaults to the one that the rest of the suite runs.
	To string
}

// Install applies the Subject's manifests and loads its images.
func (s Subject) Install(t testing.TB) *v1alpha1.ClusterDefinition {
	t.Helper()
	if s.Manifests != "" {
		offer(t, s.Manifests)
	}
	definition, err := lab.Ballast(t).BallastV1alpha1().ClusterDefinitions().Get(t.Context(), s.Definition, metav1.GetOptions{})
	require.NoError(t, err)
	version := s.Version
	if version == "" {
		version = string(definition.Spec.DefaultVersion.Version)
	}
	s.loadImages(t, version)
	return definition
}

func (s Subject) loadImages(t testing.TB, version string) {
	t.Helper()
	for _, image := range s.images(t, version) {
		if s.LabBuildsImages {
			lab.Do(t, "engine", image)
		}
	}
}

// images are those of every ClusterVersion that a version, such as "17", can mean.
func (s Subject) images(t testing.TB, version string) (images []string) {
	t.Helper()
	offered, err := lab.Ballast(t).BallastV1alpha1().ClusterVersions().List(t.Context(), metav1.ListOptions{})
	require.NoError(t, err)
	for _, candidate := range offered.Items {
		if candidate.Spec.Definition == s.Definition && candidate.DeletionTimestamp == nil && strings.HasPrefix(string(candidate.Spec.Version)+".", version+".") {
			for _, image := range candidate.Spec.Images {
				images = append(images, image.Image)
			}
		}
	}
	return slices.Compact(images)
}

// offer applies manifests for the length of a test, once an earlier run's have gone.
func offer(t testing.TB, manifests string) {
	t.Helper()
	lab.Eventually(t, func(c *assert.CollectT) {
		assert.Empty(c, lab.Kubectl{}.Stdin(manifests).Try("get", "-f", "-", "--ignore-not-found", "-o", "jsonpath={..deletionTimestamp}").Stdout)
	})
	lab.ApplyForTest(t, manifests)
}

// firstVersion returns the first ClusterVersion among manifests.
func firstVersion(t testing.TB, manifests string) v1alpha1.ClusterVersionSpec {
	t.Helper()
	for decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(manifests)); ; {
		var object v1alpha1.ClusterVersion
		err := decoder.Decode(&object)
		require.NotErrorIs(t, err, io.EOF, "the manifests have no ClusterVersion")
		require.NoError(t, err)
		if object.Kind == "ClusterVersion" {
			return object.Spec
		}
	}
}

// versionField is the part of a spec that asks for a version, if there is one.
func versionField(version string) string {
	if version == "" {
		return ""
	}
	return fmt.Sprintf("version: %q", version)
}

// fields are those of a Cluster of that version.
func (s Subject) fields(version string) string {
	return strings.Trim(versionField(version)+", "+s.Spec, ", ")
}
