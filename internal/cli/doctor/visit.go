// Package doctor finds out what is wrong with an installation and its Clusters. It only reads.
package doctor

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	ballastclient "github.com/ballast-db/ballast/pkg/generated/clientset/versioned/typed/ballast/v1alpha1"
)

// checkTimeout keeps a part that hangs from hiding the others.
const checkTimeout = 15 * time.Second

// Verdict is how a check went.
type Verdict string

// The verdicts. A check is skipped when the user lacks a right that it takes.
const (
	OK      Verdict = "ok"
	Warning Verdict = "warning"
	Failed  Verdict = "FAILED"
	Skipped Verdict = "skipped"
)

// Finding is the result of one check.
type Finding struct {
	Subject string  `json:"subject"`
	Verdict Verdict `json:"verdict"`
	Message string  `json:"message"`
	// Advice is what to do, unless the message says.
	Advice string `json:"advice,omitempty"`
}

// Visit is one examination.
type Visit struct {
	Host    kubernetes.Interface
	Ballast ballastclient.BallastV1alpha1Interface
	Dynamic dynamic.Interface
	// Namespace has the Clusters to examine: the one named, or else all.
	Namespace, Cluster string

	subject  string
	findings []*Finding
	// system is Ballast's own namespace.
	system   string
	clusters []v1alpha1.Cluster
}

// Examine runs the checks.
func (v *Visit) Examine(ctx context.Context) []*Finding {
	v.subject, v.system = "Installation", "ballast-system"
	if !v.check(ctx, "reach Kubernetes", v.checkHost) {
		return v.findings
	}
	v.check(ctx, "read the APIService", v.checkAPIService)
	v.check(ctx, "read Ballast's own pods", v.checkServers)
	v.check(ctx, "list StorageClasses", v.checkStorageClasses)
	if !v.check(ctx, "use Ballast's API", v.checkDefinitions) {
		return v.findings
	}
	v.subject = "Namespace " + v.Namespace
	v.check(ctx, "list BackupStores", v.checkStores)
	v.check(ctx, "read the Clusters", v.findClusters)
	for i := range v.clusters {
		v.examineCluster(ctx, &v.clusters[i])
	}
	return v.findings
}

// check reports whether it could be made.
func (v *Visit) check(ctx context.Context, what string, run func(context.Context) error) bool {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	err := run(ctx)
	if apierrors.IsForbidden(err) {
		v.find(Skipped, "you may not %s", what)
	} else if err != nil {
		v.find(Failed, "cannot %s: %v", what, err)
	}
	return err == nil
}

func (v *Visit) find(verdict Verdict, format string, args ...any) *Finding {
	finding := &Finding{Subject: v.subject, Verdict: verdict, Message: fmt.Sprintf(format, args...)}
	v.findings = append(v.findings, finding)
	return finding
}

func (f *Finding) advise(format string, args ...any) { f.Advice = fmt.Sprintf(format, args...) }
