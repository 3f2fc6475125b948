package site

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clienttesting "k8s.io/client-go/testing"

	"github.com/ballast-db/ballast/internal/pki"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

const goodUser = "token: " + token

func (r *remote) awaitProbes(t *testing.T) {
	t.Helper()
	enough := r.probes.Load() + 3
	eventually(t, func() bool { return r.probes.Load() >= enough })
}

func TestOnlyAnAllowedNamespaceGetsAClient(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newRemote(t).kubeconfig(goodUser))
	assert.Equal(t, Link{Pending: true}, w.Reach("far", "team-a"))
	assert.Equal(t, Link{Pending: true}, w.Reach("absent", "team-a"), "an empty cache proves nothing")
	link := w.start(t).awaitClient(t)
	w.await(t, "absent", func(c *assert.CollectT, link Link) { assert.Contains(c, link.Problem, "Site absent does not exist") })
	verdict, _ := w.VerdictOn(far())
	assert.Equal(t, ReasonReachable, verdict.Reason)
	eventually(t, func() bool { verdict, _ := w.VerdictOn(far()); return verdict.KubernetesVersion == "v1.34.1" })

	object := &metav1.ObjectMeta{Namespace: "team-a"}
	client, err := w.ClientOf(w.home, object)
	require.NoError(t, err)
	assert.Same(t, w.home, client)
	object.Labels = map[string]string{v1alpha1.LabelSite: "far"}
	client, err = w.ClientOf(w.home, object)
	require.NoError(t, err)
	assert.Same(t, link.Client, client)
	object.Namespace = "other"
	_, err = w.ClientOf(w.home, object)
	require.ErrorContains(t, err, "Site far does not allow namespace other")

	for _, action := range append(w.home.Actions(), w.ballast.Actions()...) {
		assert.Contains(t, []string{"get", "list", "watch"}, action.GetVerb())
	}
}

func TestSilenceEndsTheSessionAndAllItsRequests(t *testing.T) {
	t.Parallel()
	r := newRemote(t)
	w := newWorld(t, r.kubeconfig(goodUser)).start(t)
	first := w.awaitClient(t)
	pods, result := first.Client.CoreV1().Pods("team-a"), make(chan error, 1)
	events, err := pods.Watch(t.Context(), metav1.ListOptions{})
	require.NoError(t, err)
	go func() {
		_, err := pods.Get(t.Context(), "shop-0", metav1.GetOptions{})
		result <- err
	}()
	eventually(t, func() bool { return r.held.Load() == 2 })

	r.answer(silence)
	w.awaitProblem(t, "Site far cannot be reached")
	require.Error(t, first.Session.Err())
	require.ErrorIs(t, <-result, errSessionEnded)
	for range events.ResultChan() { //nolint:revive // That it ends is the test.
	}

	r.instead.Store(nil)
	w.awaitClient(t)
	_, err = pods.Get(t.Context(), "shop-0", metav1.GetOptions{})
	require.ErrorIs(t, err, errSessionEnded, "an old client stays dead")
	eventually(t, func() bool { return r.connections.Load() == 1 })
}

func TestHowLongASiteMayBeSilent(t *testing.T) {
	hang := func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }
	after := func(delay time.Duration, err error) func(context.Context) error {
		return func(context.Context) error { time.Sleep(delay); return err }
	}
	good, shed := after(0, nil), after(0, apierrors.NewTooManyRequests("", 1))
	for name, test := range map[string]struct {
		// All later probes hang.
		probes []func(context.Context) error
		want   time.Duration
	}{
		"cut off":          {nil, 5 * time.Second},
		"one that hangs":   {[]func(context.Context) error{hang, good}, 8 * time.Second},
		"one that fails":   {[]func(context.Context) error{after(0, errors.New("reset")), good}, 8 * time.Second},
		"one that is late": {[]func(context.Context) error{after(3*time.Second, nil)}, 9500 * time.Millisecond},
		"shedding load":    {[]func(context.Context) error{shed, shed}, 8 * time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			var calls atomic.Int32
			began := time.Now()
			err := (&Directory{timing: usualTiming}).awaitSilence(t.Context(), func(ctx context.Context) error {
				if i := int(calls.Add(1)) - 1; i < len(test.probes) {
					return test.probes[i](ctx)
				}
				return hang(ctx)
			})
			require.ErrorIs(t, err, context.DeadlineExceeded, name)
			assert.Equal(t, test.want, time.Since(began), name)
		})
	}
}

func TestProbesDoNotWaitForTheRateLimit(t *testing.T) {
	t.Parallel()
	r := newRemote(t)
	w := newWorld(t, r.kubeconfig(goodUser))
	w.config.QPS, w.config.Burst = 0.001, 1
	link := w.start(t).awaitClient(t)
	r.awaitProbes(t)
	assert.InDelta(t, 0.001, link.Client.CoreV1().RESTClient().GetRateLimiter().QPS(), 1e-6)
}

func TestOnlyAChangeOfKubeconfigOrSpecEndsASession(t *testing.T) {
	t.Parallel()
	r := newRemote(t)
	w := newWorld(t, r.kubeconfig(goodUser)).start(t)
	first := w.awaitClient(t)
	labelled := secret(r.kubeconfig(goodUser))
	labelled.Labels = map[string]string{"a": "b"}
	w.setSecret(t, labelled)
	w.setSite(t, func(site *v1alpha1.Site) { site.Status.ObservedGeneration = 1 })
	r.awaitProbes(t)
	require.NoError(t, first.Session.Err())

	w.setSecret(t, secret(r.kubeconfig(goodUser)+"\n"))
	<-first.Session.Done()
	second := w.awaitClient(t)

	w.setSite(t, func(site *v1alpha1.Site) { site.Spec.AllowedNamespaces = nil })
	w.awaitProblem(t, "does not allow namespace team-a")
	require.Error(t, second.Session.Err())
	_, isKnown := w.VerdictOn(far())
	assert.False(t, isKnown, "a verdict is on one spec")
}

func TestWhatIsTakenAwayIsNoLongerContacted(t *testing.T) {
	t.Parallel()
	for name, takeAway := range map[string]func(*testing.T, *world){
		"abandoned": func(t *testing.T, w *world) {
			w.setSite(t, func(site *v1alpha1.Site) { site.Spec.Abandoned = true })
			w.await(t, "far", func(c *assert.CollectT, link Link) { assert.Equal(c, Link{Abandoned: true}, link) })
			assert.True(t, w.Reach("far", "other").Abandoned)
		},
		"the Site": func(t *testing.T, w *world) {
			require.NoError(t, w.ballast.BallastV1alpha1().Sites().Delete(t.Context(), "far", metav1.DeleteOptions{}))
			w.awaitProblem(t, "Site far does not exist")
		},
		"the Secret": func(t *testing.T, w *world) {
			require.NoError(t, w.home.CoreV1().Secrets(ownNamespace).Delete(t.Context(), "far", metav1.DeleteOptions{}))
			w.awaitProblem(t, `put one under the key "kubeconfig" of Secret ballast-system/far`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRemote(t)
			w := newWorld(t, r.kubeconfig(goodUser)).start(t)
			link := w.awaitClient(t)
			takeAway(t, w)
			require.Error(t, link.Session.Err())
			eventually(t, func() bool { return r.connections.Load() == 0 })
		})
	}
}

func TestEachFailureHasItsReasonAndQuotesNothing(t *testing.T) {
	t.Parallel()
	stranger, err := pki.NewAuthority("stranger")
	require.NoError(t, err)
	failHome := func(w *world, resource string) {
		w.home.PrependReactor("*", resource, func(clienttesting.Action) (bool, runtime.Object, error) { return true, nil, errors.New("down") })
	}
	for name, breakIt := range map[string]func(*testing.T, *world, *remote){
		ReasonNoKubeconfig: func(t *testing.T, w *world, _ *remote) { w.setSecret(t, secret("")) },
		ReasonKubeconfigRefused: func(t *testing.T, w *world, r *remote) {
			w.setSecret(t, secret(r.kubeconfig(goodUser+", tokenFile: absent")))
		},
		ReasonUnauthorized:         func(t *testing.T, w *world, r *remote) { w.setSecret(t, secret(r.kubeconfig(goodUser+"old"))) },
		ReasonForbidden:            func(_ *testing.T, _ *world, r *remote) { r.answer(status(http.StatusForbidden)) },
		ReasonUnreachable + " 503": func(_ *testing.T, _ *world, r *remote) { r.answer(status(http.StatusServiceUnavailable)) },
		ReasonUnreachable + " cut": func(_ *testing.T, _ *world, r *remote) { r.answer(silence) },
		ReasonUnreachable + " by a redirect": func(_ *testing.T, _ *world, r *remote) {
			r.answer(func(w http.ResponseWriter, request *http.Request) bool {
				if request.URL.RawQuery == "" {
					http.Redirect(w, request, probePath+"?moved", http.StatusFound)
				}
				return request.URL.RawQuery == ""
			})
		},
		ReasonUntrusted: func(t *testing.T, w *world, r *remote) {
			w.setSecret(t, secret(kubeconfig(fmt.Sprintf("server: %q, certificate-authority-data: %s", r.URL, base64.StdEncoding.EncodeToString(stranger.Cert)), goodUser)))
		},
		ReasonSameKubernetes: func(_ *testing.T, _ *world, r *remote) {
			r.answer(func(w http.ResponseWriter, _ *http.Request) bool {
				fmt.Fprint(w, `{"apiVersion": "v1", "kind": "Namespace", "metadata": {"uid": "home"}}`)
				return true
			})
		},
		ReasonHomeUnreachable + " for its UID":    func(_ *testing.T, w *world, _ *remote) { failHome(w, "namespaces") },
		ReasonHomeUnreachable + " for the Secret": func(_ *testing.T, w *world, _ *remote) { failHome(w, "secrets") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRemote(t)
			w := newWorld(t, r.kubeconfig(goodUser))
			breakIt(t, w, r)
			link := w.start(t).awaitProblem(t, "Site far ")
			verdict, _ := w.VerdictOn(far())
			assert.Equal(t, Verdict{Reason: strings.Fields(name)[0], Message: link.Problem}, verdict)
			assert.NotContains(t, link.Problem, token)
			assert.NotContains(t, link.Problem, "127.0.0.1")
			assert.Zero(t, r.probes.Load())
		})
	}
}

func TestTheLogRepeatsNothingThatASiteWrote(t *testing.T) {
	assert.EqualError(t, withoutBody(apierrors.NewUnauthorized("Bearer "+token)), "HTTP status 401")
}
