package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

const spansSites = "nodeSets: [{name: dr, replicas: 1, site: far}]"

// siteStates are the arguments of the event "site". The world has one, named far.
var siteStates = map[string]Site{
	"":          {IsSeen: true},
	"silent":    {IsSeen: true, Problem: "Site far does not answer"},
	"unseen":    {Problem: "Site far does not answer"},
	"abandoned": {IsSeen: true, IsAbandoned: true},
}

// withSite hides what Ballast cannot know of the Site.
func (w *world) withSite(snapshot Snapshot) Snapshot {
	site := siteStates[w.siteState]
	site.StorageClasses = snapshot.StorageClasses
	snapshot.Sites = map[string]Site{"far": site}
	if !site.IsSeen || site.IsAbandoned || w.cluster == nil || !slices.Contains(render.SitesOf(w.cluster), "far") {
		snapshot.Children = slices.DeleteFunc(snapshot.Children, func(child Object) bool { return render.SiteOf(child) != "" })
		maps.DeleteFunc(snapshot.Members, func(pod string, _ Member) bool { return Find[*corev1.Pod](snapshot.Children, pod) == nil })
	}
	return snapshot
}

// secretFor is the Secret that a pod would mount where it runs.
func (w *world) secretFor(pod, name string) *corev1.Secret {
	site := w.siteOfPod[pod]
	if site == "" {
		return w.secret(name)
	}
	return counterpart(w.objects, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{v1alpha1.LabelSite: site}}})
}

func (w *world) inSite() (subjects []string) {
	for _, object := range w.objects {
		if render.SiteOf(object) != "" {
			subjects = append(subjects, strings.TrimSuffix(SubjectOf(object), " in Site far"))
		}
	}
	return subjects
}

// bridged lists whom each bridge adds, as "site Service: pods".
func (w *world) bridged() (lines []string) {
	for _, object := range w.objects {
		if slice, ok := object.(*discoveryv1.EndpointSlice); ok && render.IsBridge(slice) {
			line := strings.TrimSpace(render.SiteOf(slice) + " " + slice.Labels[discoveryv1.LabelServiceName] + ":")
			for _, endpoint := range slice.Endpoints {
				line += " " + *endpoint.Hostname
			}
			lines = append(lines, line)
		}
	}
	return lines
}

func newWorldOfTwoSites(t require.TestingT) *world {
	w := newWorld(t, 3)
	w.change(spansSites)
	w.settle()
	require.Equal(t, v1alpha1.ClusterRunning, w.cluster.Status.Phase, w.cluster.Status.Waits)
	return w
}

func TestEveryServiceReachesItsMembersFromEverySite(t *testing.T) {
	w := newWorldOfTwoSites(t)
	assert.ElementsMatch(t, []string{
		"shop:", "shop-read: shop-dr-0", "shop-members: shop-dr-0", "far shop: shop-0", "far shop-read: shop-1", "far shop-members: shop-0 shop-1",
	}, w.bridged())

	events["elect"](w, "shop-dr-0")
	services, bridges := Survey(w.snapshot())[0].RerouteSites()
	require.Len(t, services, 1, "the failover loop does not wait for the controller")
	require.Len(t, bridges, 2)
	assert.Equal(t, "shop-dr-0", *bridges[0].Endpoints[0].Hostname)
	assert.Empty(t, bridges[1].Endpoints)

	w.settle()
	remotePrimary := []string{
		"shop: shop-dr-0", "shop-read:", "shop-members: shop-dr-0", "far shop:", "far shop-read: shop-0 shop-1", "far shop-members: shop-0 shop-1",
	}
	assert.ElementsMatch(t, remotePrimary, w.bridged())

	w.siteState = "unseen"
	w.settle()
	assert.ElementsMatch(t, remotePrimary, w.bridged(), "a Ballast that restarts while the Site's API is down takes no route away")
	members := Survey(w.snapshot())[0].Members()
	require.Len(t, members, 3)
	assert.Equal(t, []any{"shop-dr-0", "far", v1alpha1.MemberUnreachable}, []any{members[1].Name, members[1].Spec.Site, members[1].Status.Health})

	events["elect"](w, "shop-1")
	w.settle()
	assert.Contains(t, w.bridged(), "shop:", "and yet it follows the primary")
}

func TestASiteGetsOnlyWhatItsMembersNeed(t *testing.T) {
	w := newWorld(t, 3)
	for _, name := range []string{"mounted", "pull", "password"} {
		w.referenced[name] = &corev1.Secret{Data: map[string][]byte{"password": []byte("a-first-password")}}
	}
	w.change(spansSites + `, accounts: [{name: a, role: readonly, passwordSecretRef: {name: password, key: password}}],
		pod: {mounts: [{mountPath: /m, secretName: mounted}], imagePullSecrets: [{name: pull}]}`)
	w.settle()
	secrets := slices.DeleteFunc(w.inSite(), func(subject string) bool { return !strings.HasPrefix(subject, "Secret ") })
	assert.ElementsMatch(t, []string{"Secret shop-system", "Secret shop-members-tls", "Secret shop-copy-mounted", "Secret shop-copy-pull"}, secrets)
	assert.Equal(t, "shop-copy-pull", Find[*corev1.Pod](w.objects, "shop-dr-0").Spec.ImagePullSecrets[0].Name)
	assert.Equal(t, "pull", Find[*corev1.Pod](w.objects, "shop-0").Spec.ImagePullSecrets[0].Name)

	w.referenced["mounted"] = &corev1.Secret{Data: map[string][]byte{"other": []byte("second")}}
	w.settle()
	assert.Equal(t, w.referenced["mounted"].Data, w.secretFor("shop-dr-0", "shop-copy-mounted").Data)

	w.change("pod: null")
	w.settle()
	assert.NotContains(t, w.inSite(), "Secret shop-copy-mounted")
}

func TestSomebodyElsesSecretInASiteIsNeitherMountedNorChanged(t *testing.T) {
	w := newWorld(t, 3)
	w.change(spansSites)
	theirs := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "shop-system", Labels: render.OfCluster("shop")}}
	render.Locate(theirs, &metav1.ObjectMeta{Labels: render.InSite("far")})
	w.store(theirs)
	w.settle()
	assert.Contains(t, w.cluster.Status.Conditions[0].Message, "Secret shop-system in Site far exists and is not this Cluster's")
	assert.NotContains(t, w.inSite(), "StatefulSet shop-dr")

	events["delete"](w, "Delete")
	w.settle()
	assert.Equal(t, []string{"Secret shop-system"}, w.inSite())
}

func TestABrokenNetworkIsNamed(t *testing.T) {
	w := newWorldOfTwoSites(t)
	snapshot := w.snapshot()
	snapshot.Members["shop-dr-0"] = Member{Unreachable: "i/o timeout", IsCutOff: true}
	ready := Make(snapshot).Status(nil, metav1.Unix(1, 0)).Conditions[0]
	assert.Equal(t, v1alpha1.ReasonNetworkFailing, ready.Reason)
	assert.Regexp(t, fmt.Sprintf("Ballast cannot reach shop-dr-0 in Site far at ip[0-9]+ on port %d: i/o timeout", wire.AgentPort), ready.Message)
}

// The Site comes and goes while the controller crashes and the spec changes. Nothing is written to it, and nothing
// is deleted anywhere, while it is unknown, and the Cluster ends up ready with the database that it began with.
func TestAnUnknownSiteIsNotAnEmptyOne(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(t, 3)
		w.change(spansSites)
		founded := map[wire.DataID]bool{}
		sync := func(crashAt int) {
			snapshot := w.snapshot()
			for _, step := range Make(snapshot).Steps {
				_, deletes := step.Action.(Delete)
				require.False(t, deletes && w.siteState == "unseen", step.Action)
				if target := targetOf(step.Action); target != nil && w.siteState != "" {
					require.Empty(t, render.SiteOf(target), step.Action)
				}
			}
			w.sync(snapshot, crashAt)
		}
		t.Repeat(map[string]func(*rapid.T){
			"crash": func(t *rapid.T) { sync(rapid.IntRange(0, 12).Draw(t, "after")) },
			"time passes": func(t *rapid.T) {
				for range rapid.IntRange(1, 8).Draw(t, "rounds") {
					sync(-1)
					w.runHost()
					w.runAgents()
				}
			},
			"site": func(t *rapid.T) {
				w.siteState = rapid.SampledFrom([]string{"", "", "silent", "unseen"}).Draw(t, "state")
			},
			"change": func(t *rapid.T) { w.change(rapid.SampledFrom(changes).Draw(t, "change")) },
			"move": func(t *rapid.T) {
				w.change(fmt.Sprintf("nodeSets: [{name: dr, site: far, replicas: %d}]", rapid.IntRange(0, 3).Draw(t, "there")))
			},
			"apply again": func(*rapid.T) { w.applyAgain() },
			"": func(t *rapid.T) {
				for _, v := range w.volumes {
					founded[v.Record.DataID] = true
				}
				delete(founded, "")
				require.LessOrEqual(t, len(founded), 1, "a second database was founded")
			},
		})
		w.siteState = ""
		w.change("stopped: false")
		w.settle()
		require.Equal(t, v1alpha1.ClusterRunning, w.cluster.Status.Phase, w.cluster.Status.Waits)
		require.Empty(t, Make(w.snapshot()).Steps)

		events["delete"](w, "Delete")
		w.settle()
		require.Empty(t, w.inSite())
	})
}

func TestYDBsConfigSpansTheSites(t *testing.T) {
	w := newWorld(t, 3)
	w.ship("ydb dedicated components: [{name: storage, nodeSets: [{name: a, replicas: 1}, {name: b, replicas: 1}, {name: c, replicas: 1, site: far}]}]")
	w.settle()
	require.Equal(t, v1alpha1.ClusterRunning, w.cluster.Status.Phase, w.cluster.Status.Waits)
	filesOf := func(pod, site string) map[string]string {
		configMap := Find[*corev1.ConfigMap](w.objects, render.MountedConfig(&Find[*corev1.Pod](w.objects, pod).Spec))
		require.Equal(t, site, render.SiteOf(configMap))
		return configMap.Data
	}
	there := filesOf("shop-storage-c-0", "far")
	assert.Equal(t, filesOf("shop-storage-a-0", "")["config.yaml"], there["config.yaml"])
	for i, nodeSet := range []string{"a", "b", "c"} {
		assert.Regexp(t, fmt.Sprintf(`interconnect_host: "shop-storage-%s-0.shop-storage-members".*data_center: dc-%d`, nodeSet, i+1), there["config.yaml"])
	}
	assert.Subset(t, w.bridged(), []string{
		"shop-storage-members: shop-storage-c-0", "far shop-storage-members: shop-storage-a-0 shop-storage-b-0", "far shop-members: shop-0 shop-1",
	}, "each of those names resolves in both")
}

func TestSystemPasswordsWaitForTheSite(t *testing.T) {
	w := newWorldOfTwoSites(t)
	w.change(`passwordRotation: {schedule: "@weekly"}`)
	w.settle()
	system, app := w.secret("shop-system").Data, w.secret("shop-app").Data

	w.siteState = "silent"
	access, err := AccessTo(w.snapshot())
	require.NoError(t, err)
	_, _, err = access.Rotate([]string{"app", "copier"})
	require.ErrorContains(t, err, "would not learn the new password of copier")
	events["days-pass"](w, "8")
	w.settle()
	assert.Equal(t, system, w.secret("shop-system").Data)
	assert.NotEqual(t, app, w.secret("shop-app").Data)

	w.siteState = ""
	w.settle()
	assert.NotEqual(t, system, w.secret("shop-system").Data, "the turn is made up for")
	assert.Equal(t, w.secret("shop-system").Data, w.secretFor("shop-dr-0", "shop-system").Data)
}

func TestOrphaningKeepsMembersThatAreAllInSites(t *testing.T) {
	w := newWorld(t, 3)
	w.change("nodeSets: [{name: dr, replicas: 3, site: far}]")
	w.settle()
	before := w.inSite()
	require.Contains(t, before, "Pod shop-dr-2")
	events["orphan"](w, "")
	events["delete"](w, "Delete")
	w.settle()
	assert.Equal(t, before, w.inSite())
}

func TestJobsMountAConfigAtHome(t *testing.T) {
	w := newWorld(t, 3)
	w.giveJobs()
	w.jobs.report = wire.Report{Progress: "working"}
	w.change("nodeSets: [{name: a, replicas: 3, site: far}]")
	w.settle()
	assert.Contains(t, w.cluster.Status.Conditions[0].Message, "all of db are in Sites")

	w.change("nodeSets: [{name: a, replicas: 2, site: far}, {name: b, replicas: 1}]")
	w.settle()
	jobs := slices.DeleteFunc(All[*batchv1.Job](w.objects), func(job *batchv1.Job) bool { return !render.IsLifecycle(job) })
	require.Len(t, jobs, 1)
	assert.Regexp(t, "^shop-b-config-", render.MountedConfig(&jobs[0].Spec.Template.Spec))
}

func TestAVolumeLeftInASiteDoesNotPassForAnImport(t *testing.T) {
	w := newWorld(t, 3)
	w.change("nodeSets: [{name: dr, replicas: 3, site: far}]")
	w.settle()
	events["delete"](w, "Retain")
	w.settle()
	w.apply(3)
	w.change("nodeSets: [{name: dr, replicas: 3, site: far}], import: {secretName: source}")
	w.settle()
	assert.Contains(t, w.cluster.Status.Conditions[0].Message, "data-shop-dr-0 in Site far is left of an earlier Cluster")
	assert.NotContains(t, w.inSite(), "StatefulSet shop-dr")
}

func TestARouteOfAnotherDatabaseIsNotAhead(t *testing.T) {
	w := newWorldOfTwoSites(t)
	home := Find[*corev1.Service](w.objects, "shop")
	stale := render.ServiceIn("far", render.Routed(home, render.Route{DataID: "earlier", Epoch: 40, Primary: "shop-dr-0"}))
	live := counterpart(w.objects, stale)
	w.store(corrected(live, stale, correctService))
	w.settle()
	assert.Equal(t, home.Spec.Selector, counterpart(w.objects, stale).Spec.Selector)
}
