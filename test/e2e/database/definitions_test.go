package database_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/test/lab"
)

const image16 = "docker.io/library/postgres:16.14"

// define makes a changed copy of the shipped definition, and a version 16 of it with that image.
// Both have the namespace's name.
func (d *database) define(t *testing.T, image string, change func(*v1alpha1.ClusterDefinitionSpec)) string {
	api, meta := lab.Ballast(t).BallastV1alpha1(), metav1.ObjectMeta{Name: d.Namespace}
	shipped, err := api.ClusterDefinitions().Get(t.Context(), "postgresql", metav1.GetOptions{})
	require.NoError(t, err)
	definition := &v1alpha1.ClusterDefinition{ObjectMeta: meta, Spec: shipped.Spec}
	definition.Spec.DefaultVersion.Version = "16"
	change(&definition.Spec)
	version := &v1alpha1.ClusterVersion{ObjectMeta: meta, Spec: v1alpha1.ClusterVersionSpec{Definition: meta.Name, Version: "16.14"}}
	for _, component := range definition.Spec.Components {
		version.Spec.Images = append(version.Spec.Images, v1alpha1.ComponentImage{Component: component.Name, Image: image})
	}

	_, err = api.ClusterDefinitions().Create(t.Context(), definition, metav1.CreateOptions{})
	require.NoError(t, err)
	_, err = api.ClusterVersions().Create(t.Context(), version, metav1.CreateOptions{})
	require.NoError(t, err)
	t.Cleanup(func() {
		assert.NoError(t, api.ClusterVersions().Delete(context.Background(), meta.Name, metav1.DeleteOptions{}))
		assert.NoError(t, api.ClusterDefinitions().Delete(context.Background(), meta.Name, metav1.DeleteOptions{}))
	})
	return meta.Name
}

func TestALargeUserIDAfterAMissingImage(t *testing.T) {
	lab.LeaveToSoak(t)
	t.Parallel()
	d := newDatabase(t)
	name := d.define(t, "docker.io/library/postgres:missing", func(spec *v1alpha1.ClusterDefinitionSpec) {
		spec.Components[0].RunAsUser = 1000680000
	})
	d.apply(t, "definition: "+name+", replicas: 1")
	assert.Contains(t, d.AwaitFault(t, "shop", "ImageUnavailable"), "library/postgres:missing")
	d.AssertExplained(t, "shop", "cannot pull image lab.local/library/postgres:missing")

	d.Run(t, "patch", "clusterversion/"+name, "-p", `{"spec": {"images": [{"component": "postgresql", "image": "`+image16+`"}]}}`)
	d.AwaitReady(t, "shop")
	assert.Equal(t, "1000680000", d.Run(t, "exec", "shop-0", "-c", "database", "--", "id", "-u"))
	assert.Contains(t, d.primary(t).Query(t, "show server_version"), "16.14")
	d.write(t)
	d.scale(t, 2)
	d.restart(t, "shop-0")
	d.write(t)
	d.requireWhole(t, 2)
}

func TestComponentsStartInOrderAndTakeARevisionWhenAsked(t *testing.T) {
	t.Parallel()
	d := newDatabase(t)
	name := d.define(t, image16, func(spec *v1alpha1.ClusterDefinitionSpec) {
		spec.Components[0].Replicas.Default = 1
		first := *spec.Components[0].DeepCopy()
		first.Name = "first"
		spec.Components[0].ConfigFiles[0].Template = "application_name = '{{ (index .Components.first.Members 0).Host }}'"
		spec.Components = append(spec.Components, first)
		spec.Topologies[0].Components = []v1alpha1.TopologyComponent{{Name: "postgresql", StartAfter: []string{"first"}}, {Name: "first"}}
	})
	d.start(t, "definition: "+name)
	assert.GreaterOrEqual(t, d.Get(t, "statefulset/shop", "{.metadata.creationTimestamp}"),
		d.Get(t, "pod/shop-first-0", `{.status.conditions[?(@.type=="Ready")].lastTransitionTime}`))
	assert.Equal(t, "shop-first-0.shop-first-members", d.primary(t).Query(t, "show application_name"))

	pod, other := d.uid(t, "pod/shop-0"), d.uid(t, "pod/shop-first-0")
	d.Run(t, "patch", "clusterdefinition/"+name, "--type=json", "-p",
		`[{"op": "replace", "path": "/spec/components/0/configFiles/0/template", "value": "application_name = 'newer'"}]`)
	revision := strings.TrimPrefix(d.Await(t, "clusterdefinition/"+name, "{.status.observedGeneration}:{.status.revision}", "2:"), "2:")
	d.patch(t, `{"deletionPolicy": "Delete"}`) // A sync that certainly comes after the edit.
	d.AwaitReady(t, "shop")
	assert.Equal(t, pod, d.uid(t, "pod/shop-0"))

	d.patch(t, `{"definitionRevision": "`+revision+`"}`)
	d.AwaitReady(t, "shop")
	assert.Equal(t, "newer", d.primary(t).Query(t, "show application_name"))
	assert.Equal(t, other, d.uid(t, "pod/shop-first-0"), "the other component's settings did not change")
}
