package server

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	genericapiserver "k8s.io/apiserver/pkg/server"
	"k8s.io/apiserver/pkg/server/filters"
	"k8s.io/apiserver/pkg/server/healthz"
	genericoptions "k8s.io/apiserver/pkg/server/options"
	"k8s.io/apiserver/pkg/storage/storagebackend"
	"k8s.io/apiserver/pkg/util/compatibility"

	"github.com/ballast-db/ballast/internal/server/guard"
	"github.com/ballast-db/ballast/internal/server/relayed"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

const (
	// shutdownDelay lets the host stop sending requests to a replica before it stops taking them.
	shutdownDelay = 3 * time.Second
	// watchGracePeriod spreads the ending of watches. Without one they hold a shutdown for a minute.
	watchGracePeriod = time.Second
)

// newConfig applies the options that every API server has. It opens the server's port.
func newConfig(options *Options, store storagebackend.TransportConfig) (*genericapiserver.Config, error) {
	config := genericapiserver.NewConfig(codecs)
	config.EffectiveVersion = compatibility.DefaultBuildEffectiveVersion()
	config.ShutdownWatchTerminationGracePeriod = watchGracePeriod
	config.ShutdownDelayDuration = shutdownDelay
	config.ShutdownSendRetryAfter = true
	config.LongRunningFunc = filters.BasicLongRunningRequestCheck(sets.NewString("watch"), sets.NewString("log", "portforward"))
	configureOpenAPI(config)

	if err := configureStorage(config, store, guard.ObjectPrefix(options.etcdPrefix)); err != nil {
		return nil, fmt.Errorf("connecting to the store: %w", err)
	}
	if err := options.serving.ApplyToConfig(config); err != nil {
		return nil, fmt.Errorf("setting up TLS: %w", err)
	}
	if err := options.authentication.ApplyTo(&config.Authentication, config.SecureServing, config.OpenAPIConfig); err != nil {
		return nil, fmt.Errorf("setting up authentication: %w", err)
	}
	if err := options.authorization.ApplyTo(&config.Authorization); err != nil {
		return nil, fmt.Errorf("setting up authorization: %w", err)
	}
	relayed.Apply(config)
	if err := options.audit.ApplyTo(config); err != nil {
		return nil, fmt.Errorf("setting up the audit log: %w", err)
	}
	return config, nil
}

func configureStorage(config *genericapiserver.Config, store storagebackend.TransportConfig, prefix string) error {
	backend := storagebackend.NewDefaultConfig(prefix, codecs.LegacyCodec(v1alpha1.SchemeGroupVersion))
	backend.EncodeVersioner = v1alpha1.SchemeGroupVersion
	store.TracerProvider = backend.Transport.TracerProvider
	backend.Transport = store
	if err := genericoptions.NewEtcdOptions(backend).ApplyTo(config); err != nil {
		return err
	}
	// A restart does not cure a slow store, so that makes the server unready but leaves it live.
	config.LivezChecks = slices.DeleteFunc(slices.Clone(config.LivezChecks), func(check healthz.HealthChecker) bool {
		return check.Name() == "etcd"
	})
	return nil
}
