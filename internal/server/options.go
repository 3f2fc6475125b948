package server

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	genericoptions "k8s.io/apiserver/pkg/server/options"
	"k8s.io/apiserver/pkg/storage/storagebackend"
	cliflag "k8s.io/component-base/cli/flag"
	logsapi "k8s.io/component-base/logs/api/v1"
	_ "k8s.io/component-base/logs/json/register" // --logging-format=json

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/server/replica"
)

var leastQuota = resource.MustParse("64Mi")

// Options are the server's settings. None of them turns authentication or authorization off.
type Options struct {
	namespace   string
	kubeconfig  string
	hostQPS     float32
	hostBurst   int
	clientShare int

	podName, podUID string
	replica         replica.Ordinal

	dataDir    string
	storeQuota resource.QuantityValue
	etcd       storagebackend.TransportConfig
	etcdPrefix string

	images            render.Images
	clusterDomain     string
	clusterWorkers    int
	definitionWorkers int

	monitors        bool
	monitorLabels   map[string]string
	authoritySecret string
	logging         *logsapi.LoggingConfiguration

	serving             *genericoptions.SecureServingOptionsWithLoopback
	authentication      *genericoptions.DelegatingAuthenticationOptions
	authorization       *genericoptions.DelegatingAuthorizationOptions
	audit               *genericoptions.AuditOptions
	admissionConfigFile string
	profiling           bool
}

// NewOptions returns the defaults.
func NewOptions() *Options {
	serving := genericoptions.NewSecureServingOptions()
	serving.BindPort = 8443
	serving.Required = true
	// The host sends every client's requests and watches down one connection.
	serving.HTTP2MaxStreamsPerConnection = 1000
	return &Options{
		storeQuota:     resource.QuantityValue{Quantity: resource.MustParse("2Gi")},
		serving:        serving.WithLoopback(),
		authentication: genericoptions.NewDelegatingAuthenticationOptions(),
		authorization:  genericoptions.NewDelegatingAuthorizationOptions(),
		audit:          genericoptions.NewAuditOptions(),
		logging:        logsapi.NewLoggingConfiguration(),
	}
}

// Flags binds the options to flags, in the sections of the help text.
func (o *Options) Flags() cliflag.NamedFlagSets {
	var sections cliflag.NamedFlagSets
	flags := sections.FlagSet("ballast")
	flags.StringVar(&o.namespace, "namespace", defaultNamespace(), "The namespace of Ballast's Service, certificate and records.")
	flags.StringVar(&o.kubeconfig, "kubeconfig", "", "How to reach Kubernetes. The default is the pod's service account.")
	flags.Float32Var(&o.hostQPS, "kube-api-qps", 200, "Requests a second that the controllers may send to Kubernetes.")
	flags.IntVar(&o.hostBurst, "kube-api-burst", 400, "Requests that the controllers may send to Kubernetes in a burst.")
	flags.IntVar(&o.clientShare, "client-share", 200, "What one client may spend a second: 1 on a get, 4 on a write, and on a list 1 for each millisecond.")
	flags.StringVar(&o.podName, "pod-name", replica.Ordinal(0).Pod(), "The name of this replica's pod.")
	flags.StringVar(&o.podUID, "pod-uid", "", "The UID of that pod, which tells it from one that it replaces.")
	flags.StringVar(&o.images.Agent, "agent-image", "", "The image that database pods copy ballast-agent from. Required.")
	flags.StringVar(&o.images.Mirror, "image-mirror", "", "A registry that replaces the one in every database image's name.")
	flags.StringVar(&o.clusterDomain, "cluster-domain", "cluster.local", "The Kubernetes cluster's DNS domain, for the databases' certificates.")
	flags.IntVar(&o.clusterWorkers, "concurrent-cluster-syncs", 8, "How many Clusters are reconciled at once.")
	flags.IntVar(&o.definitionWorkers, "concurrent-definition-syncs", 2, "How many definitions and versions are reconciled at once.")
	flags.StringVar(&o.admissionConfigFile, "admission-control-config-file", "", "An AdmissionConfiguration, such as credentials for webhooks.")
	flags.BoolVar(&o.profiling, "profiling", false, "Serve /debug/pprof to those whom RBAC allows.")

	flags = sections.FlagSet("monitoring")
	flags.BoolVar(&o.monitors, "service-monitors", true, "Make ServiceMonitors whenever the Prometheus operator's API is there.")
	flags.StringToStringVar(&o.monitorLabels, "service-monitor-labels", nil, "Labels for those ServiceMonitors, as name=value.")
	flags.StringVar(&o.authoritySecret, "tls-ca-secret", "", "A Secret whose ca.crt verifies --tls-cert-file. The server's own ServiceMonitor needs it.")
	logsapi.AddFlags(o.logging, sections.FlagSet("logging"))

	flags = sections.FlagSet("store")
	flags.StringVar(&o.dataDir, "data-dir", "", "The directory of the embedded store. Required without --etcd-servers.")
	flags.Var(&o.storeQuota, "store-quota", "The size at which the embedded store refuses writes.")
	flags.StringSliceVar(&o.etcd.ServerList, "etcd-servers", nil, "The URLs of an etcd of your own, to use in place of the embedded one.")
	flags.StringVar(&o.etcd.TrustedCAFile, "etcd-cafile", "", "The authority to verify --etcd-servers with.")
	flags.StringVar(&o.etcd.CertFile, "etcd-certfile", "", "The certificate to present to --etcd-servers.")
	flags.StringVar(&o.etcd.KeyFile, "etcd-keyfile", "", "The key of --etcd-certfile.")
	flags.StringVar(&o.etcdPrefix, "etcd-prefix", "/ballast", "What all of Ballast's keys begin with.")

	o.serving.AddFlags(sections.FlagSet("secure serving"))
	o.authentication.AddFlags(sections.FlagSet("authentication"))
	o.authorization.AddFlags(sections.FlagSet("authorization"))
	o.audit.AddFlags(sections.FlagSet("audit"))
	return sections
}

// Complete fills in the options that follow from others.
func (o *Options) Complete() {
	o.replica, _ = replica.Of(o.podName) // Validate reports it.
	o.etcdPrefix = path.Join("/", o.etcdPrefix)
	if o.serving.ServerCert.CertKey.CertFile == "" {
		o.authoritySecret = servingSecret
	}
	o.authentication.RemoteKubeConfigFile = cmp.Or(o.authentication.RemoteKubeConfigFile, o.kubeconfig)
	o.authorization.RemoteKubeConfigFile = cmp.Or(o.authorization.RemoteKubeConfigFile, o.kubeconfig)
}

// Validate returns all that is wrong with the options.
func (o *Options) Validate() error {
	return errors.Join(slices.Concat(
		[]error{
			required("--namespace", o.namespace),
			o.validateStore(),
			metavalidation.ValidateLabels(o.monitorLabels, field.NewPath("--service-monitor-labels")).ToAggregate(),
			required("--agent-image", o.images.Agent),
			positive("--kube-api-qps", o.hostQPS),
			positive("--kube-api-burst", o.hostBurst),
			positive("--client-share", o.clientShare),
			positive("--concurrent-cluster-syncs", o.clusterWorkers),
			positive("--concurrent-definition-syncs", o.definitionWorkers),
		},
		o.serving.Validate(), o.authentication.Validate(), o.authorization.Validate(), o.audit.Validate(),
	)...)
}

func (o *Options) validateStore() error {
	var errs []error
	if _, err := replica.Of(o.podName); err != nil {
		errs = append(errs, fmt.Errorf("--pod-name: %w", err))
	}
	if (o.dataDir == "") == (len(o.etcd.ServerList) == 0) {
		errs = append(errs, errors.New("just one of --data-dir and --etcd-servers is required"))
	}
	if o.storeQuota.Cmp(leastQuota) < 0 {
		errs = append(errs, fmt.Errorf("--store-quota must be at least %s, not %s", &leastQuota, &o.storeQuota))
	}
	if o.etcdPrefix == "/" {
		errs = append(errs, errors.New("--etcd-prefix must name a directory, such as /ballast"))
	}
	return errors.Join(errs...)
}

// defaultNamespace is the pod's own, where the manifests say which that is.
func defaultNamespace() string { return cmp.Or(os.Getenv("POD_NAMESPACE"), "ballast-system") }

func required(flag, value string) error {
	if value == "" {
		return fmt.Errorf("%s is required", flag)
	}
	return nil
}

func positive[T int | float32](flag string, value T) error {
	if value <= 0 {
		return fmt.Errorf("%s must be above zero, not %v", flag, value)
	}
	return nil
}
