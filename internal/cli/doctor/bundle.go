package doctor

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

const logLines = 5000

// childKinds leaves out Secrets, and ConfigMaps, which have the parameters.
var childKinds = []schema.GroupVersionResource{
	{Group: "apps", Version: "v1", Resource: "statefulsets"}, {Group: "batch", Version: "v1", Resource: "jobs"},
	{Group: "policy", Version: "v1", Resource: "poddisruptionbudgets"}, {Group: "networking.k8s.io", Version: "v1", Resource: "networkpolicies"},
	core("pods"), core("services"), core("persistentvolumeclaims"),
}

func core(resource string) schema.GroupVersionResource {
	return corev1.SchemeGroupVersion.WithResource(resource)
}
func ours(resource string) schema.GroupVersionResource {
	return v1alpha1.SchemeGroupVersion.WithResource(resource)
}

// bundle notes what it cannot read, and goes on.
type bundle struct {
	*Visit
	archive *tar.Writer
	missing strings.Builder
	err     error
}

// Bundle writes what Examine has looked at as a .tar.gz.
func (v *Visit) Bundle(ctx context.Context, to io.Writer) error {
	compressed := gzip.NewWriter(to)
	b := &bundle{Visit: v, archive: tar.NewWriter(compressed)}
	b.add(ctx, "findings.yaml", func(context.Context) ([]byte, error) { return yaml.Marshal(v.findings) })
	b.addObjects(ctx, "installation", apiServices, "", metav1.ListOptions{FieldSelector: "metadata.name=" + apiService})
	b.addObjects(ctx, "installation", schema.GroupVersionResource{Group: "storage.k8s.io", Version: "v1", Resource: "storageclasses"}, "", metav1.ListOptions{})
	b.addObjects(ctx, "installation", ours("clusterversions"), "", metav1.ListOptions{})
	for _, pod := range b.addObjects(ctx, "installation", core("pods"), v.system, metav1.ListOptions{LabelSelector: serverSelector}) {
		b.addLog(ctx, path.Join("installation", pod+".log"), v.Host.CoreV1().Pods(v.system).GetLogs(pod, &corev1.PodLogOptions{Container: server, TailLines: new(int64(logLines))}), isServersOwn)
	}
	b.addObjects(ctx, v.Namespace, ours("backupstores"), v.Namespace, metav1.ListOptions{})
	for _, cluster := range v.clusters {
		b.addCluster(ctx, cluster.Name)
	}
	b.add(ctx, "missing.txt", func(context.Context) ([]byte, error) { return []byte(b.missing.String()), nil })
	return errors.Join(b.err, b.archive.Close(), compressed.Close())
}

func (b *bundle) addCluster(ctx context.Context, name string) {
	folder, labelled := path.Join(b.Namespace, name), metav1.ListOptions{LabelSelector: v1alpha1.LabelCluster + "=" + name}
	b.addObjects(ctx, folder, ours("clusters"), b.Namespace, metav1.ListOptions{FieldSelector: "metadata.name=" + name})
	b.addObjects(ctx, folder, ours("backups"), b.Namespace, metav1.ListOptions{FieldSelector: "spec.cluster=" + name})
	b.addObjects(ctx, folder, core("events"), b.Namespace, metav1.ListOptions{FieldSelector: "involvedObject.kind=Cluster,involvedObject.name=" + name})
	for _, kind := range childKinds {
		b.addObjects(ctx, folder, kind, b.Namespace, labelled)
	}
	for _, member := range b.addObjects(ctx, folder, ours("members"), b.Namespace, labelled) {
		b.addLog(ctx, path.Join(folder, member+".log"), b.Ballast.RESTClient().Get().Namespace(b.Namespace).Resource("clusters").Name(name).
			SubResource("log").Param("member", member).Param("tailLines", fmt.Sprint(logLines)), isAgentsOwn)
	}
}

// addObjects returns their names.
func (b *bundle) addObjects(ctx context.Context, folder string, kind schema.GroupVersionResource, namespace string, which metav1.ListOptions) (names []string) {
	b.add(ctx, path.Join(folder, kind.Resource+".yaml"), func(ctx context.Context) ([]byte, error) {
		list, err := b.Dynamic.Resource(kind).Namespace(namespace).List(ctx, which)
		if err != nil {
			return nil, err
		}
		for _, item := range list.Items {
			names = append(names, item.GetName())
			scrub(item.Object)
		}
		return yaml.Marshal(list)
	})
	return names
}

func (b *bundle) addLog(ctx context.Context, name string, request *rest.Request, keeps func(line string) bool) {
	b.add(ctx, name, func(ctx context.Context) (kept []byte, _ error) {
		log, err := request.Do(ctx).Raw()
		for line := range strings.Lines(string(log)) {
			if keeps(line) {
				kept = append(kept, line...)
			}
		}
		return kept, err
	})
}

// isAgentsOwn leaves out what the engine wrote, which can quote data and statements.
func isAgentsOwn(text string) bool {
	line, isStructured := wire.ParseLogLine(text)
	return isStructured && line.Program == ""
}

// isServersOwn leaves out an audit log that goes to the same place, and can have the bodies of requests.
func isServersOwn(line string) bool { return !strings.Contains(line, "audit.k8s.io/") }

func (b *bundle) add(ctx context.Context, name string, read func(context.Context) ([]byte, error)) {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	content, err := read(ctx)
	if err != nil {
		fmt.Fprintf(&b.missing, "%s: %v\n", name, err)
		return
	}
	if err = b.archive.WriteHeader(&tar.Header{Name: path.Join("ballast-support", name), Mode: 0o600, Size: int64(len(content)), ModTime: time.Now()}); err == nil {
		_, err = b.archive.Write(content)
	}
	b.err = cmp.Or(b.err, err)
}
