package cluster

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/streaming/pkg/httpstream"

	"github.com/ballast-db/ballast/internal/observe"
	"github.com/ballast-db/ballast/internal/operations"
	"github.com/ballast-db/ballast/internal/portforward"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/site"
	"github.com/ballast-db/ballast/pkg/apis/ballast"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// NewLog returns the log subresource. It reads with Ballast's own rights, and only the container that runs the engine.
func NewLog(desk *operations.Desk, home kubernetes.Interface, sites *site.Directory) rest.Storage {
	return logStorage{desk, home, sites}
}

type logStorage struct {
	desk  *operations.Desk
	home  kubernetes.Interface
	sites *site.Directory
}

var (
	_ rest.GetterWithOptions = logStorage{}
	_ rest.StorageMetadata   = logStorage{}
)

func (logStorage) New() runtime.Object               { return &ballast.Cluster{} }
func (logStorage) Destroy()                          {}
func (logStorage) ProducesMIMETypes(string) []string { return []string{"text/plain"} }
func (logStorage) ProducesObject(string) any         { return "" }

func (logStorage) NewGetOptions() (runtime.Object, bool, string) {
	return &v1alpha1.ClusterLogOptions{}, false, ""
}

func (s logStorage) Get(ctx context.Context, name string, query runtime.Object) (runtime.Object, error) {
	options := query.(*v1alpha1.ClusterLogOptions)
	pod, err := s.desk.LogSource(cache.NewObjectName(request.NamespaceValue(ctx), name), options.Component, options.Member)
	if err != nil {
		return nil, err
	}
	host, err := s.sites.ClientOf(s.home, pod)
	if err != nil {
		return nil, apierrors.NewServiceUnavailable(err.Error())
	}
	return logStream(host.CoreV1().Pods(pod.Namespace).GetLogs(pod.Name, &corev1.PodLogOptions{
		Container: render.DatabaseContainer, Follow: options.Follow, Previous: options.Previous,
		SinceSeconds: options.SinceSeconds, SinceTime: options.SinceTime, TailLines: options.TailLines, LimitBytes: options.LimitBytes,
	}).Stream), nil
}

// logStream implements rest.ResourceStreamer.
type logStream func(context.Context) (io.ReadCloser, error)

func (logStream) GetObjectKind() schema.ObjectKind { return schema.EmptyObjectKind }
func (s logStream) DeepCopyObject() runtime.Object { return s }

func (s logStream) InputStream(ctx context.Context, _, _ string) (stream io.ReadCloser, flush bool, mimeType string, err error) {
	stream, err = s(ctx)
	return stream, true, "text/plain", err
}

// NewPortForward returns the portforward subresource. It goes through the member's agent, so Ballast needs no
// right to forward to pods, and no other port of one can be reached.
func NewPortForward(desk *operations.Desk, agents *observe.Agents, host authorizer.Authorizer) rest.Storage {
	return forwardStorage{desk, agents, host}
}

type forwardStorage struct {
	desk       *operations.Desk
	agents     *observe.Agents
	authorizer authorizer.Authorizer
}

var _ rest.Connecter = forwardStorage{}

func (forwardStorage) New() runtime.Object      { return &v1alpha1.ClusterPortForwardOptions{} }
func (forwardStorage) Destroy()                 {}
func (forwardStorage) ConnectMethods() []string { return []string{http.MethodGet, http.MethodPost} }

func (s forwardStorage) NewConnectOptions() (runtime.Object, bool, string) { return s.New(), false, "" }

func (s forwardStorage) Connect(ctx context.Context, name string, query runtime.Object, responder rest.Responder) (http.Handler, error) {
	options, cluster := query.(*v1alpha1.ClusterPortForwardOptions), cache.NewObjectName(request.NamespaceValue(ctx), name)
	if err := s.requireCreate(ctx, cluster); err != nil {
		return nil, err
	}
	reach := func() (*corev1.Pod, error) { return s.desk.Entrance(cluster, options.Member) }
	if _, err := reach(); err != nil {
		return nil, err
	}
	dial := func(ctx context.Context, port string) (io.ReadWriteCloser, error) {
		pod, err := reach()
		if err != nil {
			return nil, err
		}
		if open := strconv.Itoa(int(render.ClientPortOf(&pod.Spec))); port != open {
			return nil, fmt.Errorf("only the engine's port, %s, can be reached", open)
		}
		engine, err := s.agents.Tunnel(ctx, pod)
		if err != nil {
			return nil, fmt.Errorf("cannot reach %s: %w", pod.Name, err)
		}
		return engine, nil
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if httpstream.IsUpgradeRequest(r) {
			portforward.Serve(w, r, dial)
		} else {
			responder.Error(apierrors.NewBadRequest("the request must ask for an upgrade, as that of kubectl port-forward does"))
		}
	}), nil
}

// requireCreate keeps a right to read everything from opening a connection, as a WebSocket begins with a GET.
func (s forwardStorage) requireCreate(ctx context.Context, cluster cache.ObjectName) error {
	requester, _ := request.UserFrom(ctx)
	decision, _, err := s.authorizer.Authorize(ctx, authorizer.AttributesRecord{
		User: requester, Verb: "create", ResourceRequest: true, APIGroup: v1alpha1.GroupName, APIVersion: v1alpha1.SchemeGroupVersion.Version,
		Resource: "clusters", Subresource: "portforward", Namespace: cluster.Namespace, Name: cluster.Name,
	})
	switch {
	case decision == authorizer.DecisionAllow:
		return nil
	case err != nil:
		return apierrors.NewServiceUnavailable("cannot tell whether you may forward a port; try again: " + err.Error())
	default:
		return apierrors.NewForbidden(ballast.Resource("clusters/portforward"), cluster.Name, fmt.Errorf("user %q lacks the verb create", requester.GetName()))
	}
}
