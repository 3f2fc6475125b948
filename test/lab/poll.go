package lab

import (
	"context"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/restmapper"
	"k8s.io/client-go/util/jsonpath"
)

// poller reads as "kubectl get -o jsonpath" does. Starting kubectl for every poll would take a sixth of a two-core machine.
type poller struct {
	client dynamic.Interface
	mapper meta.RESTMapper
}

func (s *site) newPoller() (*poller, error) {
	config, err := s.adminConfig()
	if err != nil {
		return nil, err
	}
	config.Timeout = 10 * time.Second
	kinds := memory.NewMemCacheClient(discovery.NewDiscoveryClientForConfigOrDie(config))
	return &poller{
		client: dynamic.NewForConfigOrDie(config),
		mapper: restmapper.NewShortcutExpander(restmapper.NewDeferredDiscoveryRESTMapper(kinds), kinds, nil),
	}, nil
}

// poll returns a JSONPath of an object, such as "db/shop", or of a list, such as "pods". It reads as the administrator.
func (k Kubectl) poll(object, path string) (string, error) {
	p, err := k.site().poller()
	if err != nil {
		return "", err
	}
	found, err := p.read(k.Namespace, object)
	if err != nil {
		return "", err
	}
	template := jsonpath.New(object).AllowMissingKeys(true)
	if err := template.Parse(path); err != nil {
		return "", err
	}
	var text strings.Builder
	err = template.Execute(&text, found.UnstructuredContent())
	return strings.TrimSpace(text.String()), err
}

func (p *poller) read(namespace, object string) (runtime.Unstructured, error) {
	resource, name, _ := strings.Cut(object, "/")
	kind, err := p.mapper.KindFor(schema.ParseGroupResource(resource).WithVersion(""))
	if err != nil {
		meta.MaybeResetRESTMapper(p.mapper) // Ballast may have been down when the kinds were listed.
		return nil, err
	}
	mapping, err := p.mapper.RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil {
		return nil, err
	}
	if mapping.Scope == meta.RESTScopeRoot {
		namespace = ""
	}
	objects := p.client.Resource(mapping.Resource).Namespace(namespace)
	if name == "" {
		return objects.List(context.Background(), metav1.ListOptions{})
	}
	return objects.Get(context.Background(), name, metav1.GetOptions{})
}
