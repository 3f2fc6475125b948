package render

import (
	"cmp"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

const (
	annotationDataID  = "ballast.dev/data-id"
	annotationEpoch   = "ballast.dev/epoch"
	annotationPrimary = "ballast.dev/primary"
)

// AnnotationClosed is on a write Service that reaches nobody, and names the member that leads meanwhile.
const AnnotationClosed = "ballast.dev/closed-to"

// Route says where writes go. The zero Route reaches no pod.
type Route struct {
	DataID  wire.DataID
	Epoch   int64
	Primary string
	// Closed is set while Primary leads, and is to get no writes.
	Closed bool
}

// Target names the pod that gets the writes. It is empty if none does.
func (r Route) Target() string {
	if r.Closed {
		return ""
	}
	return r.Primary
}

// RouteOf reads back the Route of a write Service.
func RouteOf(service *corev1.Service) Route {
	epoch, err := strconv.ParseInt(service.Annotations[annotationEpoch], 10, 64)
	if err != nil {
		return Route{}
	}
	target, closedTo := service.Annotations[annotationPrimary], service.Annotations[AnnotationClosed]
	return Route{
		DataID:  wire.DataID(service.Annotations[annotationDataID]),
		Epoch:   epoch,
		Primary: cmp.Or(target, closedTo),
		Closed:  target == "" && closedTo != "",
	}
}

// epochOf is the epoch that a write Service, a copy of it or its bridge follows. It is zero for any other object.
func epochOf(object metav1.Object) int64 {
	epoch, _ := strconv.ParseInt(object.GetAnnotations()[annotationEpoch], 10, 64) // One that is lost is written again.
	return epoch
}

// IsAhead reports whether one of those follows a later epoch than another, of the same database.
func IsAhead(one, other metav1.Object) bool {
	return epochOf(one) > epochOf(other) && one.GetAnnotations()[annotationDataID] == other.GetAnnotations()[annotationDataID]
}

// WriteService selects one pod by name, so that it never has two endpoints. With no primary it selects all.
func (c Component) WriteService(route Route) *corev1.Service {
	if c.Leaderless() {
		return c.balancing(c.Names().WriteService(), c.Services.Write)
	}
	return Routed(c.service(c.Names().WriteService(), nil, c.Services.Write), route)
}

// Routed returns a copy of a write Service that follows route.
func Routed(service *corev1.Service, route Route) *corev1.Service {
	routed := service.DeepCopy()
	routed.Spec.Selector = labels.Merge(service.Spec.Selector, labels.Set{appsv1.StatefulSetPodNameLabel: route.Target()})
	routed.Annotations = labels.Merge(service.Annotations, labels.Set{
		annotationDataID:  string(route.DataID),
		annotationEpoch:   strconv.FormatInt(route.Epoch, 10),
		annotationPrimary: route.Target(),
	})
	if delete(routed.Annotations, AnnotationClosed); route.Closed {
		routed.Annotations[AnnotationClosed] = route.Primary
	}
	return routed
}

// ReadService selects the replicas.
func (c Component) ReadService() *corev1.Service {
	if c.Leaderless() {
		return c.balancing(c.Names().ReadService(), c.Services.Read)
	}
	return c.service(c.Names().ReadService(), labels.Set{v1alpha1.LabelRole: v1alpha1.RoleReplica}, c.Services.Read)
}

// balancing keeps each client on one member, as a cursor or a transaction may span its connections.
func (c Component) balancing(name string, settings v1alpha1.ServiceSettings) *corev1.Service {
	service := c.service(name, nil, settings)
	service.Spec.SessionAffinity = corev1.ServiceAffinityClientIP
	return service
}

// PeerService gives every member a DNS name, ready or not: members need each other to become ready.
// Prometheus finds them by it too.
func (c Component) PeerService() *corev1.Service {
	service := c.service(c.Names().PeerService(), nil, v1alpha1.ServiceSettings{})
	service.Spec.ClusterIP = corev1.ClusterIPNone
	service.Spec.PublishNotReadyAddresses = true
	service.Spec.Ports = append(service.Spec.Ports, corev1.ServicePort{
		Name: wire.MetricsPortName, Port: wire.ProbePort, TargetPort: intstr.FromInt32(wire.ProbePort), Protocol: corev1.ProtocolTCP,
	})
	return service
}

func (c Component) service(name string, narrower labels.Set, settings v1alpha1.ServiceSettings) *corev1.Service {
	service := &corev1.Service{
		ObjectMeta: c.ownedMeta(name),
		Spec: corev1.ServiceSpec{
			Type:                     cmp.Or(corev1.ServiceType(settings.Type), corev1.ServiceTypeClusterIP),
			Selector:                 labels.Merge(c.Selector(), narrower),
			LoadBalancerSourceRanges: settings.LoadBalancerSourceRanges,
		},
	}
	addUsersMetadata(&service.ObjectMeta, settings.Labels, settings.Annotations)
	for _, port := range c.Definition.Ports {
		service.Spec.Ports = append(service.Spec.Ports, corev1.ServicePort{
			Name: port.Name, Port: port.Port, TargetPort: intstr.FromString(port.Name), Protocol: corev1.ProtocolTCP,
		})
	}
	return service
}
