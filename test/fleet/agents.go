package fleet

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/ballast-db/ballast/internal/pki"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/test/lab"
)

// agents answers for every simulated member, which it knows by the address that was called.
type agents struct {
	secrets corelisters.SecretLister

	mutex     sync.Mutex
	groups    map[cache.ObjectName]*group
	byPod     map[cache.ObjectName]*member
	byAddress map[string]*member
}

func startAgents(ctx context.Context, t testing.TB, host kubernetes.Interface) *agents {
	factory := informers.NewSharedInformerFactoryWithOptions(host, 0,
		informers.WithTweakListOptions(func(options *metav1.ListOptions) { options.LabelSelector = render.Managed().String() }))
	a := &agents{
		secrets: factory.Core().V1().Secrets().Lister(),
		groups:  map[cache.ObjectName]*group{}, byPod: map[cache.ObjectName]*member{}, byAddress: map[string]*member{},
	}
	factory.Start(ctx.Done())
	listener, err := lab.Hub.ListenOn(wire.AgentPort)
	require.NoError(t, err)
	server := &http.Server{Handler: a, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	go server.Serve(tls.NewListener(listener, &tls.Config{GetConfigForClient: a.identify})) //nolint:errcheck // It ends only when it is closed.
	t.Cleanup(func() { server.Close() })
	return a
}

// start returns the member's address, which is the one offered unless the pod has one.
func (a *agents) start(pod *corev1.Pod, address string) string {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	name, cluster := cache.MetaObjectToName(pod), cache.NewObjectName(pod.Namespace, pod.Labels[v1alpha1.LabelCluster])
	if m := a.byPod[name]; m != nil && m.pod == pod.UID {
		return m.address
	}
	if a.groups[cluster] == nil {
		a.groups[cluster] = &group{cluster: cluster, members: map[string]*member{}}
	}
	m := a.groups[cluster].add(pod, address)
	a.byPod[name], a.byAddress[address] = m, m
	return address
}

func (a *agents) stop(pod cache.ObjectName) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if m := a.byPod[pod]; m != nil {
		delete(a.byPod, pod)
		delete(a.byAddress, m.address)
		if m.group.remove(pod.Name) == 0 {
			delete(a.groups, m.group.cluster)
		}
	}
}

func (a *agents) groupOf(cluster cache.ObjectName) *group {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return a.groups[cluster]
}

func (a *agents) at(address net.Addr) *member {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return a.byAddress[address.(*net.TCPAddr).IP.String()]
}

// identify mounts the member's Secrets anew for each connection.
func (a *agents) identify(hello *tls.ClientHelloInfo) (*tls.Config, error) {
	m := a.at(hello.Conn.LocalAddr())
	if m == nil {
		return nil, errors.New("no pod has this address")
	}
	mount := func(name func(string) string) func(string) string {
		secret, _ := a.secrets.Secrets(m.group.cluster.Namespace).Get(name(m.group.cluster.Name))
		return func(key string) string { return render.ValueOf(secret, key) }
	}
	mounted := wire.ReadMemberSecrets(mount(render.MemberSecretName), mount(render.SystemSecretName))
	roots, rootsErr := pki.Pool([]byte(mounted.CA))
	certificate, err := tls.X509KeyPair([]byte(mounted.Cert), []byte(mounted.Key))
	if err := errors.Join(rootsErr, err, wire.CheckPassword(mounted.AdminPassword)); err != nil {
		return nil, err
	}
	m.group.change(func() { m.report.Secrets = mounted.Digest() })
	return &tls.Config{Certificates: []tls.Certificate{certificate}, ClientCAs: roots, ClientAuth: tls.RequireAndVerifyClientCert}, nil
}

func (a *agents) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m := a.at(r.Context().Value(http.LocalAddrContextKey).(net.Addr))
	if m == nil {
		panic(http.ErrAbortHandler)
	}
	watch := func() (wire.Report, <-chan struct{}) { return m.watch(r.Context()) }
	report := func() wire.Report { report, _ := watch(); return report }
	report()
	switch r.URL.Path {
	case wire.PathReports:
		wire.SendReports(w, r, watch)
	case wire.PathFound:
		wire.TakeOrder(report, obey(m, (*member).found))(w, r)
	case wire.PathRoster:
		wire.TakeOrder(report, obey(m, (*member).takeRoster))(w, r)
	case wire.PathFence:
		wire.TakeOrder(report, obey(m, (*member).fence))(w, r)
	case wire.PathPromote:
		wire.TakeOrder(report, obey(m, (*member).promote))(w, r)
	case wire.PathStores:
		wire.TakeOrder(report, obey(m, (*member).takeStores))(w, r)
	default:
		http.NotFound(w, r)
	}
}

func obey[Order wire.Order](m *member, take func(*member, Order) error) func(Order) error {
	return func(order Order) (err error) {
		if m.group.change(func() { err = take(m, order) }); err != nil {
			return &wire.RefusedError{Reason: err.Error()}
		}
		return nil
	}
}
