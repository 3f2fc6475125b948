package server

import (
	"context"
	"fmt"
	"net/http"

	"k8s.io/apimachinery/pkg/util/sets"
	genericapiserver "k8s.io/apiserver/pkg/server"
	genericoptions "k8s.io/apiserver/pkg/server/options"
	"k8s.io/apiserver/pkg/util/feature"
	"k8s.io/client-go/informers"

	"github.com/ballast-db/ballast/internal/admission"
	"github.com/ballast-db/ballast/internal/server/guard"
	"github.com/ballast-db/ballast/internal/server/presence"
	"github.com/ballast-db/ballast/internal/server/replica"
	"github.com/ballast-db/ballast/internal/server/servingcert"
	"github.com/ballast-db/ballast/internal/server/share"
)

// servingSecret has the certificate that the server issues itself.
const servingSecret = "ballast-serving-cert"

// assembly is the server as it is put together, on a store that the guard has accepted.
type assembly struct {
	options *Options
	// host is for start-up and records; its requests have a deadline, so it cannot watch.
	host   hostClients
	store  *store
	guard  *guard.Guard
	chores *chores

	config      *genericapiserver.Config
	controllers *controllers
	generic     *genericapiserver.GenericAPIServer
}

func (a *assembly) assemble(ctx context.Context, freePort func()) error {
	admissionResources, err := a.host.awaitAdmissionResources(ctx)
	if err != nil {
		return err
	}
	freePort()
	if a.config, err = newConfig(a.options, a.store.transport); err != nil {
		return err
	}
	a.config.BuildHandlerChainFunc = func(api http.Handler, config *genericapiserver.Config) http.Handler {
		return genericapiserver.DefaultBuildHandlerChain(withStrictOperations(withoutOpenAPIHash(api)), config)
	}
	if a.controllers, err = newControllers(a.options, a.config.LoopbackClientConfig, a.guard); err != nil {
		return err
	}
	if err := a.addCertificate(ctx); err != nil {
		return err
	}
	if err := a.addHostRules(admissionResources); err != nil {
		return err
	}
	return a.addAPI()
}

// addCertificate issues the server its own, unless the flags name one.
func (a *assembly) addCertificate(ctx context.Context) error {
	if a.config.SecureServing.Cert != nil {
		return nil
	}
	namespace := a.options.namespace
	publisher, err := servingcert.NewPublisher(ctx, servingcert.Secret{
		Client: a.host.typed.CoreV1().Secrets(namespace), Name: servingSecret, DNSName: replica.Set + "." + namespace + ".svc",
	}, a.host.dynamic)
	if err != nil {
		return err
	}
	a.config.SecureServing.Cert = publisher
	a.config.AddReadyzChecks(readyWhen("ca-bundle", publisher.Err))
	a.chores.start(publisher.Run)
	return nil
}

// addHostRules applies the host's flow control and admission, with Ballast's own plugins among them.
func (a *assembly) addHostRules(admissionResources sets.Set[string]) error {
	host, err := newHostClients(a.options, 0)
	if err != nil {
		return err
	}
	factory := informers.NewSharedInformerFactory(host.typed, 0)
	features := genericoptions.FeatureOptions{EnableProfiling: a.options.profiling, EnablePriorityAndFairness: true}
	if err := features.ApplyTo(a.config, host.typed, factory); err != nil {
		return fmt.Errorf("setting up flow control: %w", err)
	}
	a.config.FlowControl = share.Limit(a.config.FlowControl, a.options.clientShare)
	dependencies := admission.Dependencies{
		Catalog: a.controllers.catalog, Ballast: a.controllers.ballast, Stores: a.controllers.broker, Images: a.options.images,
		Namespace: a.options.namespace, MayHaveClaims: a.controllers.observer.MayHaveClaims,
	}
	if dependencies.Host, err = newAdmissionClient(a.options); err != nil {
		return err
	}
	err = newAdmissionOptions(a.options.admissionConfigFile, admissionResources).ApplyTo(
		a.config, factory, host.typed, host.dynamic, feature.DefaultFeatureGate, a.config.EffectiveVersion,
		quotaInitializer{}, admission.NewInitializer(dependencies))
	if err != nil {
		return fmt.Errorf("setting up admission: %w", err)
	}
	a.config.AddReadyzChecks(readyWhenSynced("host-informers", admissionCaches(factory, admissionResources)...))
	// The factory outlives the chores, as requests are still admitted while the server drains.
	return a.config.AddPostStartHook("start-host-informers", func(hook genericapiserver.PostStartHookContext) error {
		factory.Start(hook.Done())
		return nil
	})
}

func (a *assembly) addAPI() (err error) {
	a.config.AddReadyzChecks(readyWhenSynced("catalog", a.controllers.catalog.HasSynced), readyWhenSynced("members", a.controllers.observer.HasSynced))
	// Given the host's informer factory, Complete would make readiness wait for all that is in it.
	if a.generic, err = a.config.Complete(nil).New("ballast-apiserver", genericapiserver.NewEmptyDelegate()); err != nil {
		return err
	}
	if err := a.installAPI(); err != nil {
		return err
	}
	a.chores.start(infallible(func(ctx context.Context) { a.election().Run(ctx, a.controllers.lead) }))
	// These outlive the chores too. A replica that drains still admits requests, and takes orders for members.
	return a.generic.AddPostStartHook("start-observers", func(hook genericapiserver.PostStartHookContext) error {
		go a.controllers.observe(hook)
		go presence.Run(hook, presence.Config{
			Store: a.store.client, Prefix: a.options.etcdPrefix + "/replicas/", Host: a.controllers.host, Namespace: a.options.namespace, Pod: a.options.replica.Pod(),
		})
		return nil
	})
}
