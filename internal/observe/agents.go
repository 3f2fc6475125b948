package observe

import (
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"slices"
	"strconv"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"

	"github.com/ballast-db/ballast/internal/pki"
	"github.com/ballast-db/ballast/internal/plan"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/wire"
)

// Agents holds one stream of reports from each member's agent.
type Agents struct {
	changed func(cluster cache.ObjectName, onlyLag bool)
	// lifetime ends every stream when the Observer stops.
	lifetime context.Context
	close    context.CancelFunc

	mutex    sync.Mutex
	clusters map[cache.ObjectName]*clusterAgents
}

type clusterAgents struct {
	// caCert signed the server's certificate, and trust is what the agents' may be signed by.
	caCert, trust []byte
	client        *wire.Client
	streams       map[streamKey]*stream
}

// streamKey changes when a pod is replaced, or its node gives it a new address after a reboot.
type streamKey struct {
	pod     types.UID
	address string
}

func newAgents(changed func(cache.ObjectName, bool)) *Agents {
	lifetime, cancel := context.WithCancel(context.Background())
	return &Agents{changed: changed, lifetime: lifetime, close: cancel, clusters: map[cache.ObjectName]*clusterAgents{}}
}

func (a *Agents) clientFor(name cache.ObjectName) *wire.Client {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if cluster := a.clusters[name]; cluster != nil {
		return cluster.client
	}
	return nil
}

func (a *Agents) forget(name cache.ObjectName) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.disconnect(name)
}

func (a *Agents) disconnect(name cache.ObjectName) {
	if cluster := a.clusters[name]; cluster != nil {
		for _, stream := range cluster.streams {
			stream.stop()
		}
		cluster.client.Close()
		delete(a.clusters, name)
	}
}

// follow makes the streams match the members' and running Jobs' pods among children, and returns the latest from each.
func (a *Agents) follow(name cache.ObjectName, children []plan.Object) map[string]plan.Member {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	cluster, err := a.connect(name, children)

	members := map[string]plan.Member{}
	streams := map[streamKey]*stream{}
	for _, child := range children {
		pod, ok := child.(*corev1.Pod)
		switch {
		case !ok || !render.IsMember(pod) && (!render.IsReportingJob(pod) || pod.Status.Phase != corev1.PodRunning):
		case err != nil:
			members[pod.Name] = plan.Member{Unreachable: err.Error()}
		case pod.Status.PodIP == "":
			members[pod.Name] = plan.Member{Unreachable: "its pod has no address"}
		default:
			key := streamKey{pod: pod.UID, address: addressOf(pod)}
			if streams[key] = cluster.streams[key]; streams[key] == nil {
				streams[key] = startStream(a.lifetime, cluster.client, pod.Name, key.address, func(onlyLag bool) { a.changed(name, onlyLag) })
			}
			members[pod.Name] = streams[key].latest()
		}
	}
	if err == nil {
		for key, stream := range cluster.streams {
			if streams[key] == nil {
				stream.stop()
			}
		}
		cluster.streams = streams
	}
	return members
}

// connect returns the Cluster's connections, starting afresh when its authority has changed.
func (a *Agents) connect(name cache.ObjectName, children []plan.Object) (*clusterAgents, error) {
	var authority pki.KeyPair
	var trust []byte
	if secret := plan.Find[*corev1.Secret](children, render.AuthoritySecretName(name.Name)); secret != nil {
		authority = render.KeyPairOf(secret)
	}
	if secret := plan.Find[*corev1.Secret](children, render.MemberSecretName(name.Name)); secret != nil {
		trust = render.CertificatesOf(secret).Trust
	}
	// With its authority gone or its trust narrowed, what is connected stays so: the agents have not changed.
	if cluster := a.clusters[name]; cluster != nil && (len(authority.Cert) == 0 || bytes.Equal(cluster.caCert, authority.Cert) && bytes.Contains(cluster.trust, trust)) {
		return cluster, nil
	}
	a.disconnect(name)
	trust = slices.Concat(authority.Cert, []byte("\n"), trust)
	config, err := serverIdentity(authority, trust)
	if err != nil {
		return nil, fmt.Errorf("no usable authority in Secret %s: %w", render.AuthoritySecretName(name.Name), err)
	}
	a.clusters[name] = &clusterAgents{caCert: authority.Cert, trust: trust, client: wire.NewClient(config)}
	return a.clusters[name], nil
}

// serverIdentity issues the server a certificate that one Cluster's agents trust. It is never stored.
func serverIdentity(authority pki.KeyPair, trust []byte) (*tls.Config, error) {
	pair, err := pki.Issue(authority, wire.ServerIdentity)
	if err != nil {
		return nil, err
	}
	certificate, err := pair.TLS()
	if err != nil {
		return nil, err
	}
	roots, err := pki.Pool(trust)
	if err != nil {
		return nil, err
	}
	return &tls.Config{
		Certificates: []tls.Certificate{certificate},
		RootCAs:      roots,
		ServerName:   wire.MemberIdentity,
		MinVersion:   tls.VersionTLS13,
	}, nil
}

func addressOf(pod *corev1.Pod) string {
	return net.JoinHostPort(pod.Status.PodIP, strconv.Itoa(wire.AgentPort))
}
