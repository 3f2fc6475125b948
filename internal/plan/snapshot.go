package plan

import (
	"maps"
	"reflect"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/ballast-db/ballast/internal/pki"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// Snapshot is all that is known about one Cluster. Any part of it may be a little out of date, so
// every action carries the precondition that makes it safe. Planning changes none of it.
type Snapshot struct {
	Cluster *v1alpha1.Cluster
	// Engine is what the Cluster is built from, unless EngineErr says why that is not known.
	Engine    render.Engine
	EngineErr error
	// CopyErr is why the Cluster, as it is, would not outlast the loss of Ballast's store.
	CopyErr error
	Installation

	// Children are the objects labelled for the Cluster, and any others found under their names.
	Children []Object
	// Backups are those that name the Cluster, the oldest first.
	Backups []*v1alpha1.Backup
	// Referenced has those that exist of the user's Secrets that the spec names. While IsReading is set,
	// some have yet to be looked for.
	Referenced map[string]*corev1.Secret
	IsReading  bool
	// ReferencedMaps is the same for the ConfigMaps that are copied to a Site.
	ReferencedMaps map[string]*corev1.ConfigMap
	// Sites has those that the spec or the status names. Their objects are among Children, labelled with the Site.
	Sites map[string]Site
	// Members has what the agents last said, by pod name.
	Members        map[string]Member
	Nodes          map[string]Node
	StorageClasses []*storagev1.StorageClass
	// PodRefusals has the last reason why a StatefulSet or a Job could not create a pod.
	PodRefusals map[types.UID]string
	// MountFailures has the last reason why a pod's volumes could not be mounted.
	MountFailures map[types.UID]string
	Now           time.Time

	Mint Mint
}

// Installation is what the server was started with.
type Installation struct {
	Images render.Images
	// ServerNamespace is where Ballast runs, and ClusterDomain what follows ".svc." in DNS.
	ServerNamespace, ClusterDomain string
}

// Object is any Kubernetes object.
type Object interface {
	metav1.Object
	runtime.Object
}

// Member is the latest word from a pod's agent. While both fields are empty, a first call is under way.
type Member struct {
	Report *wire.Report
	// Unreachable says why there is no report.
	Unreachable string
	// IsCutOff is set when the cause is that nothing answers at its address, not even with a refusal.
	IsCutOff bool
}

// Node is what matters of a node that runs one of the Cluster's pods.
type Node struct {
	Cordoned bool
	// Lost is set when Kubernetes has stopped hearing from the node, or it has been removed.
	Lost bool
}

// HasHeardFromAll is false for the moment that a first call to an agent or a Site takes.
func (s Snapshot) HasHeardFromAll() bool {
	return !slices.Contains(slices.Collect(maps.Values(s.Members)), Member{}) && !s.IsConnecting()
}

// Mint makes credentials. It is an input so that planning draws no random numbers of its own.
type Mint interface {
	Password(policy v1alpha1.PasswordPolicy) string
	Authority(commonName string) (pki.KeyPair, error)
	Renew(authority pki.KeyPair) (pki.KeyPair, error)
	Identity(authority pki.KeyPair, commonName string, hosts ...string) (pki.KeyPair, error)
	Serving(authority pki.KeyPair, commonName string, hosts ...string) (pki.KeyPair, error)
}

// SubjectOf names an object as steps and messages do, such as "Service shop".
func SubjectOf(object Object) string {
	return subjectIn(render.SiteOf(object), reflect.TypeOf(object).Elem().Name()+" "+object.GetName())
}

func subjectIn(site, subject string) string {
	if site == "" {
		return subject
	}
	return subject + " in Site " + site
}

// Find returns the child of type T with that name, or nil. It passes over the copies in Sites, as All does.
func Find[T Object](children []Object, name string) T {
	for _, child := range children {
		if typed, ok := child.(T); ok && child.GetName() == name && !render.IsCopy(child) {
			return typed
		}
	}
	var none T
	return none
}

// All returns the children of type T.
func All[T Object](children []Object) []T {
	var found []T
	for _, child := range children {
		if typed, ok := child.(T); ok && !render.IsCopy(child) {
			found = append(found, typed)
		}
	}
	return found
}
