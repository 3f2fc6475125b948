// Package operations takes users' requests about a running Cluster: to move, restart or replace members, for
// credentials, and to reach a member. It works from the caches, so any replica can answer.
package operations

import (
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/record"

	"github.com/ballast-db/ballast/internal/catalog"
	"github.com/ballast-db/ballast/internal/coordinator"
	"github.com/ballast-db/ballast/internal/observe"
	"github.com/ballast-db/ballast/internal/site"
)

// outcomeTimeout is within the 34 s that the host allows a write.
const outcomeTimeout = 30 * time.Second

// Desk carries out the requests. The caller runs Observer and Loop.
type Desk struct {
	Host     kubernetes.Interface
	Sites    *site.Directory
	Observer *observe.Observer
	Catalog  *catalog.Catalog
	Recorder record.EventRecorder
	Loop     *coordinator.Loop
}

// Request is what every operation on a Cluster says.
type Request struct {
	Cluster cache.ObjectName
	// User is who asks, for the Event.
	User   string
	DryRun bool
}

// hostOf returns the Kubernetes that an object is in.
func (d *Desk) hostOf(object metav1.Object) (kubernetes.Interface, error) {
	host, err := d.Sites.ClientOf(d.Host, object)
	if err != nil {
		return nil, apierrors.NewServiceUnavailable(err.Error())
	}
	return host, nil
}
