package admission_test

import (
	"context"
	"errors"
	"path"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/initializer"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/apiserver/pkg/warning"
	"k8s.io/client-go/tools/cache"

	ours "github.com/ballast-db/ballast/internal/admission"
	"github.com/ballast-db/ballast/internal/catalog/catalogtest"
	"github.com/ballast-db/ballast/internal/stores"
	"github.com/ballast-db/ballast/pkg/apis/ballast"
	"github.com/ballast-db/ballast/pkg/apis/ballast/install"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/pkg/apis/ballast/validation"
)

var scheme = func() *runtime.Scheme {
	scheme := runtime.NewScheme()
	install.Install(scheme)
	return scheme
}()

// server takes a write through the same stages as the real one.
type server struct {
	*catalogtest.World
	plugins []admission.Interface
	rights  *rights
}

// rights is the host's authorizer. It allows all but what is denied.
type rights struct {
	// namespace is the only one in which anything is allowed.
	namespace string
	denied    []string
	err       error
}

func (r *rights) Authorize(_ context.Context, asked authorizer.Attributes) (authorizer.Decision, string, error) {
	right := asked.GetVerb() + " " + path.Join(asked.GetResource(), asked.GetName())
	if r.err != nil || slices.Contains(r.denied, right) || asked.GetUser().GetName() != "dev" || asked.GetNamespace() != r.namespace {
		return authorizer.DecisionNoOpinion, "", r.err
	}
	return authorizer.DecisionAllow, "", nil
}

func (r *rights) Initialize(plugin admission.Interface) {
	if wants, ok := plugin.(initializer.WantsUnconditionalAuthorizer); ok {
		wants.SetUnconditionalAuthorizer(r)
	}
}

// answer is what a requester gets back.
type answer struct {
	err      error
	warnings []string
}

func (a *answer) AddWarning(_, text string) { a.warnings = append(a.warnings, text) }

// causes returns the refusal's messages by field.
func (a *answer) causes() map[string]string {
	causes := map[string]string{}
	var status apierrors.APIStatus
	if errors.As(a.err, &status) && apierrors.IsInvalid(a.err) {
		for _, cause := range status.Status().Details.Causes {
			causes[cause.Field] += cause.Message
		}
	}
	return causes
}

func newServer(t *testing.T, objects ...runtime.Object) server {
	if len(objects) == 0 {
		objects = engineAnd()
	}
	s := server{World: catalogtest.New(t, objects...).Start(t), rights: &rights{namespace: "team"}}
	broker := stores.NewBroker(s.Host, s.Ballast, s.Informers.Ballast().V1alpha1().BackupStores().Lister())
	dependencies := ours.Dependencies{Catalog: s.Catalog, Host: s.Host, Ballast: s.Ballast, Stores: broker, Namespace: catalogtest.Namespace, MayHaveClaims: func(cache.ObjectName) bool { return true }}
	registry := admission.NewPlugins()
	ours.Register(registry)
	for _, name := range append(ours.MutatingPlugins(), ours.ValidatingPlugins()...) {
		plugin, err := registry.InitPlugin(name, nil, admission.PluginInitializers{s.rights, ours.NewInitializer(dependencies)})
		require.NoError(t, err)
		s.plugins = append(s.plugins, plugin)
	}
	return s
}

func engineAnd(others ...runtime.Object) []runtime.Object {
	return append(others, catalogtest.Definition(), catalogtest.Version("2.1"))
}

func (s server) create(object runtime.Object) *answer {
	return s.request(admission.Create, object, nil)
}

func (s server) update(object, old runtime.Object) *answer {
	return s.request(admission.Update, object, old)
}

func (s server) request(operation admission.Operation, object, old runtime.Object) *answer {
	a := &answer{}
	ctx := warning.WithWarningRecorder(context.Background(), a)
	chain := admission.NewChainHandler(s.plugins...)
	request := admission.NewAttributesRecord(object, old, schema.GroupVersionKind{}, "team", "", schema.GroupVersionResource{}, "", operation, nil, false, &user.DefaultInfo{Name: "dev"})
	if a.err = chain.Admit(ctx, request, nil); a.err != nil {
		return a
	}
	if errs := validate(object, old); len(errs) > 0 {
		a.err = apierrors.NewInvalid(schema.GroupKind{}, "", errs)
		return a
	}
	a.err = chain.Validate(ctx, request, nil)
	return a
}

func validate(object, old runtime.Object) field.ErrorList {
	switch object := object.(type) {
	case *ballast.Cluster:
		if old != nil {
			return validation.ValidateClusterUpdate(object, old.(*ballast.Cluster))
		}
		return validation.ValidateCluster(object)
	case *ballast.ClusterDefinition:
		return validation.ValidateClusterDefinition(object)
	case *ballast.ClusterVersion:
		return validation.ValidateClusterVersion(object)
	case *ballast.Site:
		return validation.ValidateSite(object)
	}
	return nil
}

func internal(object runtime.Object) runtime.Object {
	scheme.Default(object)
	converted, err := scheme.ConvertToVersion(object, ballast.SchemeGroupVersion)
	if err != nil {
		panic(err)
	}
	return converted
}

// cluster returns a Cluster of the definition "engine" with those fields in its spec.
func cluster(name, fields string) *ballast.Cluster {
	return internal(versionedCluster(name, fields)).(*ballast.Cluster)
}

func versionedCluster(name, fields string) *v1alpha1.Cluster {
	return catalogtest.Decode[v1alpha1.Cluster](`{metadata: {name: "` + name + `", namespace: team, resourceVersion: "1"}, spec: {definition: engine, ` + fields + `}}`)
}

// created returns a Cluster as it is stored.
func (s server) created(t *testing.T, fields string) *ballast.Cluster {
	t.Helper()
	stored := cluster("shop", fields)
	require.NoError(t, s.create(stored).err)
	return stored
}

// requireCauses requires a refusal of exactly these fields, each with a message that contains the text.
func requireCauses(t *testing.T, want map[string]string, a *answer) {
	t.Helper()
	causes := a.causes()
	require.Len(t, causes, len(want), "%v", a.err)
	require.Equal(t, len(want) > 0, a.err != nil, "%v", a.err)
	for at, text := range want {
		require.Contains(t, causes[at], text, "%s in %v", at, a.err)
	}
}
