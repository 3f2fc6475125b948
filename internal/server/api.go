package server

import (
	"fmt"
	"net/http"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"
	genericapiserver "k8s.io/apiserver/pkg/server"

	"github.com/ballast-db/ballast/internal/admission"
	"github.com/ballast-db/ballast/pkg/apis/ballast"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/pkg/registry/backup"
	"github.com/ballast-db/ballast/pkg/registry/backupstore"
	clusterregistry "github.com/ballast-db/ballast/pkg/registry/cluster"
	"github.com/ballast-db/ballast/pkg/registry/clusterdefinition"
	"github.com/ballast-db/ballast/pkg/registry/clusterversion"
	"github.com/ballast-db/ballast/pkg/registry/member"
	siteregistry "github.com/ballast-db/ballast/pkg/registry/site"
)

// installAPI serves ballast.dev.
func (a *assembly) installAPI() error {
	server, options, c := a.generic, a.guard.Storage(a.config.RESTOptionsGetter), a.controllers
	verbs := clusterregistry.NewOperations(c.desk)
	clusters, err := clusterregistry.NewStorage(scheme, options, admission.NewScaleRules(c.catalog).Check)
	if err != nil {
		return fmt.Errorf("storing Clusters: %w", err)
	}
	definitions, err := clusterdefinition.NewStorage(scheme, options)
	if err != nil {
		return fmt.Errorf("storing ClusterDefinitions: %w", err)
	}
	versions, err := clusterversion.NewStorage(scheme, options)
	if err != nil {
		return fmt.Errorf("storing ClusterVersions: %w", err)
	}

	backups, err := backup.NewStorage(scheme, options)
	if err != nil {
		return fmt.Errorf("storing Backups: %w", err)
	}
	stores, err := backupstore.NewStorage(scheme, options)
	if err != nil {
		return fmt.Errorf("storing BackupStores: %w", err)
	}
	sites, err := siteregistry.NewStorage(scheme, options)
	if err != nil {
		return fmt.Errorf("storing Sites: %w", err)
	}
	group := genericapiserver.NewDefaultAPIGroupInfo(ballast.GroupName, scheme, runtime.NewParameterCodec(scheme), codecs)
	group.NegotiatedSerializer = textSerializer{codecs}
	group.VersionedResourcesStorageMap[v1alpha1.SchemeGroupVersion.Version] = map[string]rest.Storage{
		"clusters":                  clusters.Cluster,
		"clusters/status":           clusters.Status,
		"clusters/scale":            clusters.Scale,
		"clusters/switchover":       verbs.Switchover,
		"clusters/rebuild":          verbs.Rebuild,
		"clusters/failover":         verbs.Failover,
		"clusters/restart":          verbs.Restart,
		"clusters/credentials":      verbs.Credentials,
		"clusters/plan":             clusterregistry.NewPlan(clusters.Cluster, scheme, a.config.AdmissionControl, c.foresee),
		"clusters/log":              clusterregistry.NewLog(c.desk, c.host, c.sites),
		"clusters/portforward":      clusterregistry.NewPortForward(c.desk, c.observer.Agents, a.config.Authorization.Authorizer),
		"members":                   member.NewStorage(c.members),
		"clusterdefinitions":        definitions.Definition,
		"clusterdefinitions/status": definitions.Status,
		"clusterversions":           versions,
		"backups":                   backups.Backup,
		"backups/status":            backups.Status,
		"backupstores":              stores.BackupStore,
		"backupstores/status":       stores.Status,
		"sites":                     sites.Site,
		"sites/status":              sites.Status,
	}
	if err := server.InstallAPIGroup(&group); err != nil {
		return err
	}
	return server.AddPostStartHook("storage-readiness", server.StorageReadinessHook.Hook)
}

// withStrictOperations refuses unknown fields in a POST to a subresource, unless the client says
// otherwise. kubectl asks for that of manifests but not of raw requests, and a misspelt "member" must
// not turn into a switchover to any replica.
func withStrictOperations(api http.Handler) http.Handler {
	const parameter = "fieldValidation"
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if info, ok := request.RequestInfoFrom(r.Context()); ok && info.Verb == "create" && info.Subresource != "" && !r.URL.Query().Has(parameter) {
			query := r.URL.Query()
			query.Set(parameter, metav1.FieldValidationStrict)
			r = r.Clone(r.Context())
			r.URL.RawQuery = query.Encode()
		}
		api.ServeHTTP(w, r)
	})
}
