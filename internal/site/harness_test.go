package site

import (
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	hostfake "k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/pkg/generated/clientset/versioned/fake"
	"github.com/ballast-db/ballast/pkg/generated/informers/externalversions"
)

const (
	token, ownNamespace = "hunter2", "ballast-system"
	probePath           = "/api/v1/namespaces/kube-system"
	patience            = 30 * time.Second
)

// remote is an API server on loopback. It answers the probe and the version, and holds any other request open.
type remote struct {
	*httptest.Server
	// instead, if set, is asked first, and reports whether it has answered.
	instead                   atomic.Pointer[func(http.ResponseWriter, *http.Request) bool]
	probes, held, connections atomic.Int32
}

func newRemote(t *testing.T) *remote {
	r := &remote{}
	r.Server = httptest.NewUnstartedServer(r)
	r.EnableHTTP2, r.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	r.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		r.connections.Add(map[http.ConnState]int32{http.StateNew: 1, http.StateClosed: -1}[state])
	}
	r.StartTLS()
	t.Cleanup(r.Close)
	return r
}

func (r *remote) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	if instead := r.instead.Load(); instead != nil && (*instead)(w, request) {
		return
	}
	switch {
	case request.Header.Get("Authorization") != "Bearer "+token:
		http.Error(w, request.Header.Get("Authorization"), http.StatusUnauthorized)
	case request.URL.Path == probePath:
		r.probes.Add(1)
		fmt.Fprint(w, `{"apiVersion": "v1", "kind": "Namespace", "metadata": {"uid": "remote"}}`)
	case request.URL.Path == "/version":
		fmt.Fprint(w, `{"gitVersion": "v1.34.1"}`)
	default:
		if request.URL.Query().Has("watch") {
			w.(http.Flusher).Flush()
		}
		r.held.Add(1)
		<-request.Context().Done()
	}
}

func (r *remote) answer(instead func(http.ResponseWriter, *http.Request) bool) {
	r.instead.Store(&instead)
}

func silence(_ http.ResponseWriter, request *http.Request) bool {
	<-request.Context().Done()
	return true
}

func status(code int) func(http.ResponseWriter, *http.Request) bool {
	return func(w http.ResponseWriter, request *http.Request) bool {
		http.Error(w, request.Header.Get("Authorization"), code)
		return true
	}
}

func (r *remote) kubeconfig(user string) string {
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: r.Certificate().Raw})
	return kubeconfig(fmt.Sprintf("server: %q, certificate-authority-data: %s", r.URL, base64.StdEncoding.EncodeToString(authority)), user)
}

func kubeconfig(cluster, user string) string {
	return `{apiVersion: v1, kind: Config, current-context: a, contexts: [{name: a, context: {cluster: a, user: a}}],
clusters: [{name: a, cluster: {` + cluster + `}}], users: [{name: a, user: {` + user + `}}]}`
}

// world has the Site "far", for the namespaces team-*.
type world struct {
	*Directory
	home      *hostfake.Clientset
	ballast   *fake.Clientset
	informers externalversions.SharedInformerFactory
	// watches counts those of Secrets and Sites. A fake tells of no deletion that comes before one.
	watches atomic.Int32
	// heard has what Reach answered when a subscriber was last called.
	heard sync.Map
}

func far() *v1alpha1.Site {
	return &v1alpha1.Site{ObjectMeta: metav1.ObjectMeta{Name: "far"}, Spec: v1alpha1.SiteSpec{
		KubeconfigSecretRef: &v1alpha1.KubeconfigReference{Name: "far", Key: "kubeconfig"}, AllowedNamespaces: []string{"team-*"},
	}}
}

func secret(kubeconfig string) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: ownNamespace, Name: "far"}, Data: map[string][]byte{"kubeconfig": []byte(kubeconfig)}}
}

func newWorld(t *testing.T, kubeconfig string) *world {
	w := &world{
		home:    hostfake.NewSimpleClientset(secret(kubeconfig), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: metav1.NamespaceSystem, UID: "home"}}),
		ballast: fake.NewSimpleClientset(far()),
	}
	w.countWatches(&w.home.Fake, w.home.Tracker())
	w.countWatches(&w.ballast.Fake, w.ballast.Tracker())
	w.informers = externalversions.NewSharedInformerFactory(w.ballast, 0)
	var err error
	w.Directory, err = New(Config{Home: w.home, Namespace: ownNamespace, Sites: w.informers.Ballast().V1alpha1().Sites(), QPS: 100, Burst: 100})
	require.NoError(t, err)
	w.timing = timing{probe: 100 * time.Millisecond, silence: 2 * time.Second, version: 100 * time.Millisecond}
	var inOrder sync.Mutex
	w.Subscribe(func(site string) {
		inOrder.Lock()
		defer inOrder.Unlock()
		w.heard.Store(site, w.Reach(site, "team-a"))
	})
	return w
}

func (w *world) countWatches(client *clienttesting.Fake, tracker clienttesting.ObjectTracker) {
	client.PrependWatchReactor("*", func(action clienttesting.Action) (bool, watch.Interface, error) {
		defer w.watches.Add(1)
		events, err := tracker.Watch(action.GetResource(), action.GetNamespace())
		return true, events, err
	})
}

func (w *world) start(t *testing.T) *world {
	w.informers.Start(t.Context().Done())
	var running sync.WaitGroup
	running.Go(func() { w.Run(t.Context()) })
	t.Cleanup(running.Wait)
	return w
}

func eventually(t *testing.T, holds func() bool) {
	t.Helper()
	require.Eventually(t, holds, patience, 2*time.Millisecond)
}

// await goes by what a subscriber has heard, so a change that is not announced fails every test.
func (w *world) await(t *testing.T, site string, check func(*assert.CollectT, Link)) (link Link) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		heard, _ := w.heard.Load(site)
		link, _ = heard.(Link)
		check(c, link)
	}, patience, 2*time.Millisecond)
	return link
}

func (w *world) awaitClient(t *testing.T) Link {
	t.Helper()
	eventually(t, func() bool { return w.watches.Load() >= 2 })
	return w.await(t, "far", func(c *assert.CollectT, link Link) {
		require.NotNil(c, link.Client, link.Problem)
		assert.NoError(c, link.Session.Err())
	})
}

func (w *world) awaitProblem(t *testing.T, text string) Link {
	t.Helper()
	return w.await(t, "far", func(c *assert.CollectT, link Link) { assert.Contains(c, link.Problem, text) })
}

func (w *world) setSecret(t *testing.T, to *corev1.Secret) {
	t.Helper()
	_, err := w.home.CoreV1().Secrets(ownNamespace).Update(t.Context(), to, metav1.UpdateOptions{})
	require.NoError(t, err)
}

func (w *world) setSite(t *testing.T, change func(*v1alpha1.Site)) {
	t.Helper()
	site := far()
	change(site)
	_, err := w.ballast.BallastV1alpha1().Sites().Update(t.Context(), site, metav1.UpdateOptions{})
	require.NoError(t, err)
}
